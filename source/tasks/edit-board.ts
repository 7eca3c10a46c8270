import { applyEdits, type Edit } from 'jsonc-parser';
import { UsageError } from '../errors.ts';
import type { Feature, FeatureStatus, Identity, Sprint } from '../model/board.ts';
import { pairUp } from '../model/identity.ts';
import type { FeatureDraft, SprintDraft } from '../model/replies.ts';
import { shortHash } from '../text/names.ts';
import { createText } from '../text/write-text.ts';
import { changeBoardText } from './board-text.ts';
import { inRunningOrder, isOpen } from './dependencies.ts';
import type { BoardEntry } from './entries.ts';
import { emptyNative } from './formats/native.ts';
import { addPlaced, keysOf, matchTitles, type Placed, placeDrafts, referenceTo } from './place-drafts.ts';
import { readArchives } from './read-archives.ts';
import type { ParsedBoard } from './read-board.ts';
import { parseBoard } from './read-board.ts';
import { currentSprint, entriesIn, findSaved, followFeatures, isSettled, requireSprint } from './sprints.ts';

/** Drafts on their way into a sprint. */
interface Addition {
  sprint: string;
  drafts: FeatureDraft[];
  placed: Placed[];
  edits: Edit[];
}

/** The hashes of a feature's subtasks that were ticked before our work. Opening it again leaves them so. */
type TickedBefore = string[] | undefined;

/** Does nothing if the file exists. */
export function createBoard(file: string, project: { name: string; description: string }): void {
  createText(file, emptyNative(project));
}

/** Does nothing if the feature is gone. If the format has no word for the status, the feature is shown as open. */
export function setStatus(
  file: string,
  root: string,
  key: string,
  status: FeatureStatus,
  reason?: string,
  tickedBefore?: TickedBefore,
): void {
  changeBoardText(file, (text) => ({
    text: withStatus(parseBoard(file, root, text), key, status, reason, tickedBefore),
  }));
}

/** Says whether the board now stores the change. It cannot if its format has no word for cancelled. */
export function setCancelled(file: string, root: string, key: string, isCancelled: boolean): boolean {
  return changeBoardText(file, (text) => {
    const { entries, taskFile } = parseBoard(file, root, text);
    const entry = entries.find(({ feature }) => feature.key === key);
    if (!entry || entry.feature.cancelled === isCancelled) return { text, isStored: entry !== undefined };
    const edits = taskFile.setCancelled?.(entry.item, isCancelled) ?? [];
    return { text: applyEdits(text, edits), isStored: edits.length > 0 };
  }).isStored;
}

function statusEdits(
  { taskFile }: ParsedBoard,
  { feature, item }: BoardEntry,
  status: FeatureStatus,
  reason?: string,
  tickedBefore?: TickedBefore,
): Edit[] {
  const kept = (status !== 'completed' && tickedBefore) || [];
  const edits = taskFile.setStatus(item, status, reason, (words) => kept.includes(shortHash(words)));
  // If only earlier ticks are left, they must come off too, or the feature would stay done.
  return edits.length > 0 || feature.status !== 'completed' ? edits : taskFile.setStatus(item, status, reason);
}

function withStatus(
  board: ParsedBoard,
  key: string,
  status: FeatureStatus,
  reason?: string,
  tickedBefore?: TickedBefore,
): string {
  const entry = board.entries.find(({ feature }) => feature.key === key);
  if (!entry) return board.text;
  const edits = statusEdits(board, entry, status, reason, tickedBefore);
  const isUnsayable = edits.length === 0 && entry.feature.status !== status;
  if (isUnsayable)
    return entry.feature.status === 'completed' && status !== 'pending'
      ? withStatus(board, key, 'pending', undefined, tickedBefore)
      : board.text;
  // A tick that came in a commit left the sprint's status alone, so that may need an edit of its own.
  const { sprint } = entry.feature;
  const done = entriesIn(board, sprint).every((other) => (other === entry ? status === 'completed' : isSettled(other)));
  const started = status === 'in_progress' || status === 'completed';
  return applyEdits(board.text, [...edits, ...followFeatures(board, sprint, { done, started })]);
}

