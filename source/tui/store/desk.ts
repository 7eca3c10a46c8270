import { type Attention, note, toldOnce, worstFirst } from '../../model/attention.ts';
import type { Board } from '../../model/board.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { countHeld, hasHeld } from '../../model/kept-checks.ts';
import type { Receipts } from '../../model/receipt.ts';
import { attentionInRun } from '../../model/run-attention.ts';
import type { State } from '../../model/state.ts';
import { attentionOf } from '../../model/work-attention.ts';
import { KIND_NAMES } from '../../reports/attention-text.ts';
import { checksInRun, TRIED_HEADING } from '../../reports/checks-text.ts';
import type { DeskMemory } from '../../storage/seen.ts';
import { shortHash } from '../../text/names.ts';
import { memoLast } from './memo-last.ts';
import type { ProjectData } from './state.ts';

/** How far back the desk looks for what earlier runs landed, in features. */
const EARLIER_FEATURES = 100;

export const ITEM_NAMES: Record<DeskItem['kind'], string> = { ...KIND_NAMES, tried: TRIED_HEADING };

interface Entry extends Attention {
  /** Of its feature. */
  key: string | null;
}

export interface DeskItem extends Omit<Entry, 'kind'> {
  /** The one item that is `tried` stands for all of Amy's checks. */
  kind: Entry['kind'] | 'tried';
  id: string;
  isSeen: boolean;
}

/** What needs the user's eyes, worst first, and after that what they have seen of the latest run. */
export function deskOf({ state, receipts, board, deskMemory }: ProjectData): DeskItem[] {
  return listItems(state, receipts, board, deskMemory);
}

/** What was said of whole runs, and has not been seen. */
export function unseenOfRun(data: ProjectData): DeskMemory['carried'] {
  return deskOf(data).flatMap(({ key, kind, text, isSeen }) =>
    key === null && !isSeen && (kind === 'finding' || kind === 'observation' || kind === 'not_tried')
      ? { kind, text }
      : [],
  );
}

const listItems = memoLast((state: State, receipts: Receipts, board: Board | null, memory: DeskMemory) => {
  const seen = new Set(memory.seen);
  const itemOf = (entry: Entry) => {
    // Work that is done again is new to the user, even if the same is said of it.
    const endedAt = entry.key && workOn({ state, receipts }, entry.key)?.endedAt;
    const id = shortHash(JSON.stringify([entry.kind, entry.key, entry.text, entry.path, entry.line, endedAt]));
    return { ...entry, id, isSeen: seen.has(id) };
  };
  const carried = memory.carried.map(({ kind, text }) => ({ ...note(kind, null, text), key: null }));
  const itemsOf = (entries: Entry[]) =>
    toldOnce(entries).map((entry) => itemOf(entry.feature === null ? { ...entry, key: null } : entry));
  const earlier = itemsOf([...earlierEntries(state, receipts, board), ...carried]).filter(({ isSeen }) => !isSeen);
  const all = [...itemsOf(latestEntries(state, board)), ...earlier];
  const distinct = [...new Map(all.map((item) => [item.id, item])).values()];
  const items: DeskItem[] = worstFirst(distinct);
  const checks = checksInRun(state.run);
  if (checks.some(hasHeld)) {
    const id = shortHash(JSON.stringify([state.run?.id, checks]));
    const tried = { ...note('observation', null, countHeld(checks)), key: null, id, isSeen: seen.has(id) };
    const place = items.findLastIndex(({ kind }) => kind === 'blocked' || kind === 'not_tried') + 1;
    items.splice(place, 0, { ...tried, kind: 'tried' });
  }
  return items.sort((one, other) => Number(one.isSeen) - Number(other.isSeen));
});

/** An entry names its feature by id, which two sprints may share. */
function latestEntries(state: State, board: Board | null): Entry[] {
  const filed = Object.entries(state.run?.attention ?? {});
  const keys = new Map(filed.flatMap(([key, entries]) => entries.map((entry) => [entry, key] as const)));
  const blockedKey = (id: string | null) =>
    id === null ? null : board?.features.find((one) => one.id === id && statusOf(one, state) === 'blocked')?.key;
  return attentionInRun(state, board).map((entry) => ({
    ...entry,
    key: keys.get(entry) ?? blockedKey(entry.feature) ?? null,
  }));
}

function earlierEntries({ run }: State, receipts: Receipts, board: Board | null): Entry[] {
  const onBoard = new Set(board?.features.map(({ key }) => key));
  return receipts
    .list()
    .filter((summary) => summary.run !== run?.id && onBoard.has(summary.key))
    .slice(-EARLIER_FEATURES)
    .flatMap(({ key }) => receipts.get(key) ?? [])
    .flatMap((receipt) => attentionOf(receipt).map((entry) => ({ ...entry, key: receipt.key })));
}
