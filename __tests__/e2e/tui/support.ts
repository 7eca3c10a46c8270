import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { KEY, openTerminal } from '../../support/terminal.ts';

/** A checkpoint ignores keys for its first quarter of a second. */
const READING_MILLISECONDS = 500;

/** Lucy's turn lasts until the test releases `go`. */
export const slowLucy = async (_, { mark, until }) => {
  mark('working');
  await until('go');
};

/** Resolves once the first frame is there. */
export async function openTui(place, args = [], options = {}) {
  const terminal = openTerminal(place, ['tui', ...args], options);
  await terminal.waitFor(/\? help|Esc cancel/);
  return withKeys(terminal);
}

export function withKeys(terminal) {
  const tui = {
    ...terminal,
    /** Presses a key, and waits for what it brings. */
    async hit(key, shown) {
      terminal.press(key);
      await terminal.waitFor(shown);
    },
    /** Presses a key that opens a field, and sends text with its Enter in one chunk, as tmux does. */
    async type(key, text) {
      await tui.hit(key, 'Esc cancel');
      terminal.press(text + KEY.enter);
      await terminal.waitForGone('Esc cancel');
    },
    async read(checkpoint) {
      await terminal.waitFor(checkpoint);
      await sleep(READING_MILLISECONDS);
    },
    async answer(checkpoint, key) {
      await tui.read(checkpoint);
      terminal.press(key);
    },
    finished: () => terminal.waitFor('The run has finished'),
    async leave(key) {
      terminal.press(key);
      expect(await terminal.exited).toBe(0);
    },
  };
  return tui;
}
