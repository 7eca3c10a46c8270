import { note, worstFirst } from '../../model/attention.ts';
import type { Board } from '../../model/board.ts';
import { statusOf } from '../../model/features.ts';
import { countHeld, hasHeld } from '../../model/kept-checks.ts';
import type { Receipts } from '../../model/receipt.ts';
import { attentionInRun } from '../../model/run-attention.ts';
import type { State } from '../../model/state.ts';
import { KIND_NAMES } from '../../reports/attention-text.ts';
import { checksInRun, TRIED_HEADING } from '../../reports/checks-text.ts';
import { type KeyedAttention, unseenFromEarlier, withSeenMarks } from '../../reports/unseen.ts';
import type { DeskMemory } from '../../storage/seen.ts';
import { shortHash } from '../../text/names.ts';
import { memoLast } from './memo-last.ts';
import type { ProjectData } from './state.ts';

export const ITEM_NAMES: Record<DeskItem['kind'], string> = { ...KIND_NAMES, tried: TRIED_HEADING };

export interface DeskItem extends Omit<KeyedAttention, 'kind'> {
  /** The one item that is `tried` stands for all of Amy's checks. */
  kind: KeyedAttention['kind'] | 'tried';
  id: string;
  isSeen: boolean;
}

/** What needs the user's eyes, worst first, and after that what they have seen of the latest run. */
export function deskOf({ state, receipts, board, deskMemory }: ProjectData): DeskItem[] {
  return listItems(state, receipts, board, deskMemory);
}

/** The unseen items that are about a whole run, and not about one feature. */
export function unseenOfRun(data: ProjectData): DeskMemory['carried'] {
  return deskOf(data).flatMap(({ key, kind, text, isSeen }) =>
    key === null && !isSeen && (kind === 'finding' || kind === 'observation' || kind === 'not_tried')
      ? { kind, text }
      : [],
  );
}

const listItems = memoLast((state: State, receipts: Receipts, board: Board | null, memory: DeskMemory) => {
  const seen = new Set(memory.seen);
  const history = { state, receipts };
  const all = [
    ...withSeenMarks(latestEntries(state, board), history, memory),
    ...unseenFromEarlier(history, board, memory),
  ];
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
function latestEntries(state: State, board: Board | null): KeyedAttention[] {
  const filed = Object.entries(state.run?.attention ?? {});
  const keys = new Map(filed.flatMap(([key, entries]) => entries.map((entry) => [entry, key] as const)));
  const blockedKey = (id: string | null) =>
    id === null ? null : board?.features.find((one) => one.id === id && statusOf(one, state) === 'blocked')?.key;
  return attentionInRun(state, board).map((entry) => ({
    ...entry,
    key: keys.get(entry) ?? blockedKey(entry.feature) ?? null,
  }));
}
