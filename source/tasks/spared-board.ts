// A board that git ignores goes with `git clean -fdx`. Until a command puts it back, its spare is what is shown.

import { existsSync } from 'node:fs';
import type { Board } from '../model/board.ts';
import type { State } from '../model/state.ts';
import type { Project } from '../storage/project.ts';
import { fileOrSpare } from '../storage/spare.ts';
import { readBoard } from './read-board.ts';

/** The latest run's board; null if it is gone and has no spare. */
export function latestBoard(project: Project, { run }: State): string | null {
  const file = run?.options.board;
  return file && existsSync(fileOrSpare(project, file)) ? file : null;
}

export function readBoardOrSpare(project: Project, file: string): Board {
  return { ...readBoard(fileOrSpare(project, file), project.root), file };
}
