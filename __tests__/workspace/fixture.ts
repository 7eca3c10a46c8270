import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { configSchema } from '../../source/config/schema.ts';
import { MARKER_PREFIX } from '../../source/processes/marked.ts';
import { openWorkspace } from '../../source/workspace/open-workspace.ts';

export const ANYWHERE = { allowed_roots: ['.'], protected: [], allow: [] };

/** Gives the code under test the scratch HOME and PATH. */
export function enter(place) {
  for (const name of Object.keys(process.env)) if (/^(GIT_|XDG_|EMAIL$)/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return place;
}

export function projectIn(place, folder = '') {
  const root = join(place.root, folder);
  return { root, data: join(root, '.agent-harness'), home: join(place.base, 'state') };
}

export function optionsFor({ root }, { copy = [], lanesDir = undefined, allowed = () => [], ...options } = {}) {
  const sharedFiles = ['features.json', 'progress.md', 'harness.yaml'].map((name) => join(root, name));
  const config = () => configSchema.parse({ copy, lanes_dir: lanesDir, policy: { allow: allowed() } });
  return { vcs: 'auto', branch: null, target: null, config, sharedFiles, ...options };
}

/** What a gate in the lane gets, once the user's environment has these variables too. */
export function environmentOf(lane, variables = {}) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  // A program that still carried the command's marker would be ended as one of its leftovers.
  const isUnmarked = ([name]) => !name.startsWith(MARKER_PREFIX);
  return lane.exec({ kind: 'check' }, async ({ env }) => Object.fromEntries(Object.entries(env).filter(isUnmarked)));
}

/** A workspace with its first lane at the head. */
export async function open(place, { folder, ...options } = {}) {
  enter(place);
  const project = projectIn(place, folder);
  const reopen = () => openWorkspace(project, optionsFor(project, options));
  const workspace = await reopen();
  const base = await workspace.head();
  const lane = workspace.lane(1);
  await lane.checkOut(base);
  const shell = (script, cwd = lane.directory) =>
    execFileSync('sh', ['-ec', script], { cwd, env: place.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  return {
    project,
    workspace,
    reopen,
    base,
    lane,
    shell,
    has: (file) => existsSync(join(lane.directory, file)),
    read: (file) => readFileSync(join(lane.directory, file), 'utf8'),
    paths: async (commit, from = base) => (await workspace.changedFiles(from, commit)).map(({ path }) => path),
    /** Plays a turn of Lucy's with a shell script, and returns the commit. */
    async build(script, { on = base, using = lane, message = 'feat: work\n\nFeature: f1' } = {}) {
      await using.checkOut(on);
      shell(script, using.directory);
      const result = await using.commit(await using.save(on, 'draft'), on, message);
      if (result.kind !== 'committed') throw new Error(result.output);
      return result.commit;
    },
  };
}

export function hook(place, name, script, folder = '.git/hooks') {
  place.write({ [`${folder}/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(place.path(`${folder}/${name}`), 0o755);
}
