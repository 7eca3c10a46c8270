import type { ItemState } from './task-file.ts';

const MEANINGS: [ItemState, string][] = [
  [{ status: 'pending' }, 'pending todo open new ready planned planning backlog notstarted failing failed fail false'],
  [{ status: 'pending' }, 'notimplemented incomplete untested'],
  [{ status: 'in_progress' }, 'inprogress doing active started wip partial review inreview'],
  [{ status: 'completed' }, 'completed complete done finished passing passed passes pass verified implemented true'],
  [{ status: 'blocked' }, 'blocked'],
  [{ status: 'pending', held: 'cancelled' }, 'cancelled canceled wontdo wontfix'],
  [{ status: 'pending', held: 'on hold' }, 'deferred skipped onhold'],
];
const STATES = new Map(MEANINGS.flatMap(([state, words]) => words.split(' ').map((word) => [word, state] as const)));
const PRIORITIES = new Map(Object.entries({ critical: 0, urgent: 0, high: 1, medium: 2, low: 3 }));

export const MEDIUM = 2;
export const LAST = Number.MAX_SAFE_INTEGER;

/** `In Progress`, `in-progress` and `in_progress` are one word. */
export function plainWord(word: string): string {
  return word
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_.'’-]/g, '');
}

export function readItemState(word: string): ItemState {
  return STATES.get(word || 'pending') ?? STATES.get(plainWord(word)) ?? { status: 'pending', unknownWord: word };
}

/** Reads `high`, `3` or `P1`. */
export function readPriority(word: string, otherwise: number): number {
  if (word === '') return otherwise;
  if (/^p?-?\d+(\.\d+)?$/i.test(word)) return Number(word.replace(/p/i, ''));
  return PRIORITIES.get(word) ?? PRIORITIES.get(plainWord(word)) ?? otherwise;
}

/** A draft's word if the format allows it, else `otherwise`. */
export function allowedWord(word: string | null, allowed: string[], otherwise: string): string {
  return allowed.find((candidate) => candidate === plainWord(word ?? '')) ?? otherwise;
}

export function priorityWord(word: string | null): string {
  return ['high', 'high', 'medium', 'low'][readPriority(word?.trim() ?? '', MEDIUM)] ?? 'low';
}