/** Each of the features that this copy of the board has, with its entry. */
function entriesOf<Wanted extends Identity>({ entries }: ParsedBoard, features: Wanted[]): [BoardEntry, Wanted][] {
  const pairs = pairUp(
    entries.map(({ feature }) => feature),
    features,
  );
  return entries.flatMap((entry) => {
    const wanted = pairs.get(entry.feature);
    return wanted ? [[entry, wanted]] : [];
  });
}

/** A copy of the board's text with these features ticked or unticked, and nothing else changed. */
export function withTicks(
  file: string,
  root: string,
  text: string,
  features: Identity[],
  isDone: boolean,
  tickedBefore?: (key: string) => TickedBefore,
): string {
  const board = parseBoard(file, root, text);
  const edits = entriesOf(board, features)
    .filter(([{ feature }]) => (feature.status === 'completed') !== isDone)
    .flatMap(([entry, { key }]) =>
      statusEdits(board, entry, isDone ? 'completed' : 'pending', undefined, tickedBefore?.(key)),
    );
  return applyEdits(text, edits);
}

/** A copy of the board's text in which these features, and their sprints, have the statuses given. */
export function withStatuses(file: string, root: string, text: string, features: Feature[]): string {
  let board = parseBoard(file, root, text);
  const pairs = entriesOf(board, features);
  const lastInSprint = new Map(pairs.map((pair) => [pair[1].sprint, pair]));
  const differing = pairs.filter(([{ feature }, { status }]) => feature.status !== status);
  for (const [{ feature }, { status, blockedReason }] of new Set([...differing, ...lastInSprint.values()])) {
    const edited = withStatus(board, feature.key, status, blockedReason ?? undefined);
    if (edited !== board.text) board = parseBoard(file, root, edited);
  }
  return board.text;
}

/** Says whether the sprint was put on hold. A completed sprint is not, and only the native format has that status. */
export function holdSprint(file: string, root: string, sprint: string): boolean {
  return changeBoardText(file, (text) => {
    const { taskFile, text: before } = parseBoard(file, root, text);
    const isUnfinished = taskFile.sprints.some(({ id, status }) => id === sprint && status !== 'completed');
    const edits = (isUnfinished && taskFile.updateSprint?.(sprint, { status: 'on_hold' })) || [];
    return { text: applyEdits(before, edits), isHeld: edits.length > 0 };
  }).isHeld;
}

/** Adds a sprint, or updates the sprint `into`. The keys are in the order of the draft's features. */
export function saveSprint(
  file: string,
  root: string,
  draft: SprintDraft,
  { into, status }: { into: string | null; status: 'planning' | 'in_progress' },
): { sprint: string; keys: string[] } {
  return writeDrafts(file, root, (board) => {
    const { taskFile } = board;
    const { name, goal, features: drafts } = draft;
    const sprint = into === null ? findSaved(board, draft)?.id : requireSprint(board, into);
    if (sprint === undefined) return startSprint(board, draft, status);

    const present = entriesIn(board, sprint);
    const matches = matchTitles(board, drafts, present);
    for (const [index, { key }] of into === null ? [] : drafts.entries()) {
      matches[index] ??= present.find(
        (entry) => [entry.feature.id, entry.feature.key].includes(key) && !matches.includes(entry),
      );
    }
    const placed = placeDrafts(board, sprint, drafts, matches);
    const done = present.length > 0 && present.every(isSettled) && matches.every(Boolean);
    const edits = [
      ...placed.flatMap(({ existing, feature }) =>
        existing && isOpen(existing) ? taskFile.update(existing.item, feature) : [],
      ),
      ...addPlaced(board, sprint, placed),
      ...(taskFile.updateSprint?.(sprint, { name, goal: goal ?? undefined, status: done ? 'completed' : status }) ??
        []),
    ];
    return { sprint, drafts, placed, edits };
  });
}

/** Adds to `sprint`; if that is null, to the open sprint, else the latest, else a new one. */
export function addFeatures(file: string, root: string, sprint: string | null, drafts: FeatureDraft[]): string[] {
  if (drafts.length === 0) return [];
  return writeDrafts(file, root, (board) => {
    const id = sprint === null ? currentSprint(board.taskFile.sprints)?.id : requireSprint(board, sprint);
    if (id !== undefined) return extendSprint(board, id, drafts);
    return startSprint(board, { name: 'Added features', goal: null, features: drafts }, 'in_progress');
  }).keys;
}

