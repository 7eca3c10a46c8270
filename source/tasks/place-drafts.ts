import type { Edit } from 'jsonc-parser';
import type { FeatureDraft } from '../model/replies.ts';
import { oneLine } from '../text/printable.ts';
import { dependencyFinder, isOpen } from './dependencies.ts';
import { orderByDependency } from './dependency-order.ts';
import type { BoardEntry } from './entries.ts';
import { archivedIds } from './read-archives.ts';
import type { ParsedBoard } from './read-board.ts';
import type { NewFeature } from './task-file.ts';

/** A draft in the file's terms, with the entry that already stands for it, if one does. */
export interface Placed {
  draft: FeatureDraft;
  feature: NewFeature;
  existing: BoardEntry | undefined;
}

/** How a dependency names a feature in the file. */
export function referenceTo({ id, title }: { id: string | null; title: string }): string {
  return id ?? title;
}

function comparable(title: string): string {
  return oneLine(title).toLowerCase();
}

function titleIn({ taskFile }: ParsedBoard, title: string): string {
  return taskFile.storedTitle?.(title) ?? title.trim();
}

/** For each draft, the candidate with its title. No candidate is given twice, and open ones go first. */
export function matchTitles(
  board: ParsedBoard,
  drafts: FeatureDraft[],
  candidates: BoardEntry[],
): (BoardEntry | undefined)[] {
  const byTitle = new Map<string, BoardEntry[]>();
  for (const entry of [...candidates.filter(isOpen), ...candidates.filter((candidate) => !isOpen(candidate))]) {
    const title = comparable(titleIn(board, entry.feature.title));
    if (!byTitle.get(title)?.push(entry)) byTitle.set(title, [entry]);
  }
  return drafts.map(({ title }) => byTitle.get(comparable(titleIn(board, title)))?.shift());
}

/** Gives ids to the drafts that match nothing, and rewrites every draft's dependencies to name those ids. */
export function placeDrafts(
  board: ParsedBoard,
  sprint: string,
  drafts: FeatureDraft[],
  matches: (BoardEntry | undefined)[],
): Placed[] {
  const { taskFile, entries, root } = board;
  const ids = taskFile.nextIds(sprint, matches.filter((match) => !match).length, archivedIds(root));
  const written = taskFile.waits === 'order' ? inDependencyOrder(drafts) : drafts;
  const matchOf = new Map(drafts.map((draft, index) => [draft, matches[index]]));
  const placed = written.map((draft) => {
    const existing = matchOf.get(draft);
    const id = existing ? existing.item.id : (ids.shift() ?? null);
    return { draft, existing, feature: { ...draft, id, title: titleIn(board, draft.title) } };
  });

  const byKey = new Map(placed.map(({ draft, feature }) => [draft.key, referenceTo(feature)]));
  const find = dependencyFinder(entries, 'board');
  const translate = (need: string): string[] => {
    const drafted = byKey.get(need);
    if (drafted !== undefined) return [drafted];
    const entry = find(sprint, need) ?? entries.find(({ feature }) => feature.key === need);
    if (!entry) return [need];
    // Where ids count within a sprint, there is no way to name a feature of another.
    return taskFile.waits === 'sprint' && entry.feature.sprint !== sprint ? [] : [referenceTo(entry.item)];
  };
  for (const { draft, feature } of placed) feature.dependencies = [...new Set(draft.dependencies.flatMap(translate))];
  return placed;
}

function inDependencyOrder(drafts: FeatureDraft[]): FeatureDraft[] {
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]));
  return orderByDependency(drafts, ({ dependencies }) => dependencies.flatMap((key) => byKey.get(key) ?? [])).order;
}

/** New features go at the end, except where order is dependency and an open feature needs them. */
export function addPlaced({ taskFile }: ParsedBoard, sprint: string, placed: Placed[]): Edit[] {
  const edits: Edit[] = [];
  let waiting: NewFeature[] = [];
  for (const { draft, feature, existing } of placed) {
    const needsWaiting = () => waiting.some(({ key }) => draft.dependencies.includes(key));
    if (!existing) waiting.push(feature);
    else if (taskFile.waits === 'order' && isOpen(existing) && needsWaiting()) {
      edits.push(...taskFile.add(sprint, waiting, existing.item));
      waiting = [];
    }
  }
  return waiting.length > 0 ? [...edits, ...taskFile.add(sprint, waiting)] : edits;
}

/** The keys of `drafts` on the board that they were written to. */
export function keysOf(board: ParsedBoard, sprint: string, drafts: FeatureDraft[], placed: Placed[]): string[] {
  const inSprint = board.entries.filter(({ feature }) => feature.sprint === sprint);
  const placeOf = new Map(placed.map((one) => [one.draft, one]));
  const byTitle = matchTitles(board, drafts, inSprint);
  const byId = new Map<string | null, BoardEntry>(inSprint.map((entry) => [entry.feature.id, entry]));
  return drafts.flatMap((draft, index) => {
    const { existing, feature } = placeOf.get(draft) ?? {};
    if (existing && (existing.item.id !== null || !isOpen(existing))) return existing.feature.key;
    return (byId.get(feature?.id ?? null) ?? byTitle[index])?.feature.key ?? [];
  });
}
