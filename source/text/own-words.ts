// Text that the user types for a persona: a change, a comment or a question.

import { UsageError } from '../errors.ts';
import { oneLine } from './printable.ts';

const LONGEST_TEXT = 20_000;
const LONGEST_TITLE = 72;

export function requireText(given: string, noun: string): string {
  const text = given.replace(/\r\n?/g, '\n').trim();
  if (oneLine(text) === '') throw new UsageError(`The ${noun} is empty.`);
  if (text.length > LONGEST_TEXT)
    throw new UsageError(
      `The ${noun} is longer than ${LONGEST_TEXT} characters. Put the rest in a file, and name that.`,
    );
  return text;
}

/** Its first line, cut at a word if it is long. */
export function titleOf(text: string): string {
  const characters = [...oneLine(text.split('\n').find((line) => oneLine(line)) ?? '')];
  if (characters.length <= LONGEST_TITLE) return characters.join('');
  return `${characters
    .slice(0, LONGEST_TITLE)
    .join('')
    .replace(/ \S{0,20}$/, '')}…`;
}
