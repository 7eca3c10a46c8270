import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { noteLocation } from '../storage/moved-project.ts';
import type { Project } from '../storage/project.ts';
import { createSpare, isCleaned, restoreFiles, spareUserFiles } from '../storage/spare.ts';
import { boardPaths } from '../tasks/board-text.ts';
import { untrackedAmong } from '../workspace/repository.ts';
import type { Intent } from './intent.ts';
import { optionsIn } from './load-history.ts';
import { type Runner, sharedFilesOf } from './runner.ts';

/** A board or a config that git does not hold has a spare for as long as the run is unfinished. */
export async function keepSpares({ project, journal, state, tasks, options }: Runner, isGit: boolean): Promise<void> {
  createSpare(project, { isInRepository: isGit });
  noteLocation(project);
  journal.refreshSpare();
  const files = unfinishedRun(state) ? sharedFilesOf(project, tasks.file, options.configFile) : [];
  const paths = files
    .flatMap(boardPaths)
    .filter(existsSync)
    .map((file) => relative(project.root, file));
  const inside = paths.filter((path) => !path.startsWith('../'));
  spareUserFiles(project, await untrackedAmong(project.root, inside));
}

/**
 * Returns what to tell the user. If only the board was deleted, it is put back only for `resume`, which cannot do
 * without it.
 */
export function bringBackFiles(project: Project, { run }: State, { kind }: Intent): string[] {
  const board = kind === 'resume' && run && optionsIn(project, run).board;
  const paths = isCleaned(project) ? restoreFiles(project) : [];
  if (board) paths.push(...restoreFiles(project, board));
  return paths.map((path) => `${path} was gone, and is put back from the run's spare.`);
}
