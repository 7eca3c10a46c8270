import type { Edit } from 'jsonc-parser';
import { UsageError } from '../errors.ts';
import type { Sprint } from '../model/board.ts';
import type { SprintDraft } from '../model/replies.ts';
import type { BoardEntry } from './entries.ts';
import { numberIn } from './ids.ts';
import { matchTitles } from './place-drafts.ts';
import type { ParsedBoard } from './read-board.ts';

/** The sprint that an earlier save of this draft made. Only the native format stores a sprint's name as given. */
export function findSaved(board: ParsedBoard, { name, features }: SprintDraft): Sprint | undefined {
  if (!board.taskFile.newSprint) return undefined;
  return board.taskFile.sprints.find((sprint) => {
    if (sprint.status === 'completed' || (board.taskFile.format === 'native' && sprint.name !== name.trim()))
      return false;
    const present = entriesIn(board, sprint.id);
    return present.length === features.length && matchTitles(board, features, present).every(Boolean);
  });
}

/** Sprints may be listed newest first, so the number in the id says which is the latest. */
export function currentSprint(sprints: Sprint[]): Sprint | undefined {
  const byAge = sprints.toSorted((one, other) => numberIn(one.id) - numberIn(other.id));
  const latest = (status: Sprint['status']) => byAge.findLast((sprint) => sprint.status === status);
  return latest('in_progress') ?? latest('planning') ?? latest('completed');
}

export function requireSprint({ file, taskFile }: ParsedBoard, id: string): string {
  if (taskFile.sprints.some((sprint) => sprint.id === id)) return id;
  throw new UsageError(
    `There is no sprint ${id} in ${file}. It has: ${taskFile.sprints.map((sprint) => sprint.id).join(', ') || 'none'}.`,
  );
}

/** Brings a sprint's stored status into line with its features. A sprint on hold stays so. */
export function followFeatures(
  { taskFile }: ParsedBoard,
  id: string,
  { done, started }: { done: boolean; started: boolean },
): Edit[] {
  const current = taskFile.sprints.find((sprint) => sprint.id === id)?.status;
  const open = current === 'planning' && !started ? 'planning' : 'in_progress';
  const status = done ? 'completed' : open;
  return current === 'on_hold' || current === status ? [] : (taskFile.updateSprint?.(id, { status }) ?? []);
}

export function entriesIn({ entries }: ParsedBoard, sprint: string): BoardEntry[] {
  return entries.filter(({ feature }) => feature.sprint === sprint);
}

export function isSettled({ item: { state } }: BoardEntry): boolean {
  return state.status === 'completed' || state.held !== undefined;
}
