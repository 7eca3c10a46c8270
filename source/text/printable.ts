import { stripVTControlCharacters } from 'node:util';

const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot move the cursor, set a title or reorder itself on a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s/g, ' ')).replace(/ {2,}/g, ' ').trim();
}

// A cut takes the word that it broke with it, because redaction may come later and would not know half a credential.
// A word is ASCII with no space or quote; one that is longer than any credential is left.
export const beforeCut = (head: string): string => head.replace(/(?<![!#-&(-~])[!#-&(-~]{1,1500}$/, '');
export const afterCut = (tail: string): string => tail.replace(/^[!#-&(-~]{1,1500}(?![!#-&(-~])/, '');

/** Keeps the head and the tail, which is where logs say what ran and how it ended. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return joinEnds(text.slice(0, half), text.slice(-half), text.length);
}

/** The two ends of a text of this length, and how much lay between them. */
export function joinEnds(head: string, tail: string, length: number): string {
  const [first, last] = [beforeCut(head), afterCut(tail)];
  return `${first}\n[… ${length - first.length - last.length} characters left out …]\n${last}`;
}
