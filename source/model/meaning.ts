// What the user meant by a criterion: the other ways to read it, and their changes of mind.

import { z } from 'zod';
import type { Evidence } from './attempt.ts';
import { type Attention, note } from './attention.ts';

export const READING_QUESTION = 'Is this what you meant?';

/** An input on which two readings of a criterion differ, with what the code does and what else could be meant. */
export interface Reading {
  criterion: string;
  example: string;
  does: string;
  couldMean: string;
  /** The user's answer; null until they give one. */
  isMeant: boolean | null;
}

/** A withdrawn criterion has no `to`, and an added one has no `from`. */
export const rewordingSchema = z.object({ from: z.string().nullable(), to: z.string().nullable() });
export type Rewording = z.infer<typeof rewordingSchema>;

export interface Amendment extends Rewording {
  by: 'message' | 'edit' | 'reading';
  /** What the user had said about the feature when Peter took the amendment from it. */
  messages: string[];
  /** Until the board has the new words, `asAmended` puts them in place of the old ones. */
  isOnBoard: boolean;
}

export function amend(criteria: string[], rewordings: Rewording[]): string[] {
  return rewordings.reduce(
    (texts, { from, to }) => texts.flatMap((text) => (text === from ? (to ?? []) : text)),
    criteria,
  );
}

export function awaitingBoard(work: Evidence | undefined): Amendment[] {
  return (work?.amendments ?? []).filter(({ isOnBoard }) => !isOnBoard);
}

/** The feature with the criteria that the user wants now. Every persona is told these. */
export function asAmended<What extends { criteria: string[] }>(feature: What, work: Evidence | undefined): What {
  return { ...feature, criteria: amend(feature.criteria, awaitingBoard(work)) };
}

/** The criteria that went are paired, in order, with those that came. */
export function rewordingsBetween(before: string[], after: string[]): Rewording[] {
  const [gone, added] = [
    before.filter((text) => !after.includes(text)),
    after.filter((text) => !before.includes(text)),
  ];
  return Array.from({ length: Math.max(gone.length, added.length) }, (_, position) => ({
    from: gone[position] ?? null,
    to: added[position] ?? null,
  }));
}

const asSentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** The criterion, in words that allow only the other reading. */
export function withOtherReading(criterion: string, { example, couldMean }: Reading): string {
  return `${asSentence(criterion)} For example: ${asSentence(example)} Expected: ${asSentence(couldMean)}`;
}

export function describeReading({ example, does, couldMean, isMeant }: Reading): string {
  const answer = isMeant === null ? '' : ` The user chose ${isMeant ? 'the first' : 'the other'}.`;
  return `${READING_QUESTION} ${asSentence(example)} Now: ${asSentence(does)} Or: ${asSentence(couldMean)}${answer}`;
}

export function describeRewording({ from, to }: Rewording): string {
  if (from === null) return `"${to}" is added.`;
  return to === null ? `"${from}" is withdrawn.` : `"${from}" is now "${to}"${/[.!?]$/.test(to) ? '' : '.'}`;
}

export function describeAmendment(amendment: Amendment): string {
  const { by, messages, isOnBoard } = amendment;
  const cause = {
    message: `The user said: ${messages.map((text) => `"${text}"`).join(', ')}.`,
    edit: 'The user edited the feature.',
    reading: 'The user chose this reading, which a follow-up builds.',
  }[by];
  return `${describeRewording(amendment)} ${cause}${isOnBoard ? '' : ' The board still has the old words.'}`;
}

export function meaningAttention({ id, readings, amendments }: Evidence): Attention[] {
  return [
    ...readings.filter(({ isMeant }) => isMeant === null).map((one) => note('other_reading', id, describeReading(one))),
    ...amendments.map((amendment) => note('amended', id, describeAmendment(amendment))),
  ];
}
