import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FileError, type Problem, UsageError } from '../errors.ts';
import type { Board, Feature } from '../model/board.ts';
import { readText } from '../text/read-text.ts';
import { chainByOrder, linkByName } from './dependencies.ts';
import { type BoardEntry, makeEntries } from './entries.ts';
import { recognise, USUAL_PLACES } from './formats/recognise.ts';
import { completedArchivedIds, foldersIn } from './read-archives.ts';
import type { TaskFile } from './task-file.ts';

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

export function readBoard(file: string, root: string, text?: string): Board {
  const { taskFile, entries } = parseBoard(file, root, text);
  return {
    file,
    format: taskFile.format,
    name: taskFile.name,
    sprints: taskFile.sprints,
    features: entries.map(({ feature }) => feature),
    storesBlocked: taskFile.storesBlocked ?? false,
    suggestedBranch: taskFile.suggestedBranch || null,
  };
}

/** Why the board cannot be read, or else why some of its features cannot run. */
export function boardProblems(file: string, root: string): Problem[] {
  try {
    return parseBoard(file, root).entries.flatMap(({ feature, item, fix }) =>
      fix ? [{ file, line: item.place.line(), message: `feature ${feature.id}: ${feature.fault}`, fix }] : [],
    );
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}

/** A board's text with all that was read from it. */
export interface ParsedBoard {
  file: string;
  root: string;
  text: string;
  taskFile: TaskFile;
  entries: BoardEntry[];
}

export function readBoardText(file: string): string {
  const text = readText(file);
  if (text !== null) return text;
  throw new FileError([
    { file, line: null, message: 'the board is missing', fix: 'Restore it, or run `harness init`' },
  ]);
}

export function parseBoard(file: string, root: string, text = readBoardText(file)): ParsedBoard {
  const taskFile = recognise(file, root, text);
  const entries = makeEntries(taskFile);
  let archived: Set<string> | undefined;
  const isArchived = (id: string) => {
    archived ??= new Set(completedArchivedIds(root));
    return archived.has(id);
  };
  if (taskFile.waits === 'order') chainByOrder(entries);
  else linkByName(entries, taskFile.waits, isArchived);
  return { file, root, text, taskFile, entries };
}

/** Whether an open feature has been ticked off, put on hold, reworded or removed. */
export function dropsOpenWork(before: Feature[], after: Feature[]): boolean {
  const isToDo = ({ status, held }: Feature) => status !== 'completed' && !held;
  const toDo = new Map(after.filter(isToDo).map(({ key, fingerprint }) => [key, fingerprint]));
  return before.filter(isToDo).some(({ key, fingerprint }) => toDo.get(key) !== fingerprint);
}
