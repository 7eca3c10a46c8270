import { existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { giteaRepository } from '../../support/gitea.ts';
import { githubRepository } from '../../support/github-mock/github.ts';
import { project, viewsOf } from '../../support/project.ts';

export const FORGES = { gitea: giteaRepository, github: githubRepository };

/** A project whose `origin` is a new repository on the forge. `settings` go into the `forge` key of its config. */
export async function hosted(kind, { settings = {}, place: given = null, ...options } = {}) {
  const place = given ?? project(options);
  const forge = await FORGES[kind](place);
  // The forge's address is known only now, and the user's own config keeps the checkout level with the remote.
  const file = join(place.env.XDG_CONFIG_HOME, 'harness/config.yaml');
  const configure = (more) =>
    place.write({ [file]: stringify({ ...parse(place.read(file)), forge: { ...forge.settings, ...more } }) });
  configure(settings);

  const more = {
    configure,
    /** Opens pull requests, unattended, and returns the first. */
    async propose(...flags) {
      await place.expectExit(0, 'code', '--no-checkpoint', ...flags);
      return (await forge.pullRequests())[0];
    },
    /** A fresh clone with no journal. It has the same user, and its turns count among this project's. */
    clone(...flags) {
      const root = mkdtempSync(join(place.base, 'clone-'));
      place.git('clone', '-q', ...flags, place.git('remote', 'get-url', 'origin'), root);
      const env = { ...place.env };
      const options = { cwd: root, env, extendEnv: false, reject: false, stdin: 'ignore' };
      const clone = {
        env,
        git: (...args) => place.git('-C', root, ...args),
        read: (file) => place.read(join(root, file)),
        harness: (...args) => execa(process.execPath, [place.cli, ...args], options),
      };
      return { ...clone, ...viewsOf(clone, place.turns) };
    },
    follow: async (code = 0) => (await place.expectExit(code, 'follow', '--once')).stderr,
    /** The remote's tip of a branch, fetched, once the forge's pull request has caught up with it. */
    async tip({ number, branch }) {
      place.git('fetch', '-q', 'origin');
      const commit = place.git('rev-parse', `origin/${branch}`);
      const head = async () => (await forge.pullRequests()).find((pull) => pull.number === number).headCommit;
      await expect.poll(head).toBe(commit);
      return commit;
    },
    replies: async ({ number }) => (await forge.comments(number)).filter(({ author }) => author === 'maintainer'),
    prompts: () => place.turns().map(({ prompt }) => prompt),
    /** Runs the CLI with a module loaded first. */
    runWith: (module, env, ...args) =>
      execa(process.execPath, ['--import', join(import.meta.dirname, module), place.cli, ...args], {
        cwd: place.root,
        env: { ...place.env, ...env },
        extendEnv: false,
        reject: false,
        stdin: 'ignore',
      }),
    /** Every file in the project and under HOME, where the lanes and the state are, that holds this text. */
    storedWith: (text) =>
      [place.root, place.home]
        .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .filter((path) => existsSync(path) && readFileSync(path, 'utf8').includes(text)),
  };
  return { place: { ...place, ...more }, forge };
}
