import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { send } from '../../../source/client/send.ts';
import { forgeParts } from '../../../source/engine/pulls/connection.ts';
import { gitParts } from '../../../source/engine/runner.ts';
import { NOTHING_MEASURED } from '../../../source/model/proof.ts';
import { EXEMPT } from '../../../source/proof/grade.ts';
import { projectAt } from '../../../source/storage/project.ts';
import { projectFiles, viewsOf } from '../../support/project.ts';
import { AGENT, ScriptedAgents } from './agents.ts';
import { inProcess } from './commands.ts';
import { MemoryForge } from './forge.ts';
import { Repository, readFiles } from './repository.ts';
import { folderWorkspace } from './workspace.ts';

const REAL_PARTS = [gitParts, forgeParts].map((parts) => [parts, { ...parts }]);
const realNow = Date.now;

function installAgent({ bin }) {
  writeFileSync(join(bin, AGENT), '');
  chmodSync(join(bin, AGENT), 0o755);
  return [AGENT];
}

/**
 * As `project()`, for a test of a rule. The real commands and the real engine run in this process, on a board, a config
 * and a journal in a scratch folder. Git and the forge are in memory, there is no sandbox, and the agents are the
 * functions of `script`, which can see the test's variables. `proof` gives the grade of a commit from its files.
 * A test can use one simulation at a time.
 */
export function simulate({ script = {}, proof = () => EXEMPT, ...settings } = {}) {
  const files = inProcess(projectFiles(settings, installAgent));

  const project = projectAt(files.root);
  const git = new Repository(readFiles(files.root));
  const agents = new ScriptedAgents(script, files.base);
  const read = async ({ commit }) => ({
    proof: { ...NOTHING_MEASURED, ...proof(git.files(commit)) },
    specialCases: [],
  });
  Object.assign(gitParts, {
    openWorkspace: async (...args) => folderWorkspace(git, (launcher) => agents.launcher(launcher), ...args),
    prover: () => ({ read, measureAgain: async () => null }),
  });
  const forge = new MemoryForge(git);
  forgeParts.connect = async () => forge.connection();

  const running = new Set();
  function harness(...words) {
    const command = files.harness(...words);
    running.add(command);
    command.finally(() => running.delete(command));
    return command;
  }
  const stopAll = () => Promise.all([...running, running.size > 0 && harness('stop')]);

  /** A runner looks at the files and the clock once a second, and also when anything comes into its inbox. */
  function wakeRunner() {
    const inbox = join(project.data, 'inbox');
    if (running.size > 0 && existsSync(inbox)) writeFileSync(join(inbox, randomUUID()), '');
  }

  let clock = null;
  onTestFinished(async () => {
    await stopAll();
    clock?.mockRestore();
    for (const [parts, real] of REAL_PARTS) Object.assign(parts, real);
  });

  const { git: _git, ...place } = { ...files, harness };
  return {
    ...place,
    ...viewsOf(place, () => agents.turns, 30),
    start: harness,
    forge,
    /** A request that only the TUI makes, such as `reword`. */
    send: (request) => send(project, request),
    setScript: (next) => Object.assign(agents, { script: next }),
    write(more) {
      files.write(more);
      wakeRunner();
    },
    /** The user commits all that is in the checkout. */
    commit: (message = 'Mine') => git.branches.set('main', git.commit(git.head, readFiles(files.root), message)),
    /** The commits after the first, oldest first, each with its `id`, `tree`, `message` and `files`. */
    commits: () => git.log().slice(1),
    /** The ids in the `Feature:` trailers, oldest first. */
    landed: () => git.log().flatMap(({ message }) => /^Feature: (.*)$/m.exec(message)?.[1] ?? []),
    filesOn: (branch) => git.files(git.branches.get(branch)),

    /** Moves the clock on. */
    wait(seconds) {
      const ahead = Date.now() - realNow() + seconds * 1000;
      clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + ahead);
      wakeRunner();
    },

    /** Ends the run as SIGKILL would: it is stopped, and then every file and branch is put back as it is now. */
    async kill() {
      const [branches, copy] = [new Map(git.branches), join(files.base, randomUUID())];
      const folders = [project.root, project.home].map((folder, position) => [folder, join(copy, String(position))]);
      const options = { recursive: true, preserveTimestamps: true, filter: (path) => !/\/lock\.\d+$/.test(path) };
      for (const [folder, kept] of folders) cpSync(folder, kept, options);
      await stopAll();
      for (const [folder, kept] of folders) {
        for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
        cpSync(kept, folder, options);
      }
      git.branches.clear();
      for (const [branch, commit] of branches) git.branches.set(branch, commit);
    },
  };
}
