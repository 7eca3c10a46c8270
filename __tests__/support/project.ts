import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { findMarked } from '../../source/processes/marked.ts';
import { CLI, scratch, USER_CONFIG } from './scratch.ts';

/** Counted tokens that the scripted agent reports in each turn. */
export const TURN_TOKENS = 130;

/** Each feature is an id, or an object with one. */
export function boardOf(features) {
  const complete = (given) => {
    const feature = typeof given === 'string' ? { id: given } : given;
    return {
      title: `Feature ${feature.id}`,
      status: 'pending',
      acceptance_criteria: [`${feature.id} works`],
      ...feature,
    };
  };
  const sprint = {
    id: 'sprint-001',
    name: 'First',
    goal: 'A goal',
    status: 'in_progress',
    features: features.map(complete),
  };
  return { project: { name: 'shop' }, sprints: [sprint], metadata: { version: '1.0.0' } };
}

const readLines = (file) =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];

/** A scratch folder with a board and a config, and with `command` as the user's agent. */
export function projectFiles({ features = ['a'], config = {}, files = {}, folder = undefined }, commandIn) {
  const place = scratch({ ...(features && { 'features.json': boardOf(features) }), ...files }, { folder });
  const command = commandIn(place);
  place.env.XDG_CONFIG_HOME = join(place.home, '.config');
  place.write({
    [join(place.home, USER_CONFIG)]: stringify({
      providers: { scripted: { agent: 'command', command } },
      default: { provider: 'scripted' },
    }),
  });
  if (config)
    place.write({ 'harness.yaml': stringify({ gates: [{ name: 'test', run: 'test ! -e red' }], ...config }) });
  return { ...place, command };
}

/**
 * What a test sees of a project, whether `place.harness` is the built program or the simulation.
 * `interval` is the milliseconds between two looks at the status, each of which may start a program.
 */
export function viewsOf(place, allTurns, interval) {
  const views = {
    /** The project's files, ours included, that hold this text. */
    filesWith: (text) =>
      readdirSync(place.root, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .filter((file) => readFileSync(file, 'utf8').includes(text)),
    turns: (persona = undefined) => allTurns().filter((turn) => !persona || turn.persona === persona),
    /** Such as `lucy a 1`. */
    calls: () => allTurns().map(({ persona, feature, round }) => [persona, feature, round].filter(Boolean).join(' ')),
    journal: () => readLines(place.path('.agent-harness/journal.jsonl')),
    status: async () => JSON.parse((await place.harness('status', '--json')).stdout),
    receipt: async (id) => JSON.parse((await place.harness('report', id, '--json')).stdout),
    features: () => JSON.parse(place.read('features.json')).sprints.flatMap((sprint) => sprint.features),
    statuses: () => Object.fromEntries(views.features().map(({ id, status }) => [id, status])),
    /** Runs a command, and fails with its output unless it exits with this code. */
    async expectExit(code, ...args) {
      const result = await place.harness(...args);
      expect(result.exitCode, `${args.join(' ')}\n${result.stderr}`).toBe(code);
      return result;
    },
    reached: (mark) => expect.poll(() => existsSync(join(place.base, mark))).toBe(true),
    release: (mark) => writeFileSync(join(place.base, mark), ''),
    checkpoint: (kind) => expect.poll(async () => (await views.status()).checkpoint?.kind, { interval }).toBe(kind),
    stopped: () => expect.poll(async () => (await views.status()).runner, { interval }).toBe('stopped'),
  };
  return views;
}

/**
 * A project whose personas are all played by scripted-agent.mjs. `script` maps a persona to `(turn, tools) => reply`;
 * the functions run in the agent's process, so they see nothing of the test. Returning nothing gives the default turn.
 * The agent is set in the user's config, so a project with `features: null` and `git: false` is an empty folder.
 */
export function project({ script = {}, git = true, command = undefined, ...settings } = {}) {
  const agent = join(import.meta.dirname, 'scripted-agent.mjs');
  const place = projectFiles(settings, ({ base }) => [...(command ?? [process.execPath, agent]), base]);
  const more = {
    ...viewsOf(place, () => readLines(join(place.base, 'turns.jsonl')), 500),
    cli: CLI,
    setScript(next) {
      // The text of a method starts with its key.
      const entries = Object.entries(next).map(([persona, play]) =>
        new RegExp(`^(async )?${persona}\\(`).test(`${play}`) ? play : `${persona}: ${play}`,
      );
      writeFileSync(join(place.base, 'script.mjs'), `export default { ${entries.join(',\n')} };`);
    },
    /** The ids in the `Feature:` trailers, oldest first. */
    landed: (branch = 'HEAD') =>
      place.git('log', '--reverse', '--format=%(trailers:key=Feature,valueonly)', branch).split('\n').filter(Boolean),
    start(...args) {
      const child = execa(process.execPath, [CLI, ...args], {
        cwd: place.root,
        env: place.env,
        extendEnv: false,
        reject: false,
        stdin: 'ignore',
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      return child;
    },
  };
  more.setScript(script);
  onTestFinished(async () => {
    // Most tests leave nothing running, and looking is far cheaper than starting the CLI.
    if (findMarked(`HOME=${place.home}`).length > 0) await place.harness('stop');
  });
  if (git) {
    place.git('init', '-q');
    place.commit();
  }
  return { ...place, ...more };
}
