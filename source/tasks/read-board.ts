import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FileError, type Problem, UsageError } from '../errors.ts';
import type { Board } from '../model/board.ts';
import { foldersIn } from './archived.ts';
import { openBoard } from './open-board.ts';

const USUAL_PLACES = [
  'features.json',
  'prd.json',
  'scripts/ralph/prd.json',
  'feature_list.json',
  '.taskmaster/tasks/tasks.json',
  'tasks.md',
];

/** The board's absolute path. A relative name is looked for in the project, then in the current folder. */
export function findBoard(root: string, named?: string | null): string | null {
  if (named) {
    const file = [resolve(root, named), resolve(named)].find(existsSync);
    if (!file) throw new UsageError(`There is no board at ${resolve(root, named)}. Check the path given to --board.`);
    return file;
  }
  const specKitTasks = () => foldersIn(resolve(root, 'specs')).map((folder) => join(folder, 'tasks.md'));
  return (
    USUAL_PLACES.map((place) => resolve(root, place)).find(existsSync) ?? specKitTasks().findLast(existsSync) ?? null
  );
}

export function readBoard(file: string, root: string): Board {
  const { listing, entries } = openBoard(file, root);
  return {
    file,
    format: listing.format,
    name: listing.name,
    sprints: listing.sprints,
    features: entries.map(({ feature }) => feature),
    storesBlocked: listing.format === 'native' || listing.format === 'archive',
    suggestedBranch: listing.suggestedBranch || null,
  };
}

/** Why the board cannot be read, or else why some of its features cannot run. */
export function boardProblems(file: string, root: string): Problem[] {
  try {
    return openBoard(file, root).entries.flatMap(({ feature, item, fix }) =>
      fix ? [{ file, line: item.place.line(), message: `feature ${feature.id}: ${feature.fault}`, fix }] : [],
    );
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}
