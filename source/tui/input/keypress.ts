import { type Key, useInput, usePaste } from 'ink';

const GUARD_MILLISECONDS = 250;

export const TOO_SOON = 'That key came before you could have read this. Press it again.';

/** One key, by its name in keys.ts; text that arrived all at once; or a bracketed paste. */
export type Input = { type: 'key'; key: string } | { type: 'burst' | 'paste'; text: string };

const NAMED: [keyof Key, string][] = [
  ['upArrow', '↑'],
  ['downArrow', '↓'],
  ['leftArrow', '←'],
  ['rightArrow', '→'],
  ['pageUp', 'PgUp'],
  ['pageDown', 'PgDn'],
  ['home', 'Home'],
  ['end', 'End'],
  ['escape', 'Esc'],
  ['tab', 'Tab'],
  ['backspace', 'Backspace'],
  ['delete', 'Delete'],
];
const CHARACTERS: Partial<Record<string, string>> = { '\r': 'Enter', '\n': 'Ctrl-J', '\t': 'Tab', ' ': 'Space' };

export function nameOf(character: string): string {
  return CHARACTERS[character] ?? character;
}

/** Reads keys and pastes while it is rendered. Of several, the one rendered first hears first. */
export function Keypress({ onInput }: { onInput(input: Input): unknown }): null {
  useInput((text, key) => onInput(inputOf(text, key)));
  usePaste((text) => onInput({ type: 'paste', text }));
  return null;
}

function inputOf(text: string, key: Key): Input {
  if (key.return) return { type: 'key', key: key.meta ? 'Ctrl-J' : 'Enter' };
  const named = NAMED.find(([flag]) => key[flag])?.[1];
  if (named) return { type: 'key', key: named };
  if (key.ctrl || key.meta) return { type: 'key', key: key.ctrl ? `Ctrl-${text.toUpperCase()}` : `Alt-${text}` };
  return [...text].length > 1 ? { type: 'burst', text } : { type: 'key', key: nameOf(text) };
}

/** The text that a key types, if it types any. */
export function typedBy(key: string): string | null {
  if (key === 'Space') return ' ';
  if (key === 'Ctrl-J') return '\n';
  return /^[^↑↓←→]$/u.test(key) ? key : null;
}

/** A key that arrives this soon after a question appeared was meant for something else. */
export function isTooSoon(shownAt: number): boolean {
  return performance.now() - shownAt < GUARD_MILLISECONDS;
}
