import type { Config } from '../config/schema.ts';
import { optionsIn } from '../engine/load-history.ts';
import { sharedFilesOf } from '../engine/runner.ts';
import type { Board } from '../model/board.ts';
import type { State } from '../model/state.ts';
import { restoreFromSpare } from '../storage/journal-file.ts';
import { acquireLock } from '../storage/lock.ts';
import { followMove } from '../storage/moved-project.ts';
import type { Project } from '../storage/project.ts';
import { openWorkspace } from '../workspace/open-workspace.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { tell } from './terminal.ts';

/** The latest run's workspace, for a command that needs a lane of its own whether or not a runner is alive. */
export function openSideWorkspace(project: Project, { run }: State, board: Board, config: Config): Promise<Workspace> {
  const { vcs = 'auto', branch = null, configFile = null } = run ? optionsIn(project, run) : {};
  // Opening clears away git's stale locks, unless a live runner holds the project's lock and so may own them.
  const lock = acquireLock(project.home);
  if (lock) {
    restoreFromSpare(project);
    followMove(project);
  }
  return openWorkspace(project, {
    vcs,
    branch,
    target: run?.target ?? null,
    config: () => config,
    warn: tell,
    sharedFiles: sharedFilesOf(project, board.file, configFile),
  }).finally(() => lock?.release());
}
