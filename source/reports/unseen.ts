// What earlier runs left for the user to look at. The desk and `status` both show it until it is marked as seen.

import { type Attention, note, toldOnce } from '../model/attention.ts';
import type { Board } from '../model/board.ts';
import { workOn } from '../model/features.ts';
import type { History } from '../model/state.ts';
import { attentionOf } from '../model/work-attention.ts';
import type { DeskMemory } from '../storage/seen.ts';
import { shortHash } from '../text/names.ts';

export interface KeyedAttention extends Attention {
  /** The key of the entry's feature. */
  key: string | null;
}

/** Gives each entry the id by which it is marked as seen. */
export function withSeenMarks(entries: KeyedAttention[], history: History, memory: DeskMemory) {
  const seen = new Set(memory.seen);
  return toldOnce(entries).map((entry) => {
    const key = entry.feature === null ? null : entry.key;
    // Work that is done again is new to the user, even if the same is said of it.
    const endedAt = key && workOn(history, key)?.endedAt;
    const id = shortHash(JSON.stringify([entry.kind, key, entry.text, entry.path, entry.line, endedAt]));
    return { ...entry, key, id, isSeen: seen.has(id) };
  });
}

export function unseenFromEarlier({ state, receipts }: History, board: Board | null, memory: DeskMemory) {
  const onBoard = new Set(board?.features.map(({ key }) => key));
  const ofFeatures = state.flagged
    .filter((key) => onBoard.has(key) && !state.run?.attention[key])
    .flatMap((key) => receipts.get(key) ?? [])
    .flatMap((receipt) => attentionOf(receipt).map((entry) => ({ ...entry, key: receipt.key })));
  const ofRuns = memory.carried.map(({ kind, text }) => ({ ...note(kind, null, text), key: null }));
  return withSeenMarks([...ofFeatures, ...ofRuns], { state, receipts }, memory).filter(({ isSeen }) => !isSeen);
}
