import { stripVTControlCharacters } from 'node:util';

const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot move the cursor, set a title or reorder itself on a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s/g, ' ')).replace(/ {2,}/g, ' ').trim();
}

/** Keeps the head and the tail, which is where logs say what ran and how it ended. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}