/** Adds the parts ahead of a feature, which then waits for them. */
export function splitFeature(file: string, root: string, key: string, parts: FeatureDraft[]): string[] {
  return writeDrafts(file, root, (board) => {
    const { taskFile } = board;
    const whole = board.entries.find(({ feature }) => feature.key === key);
    if (!whole) throw new UsageError(`There is no feature ${key} in ${file} to split.`);
    const { sprint, id, dependencies } = whole.feature;
    const partKeys = new Set(parts.map((part) => part.key));
    const drafts = parts.map((part) => ({
      ...part,
      // In a file without ids, a second feature of the same title would change this one's key.
      title: matchTitles(board, [part], [whole])[0] ? `${part.title} (part)` : part.title,
      dependencies: part.dependencies.filter((need) => partKeys.has(need) || (need !== id && need !== key)),
    }));
    const running = inRunningOrder(entriesIn(board, sprint));
    const awaited =
      taskFile.waits === 'order'
        ? running.slice(0, running.indexOf(whole)).filter(isOpen)
        : running.filter((entry) => dependencies.includes(entry.feature.key) && isOpen(entry));
    const placed = placeDrafts(board, sprint, drafts, matchTitles(board, drafts, awaited));
    const added = placed
      .filter(({ existing }) => !existing)
      .map(({ feature }) => ({
        ...feature,
        dependencies: [...new Set([...whole.item.needs, ...feature.dependencies])],
      }));
    if (added.length === 0) return { sprint, drafts, placed, edits: [] };
    const edits = [
      ...taskFile.add(sprint, added, whole.item),
      ...(taskFile.setNeeds?.(whole.item, [...whole.item.needs, ...added.map(referenceTo)]) ?? []),
      ...followFeatures(board, sprint, { done: false, started: false }),
    ];
    return { sprint, drafts, placed, edits };
  }).keys;
}

/** Reads the result back before it is written, so that a draft cannot leave the board worse than it was. */
function writeDrafts(
  file: string,
  root: string,
  plan: (board: ParsedBoard) => Addition,
): { sprint: string; keys: string[] } {
  const { sprint, keys } = changeBoardText(file, (text) => {
    const before = parseBoard(file, root, text);
    if (before.taskFile.format === 'archive')
      throw new UsageError(`${file} is an archive, so nothing can be added to it.`);
    const { sprint, drafts, placed, edits } = plan(before);
    if (drafts.some(({ title }) => title.trim() === '')) throw new UsageError('A feature needs a title.');
    const after = parseBoard(file, root, applyEdits(before.text, edits));
    const faulty = new Set(before.entries.filter(({ fix }) => fix).map(({ feature }) => feature.key));
    const broken = after.entries.find(({ feature, fix }) => fix && !faulty.has(feature.key))?.feature;
    if (broken)
      throw new UsageError(`${file} was not changed: "${broken.title}" would have the fault: ${broken.fault}.`);
    return { text: after.text, sprint, keys: keysOf(after, sprint, drafts, placed) };
  });
  return { sprint, keys };
}

function startSprint(
  board: ParsedBoard,
  { name, goal, features: drafts }: SprintDraft,
  status: Sprint['status'],
): Addition {
  const { newSprint, sprints } = board.taskFile;
  if (!newSprint) return extendSprint(board, sprints[0]?.id ?? '', drafts);
  const sprint = newSprint.id(
    name,
    readArchives(board.root).map((archive) => archive.sprint.text('id')),
  );
  const placed = placeDrafts(
    board,
    sprint,
    drafts,
    drafts.map(() => undefined),
  );
  const features = placed.map(({ feature }) => feature);
  return { sprint, drafts, placed, edits: newSprint.add({ id: sprint, name, goal: goal ?? '', status }, features) };
}

function extendSprint(board: ParsedBoard, sprint: string, drafts: FeatureDraft[]): Addition {
  const placed = placeDrafts(
    board,
    sprint,
    drafts,
    matchTitles(board, drafts, entriesIn(board, sprint).filter(isOpen)),
  );
  const edits = [
    ...addPlaced(board, sprint, placed),
    ...followFeatures(board, sprint, { done: false, started: false }),
  ];
  return { sprint, drafts, placed, edits };
}
