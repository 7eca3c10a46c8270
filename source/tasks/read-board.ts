import { FileError, type Problem, problemsFound } from '../errors.ts';
import type { Board, Feature } from '../model/board.ts';
import { keyInFile } from '../model/identity.ts';
import { readBoardText } from './board-text.ts';
import { chainByOrder, linkByName } from './dependencies.ts';
import { type BoardEntry, makeEntries } from './entries.ts';
import { recognise, splitOffer } from './formats/recognise.ts';
import { completedArchivedIds } from './read-archives.ts';
import type { TaskFile } from './task-file.ts';

export function readBoard(file: string, root: string, text?: string): Board {
  return boardOf(parseBoard(file, root, text));
}

export function boardOf({ file, taskFile, entries }: ParsedBoard): Board {
  return {
    file,
    format: taskFile.format,
    name: taskFile.name,
    sprints: taskFile.sprints,
    features: entries.map(({ feature }) => feature),
    storesBlocked: taskFile.storesBlocked ?? false,
    suggestedBranch: taskFile.suggestedBranch || null,
    currentSprint: taskFile.currentSprint ?? null,
  };
}

/** Why the board cannot be read, or else why some of its features cannot run. */
export function boardProblems(file: string, root: string): Problem[] {
  return problemsFound(() => {
    const board = parseBoard(file, root);
    requireTasks(board);
    return board.entries.flatMap(({ feature, item, fix }) =>
      fix
        ? [
            {
              file: item.place.file ?? file,
              line: item.place.line(),
              message: `feature ${feature.id}: ${feature.fault}`,
              fix,
            },
          ]
        : [],
    );
  });
}

/** What was not understood, and so does not run. */
export function boardWarnings({ file, taskFile }: ParsedBoard): Problem[] {
  const warnings = (taskFile.warnings ?? []).map((warning) => ({ file, ...warning }));
  return warnings.sort((one, other) => (one.line ?? 0) - (other.line ?? 0));
}

export function requireTasks(board: ParsedBoard): void {
  const { file, root, taskFile } = board;
  if (!taskFile.refusal) return;
  throw new FileError([
    ...boardWarnings(board).slice(0, 5),
    { file, fix: splitOffer(file, root), ...taskFile.refusal },
  ]);
}

/** A board's text with all that was read from it. */
export interface ParsedBoard {
  file: string;
  root: string;
  text: string;
  taskFile: TaskFile;
  entries: BoardEntry[];
  /** No other file had a part in the reading, so the same text would be read the same way again. */
  isFromTextAlone: boolean;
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
  return { file, root, text, taskFile, entries, isFromTextAlone: taskFile.readsNoOtherFile === true && !archived };
}

/** Whether an open feature has been ticked off, put on hold, reworded or removed. */
export function dropsOpenWork(before: Feature[], after: Feature[]): boolean {
  const isToDo = ({ status, held }: Feature) => status !== 'completed' && !held;
  const toDo = new Map(after.filter(isToDo).map(({ key, fingerprint }) => [key, fingerprint]));
  return before.filter(isToDo).some((feature) => toDo.get(keyInFile(feature)) !== feature.fingerprint);
}
