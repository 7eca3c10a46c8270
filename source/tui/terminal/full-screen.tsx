import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { render, useApp, useInput, usePaste, useStdout, useWindowSize } from 'ink';
import type { ReactNode } from 'react';
import { type Input, inputOf } from '../input/keypress.ts';
import { actionOf } from '../keys.ts';
import { holdHeapDown } from '../quick/heap.ts';
import { speedUpSegmenter } from '../quick/segmenter.ts';
import type { Size } from '../text/line.ts';

export interface Terminal {
  size: Size;
  exit(): void;
  /** Gives the terminal to another program, and takes it back. */
  lend(use: () => void | Promise<void>): Promise<void>;
}

const HOME_AND_ERASE = '\u001b[H\u001b[J';
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** Draws on the alternate screen until `exit`, a signal or a crash. Ink restores the terminal after each. */
export async function showFullScreen(screen: ReactNode): Promise<void> {
  speedUpSegmenter();
  holdHeapDown();
  // Ink does this only after its first frame, and a key that is echoed until then would scroll that frame.
  process.stdin.setRawMode(true);
  const app = render(screen, {
    alternateScreen: true,
    interactive: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    maxFps: 500,
  });
  const leave = (signal: (typeof SIGNALS)[number]) => {
    process.exitCode = 128 + constants.signals[signal];
    app.unmount();
  };
  let crash: unknown;
  const fail = (error: unknown) => {
    crash ??= error;
    app.unmount();
  };
  for (const signal of SIGNALS) process.on(signal, leave);
  process.on('uncaughtException', fail);
  try {
    await app.waitUntilExit();
  } finally {
    for (const signal of SIGNALS) process.off(signal, leave);
    process.off('uncaughtException', fail);
  }
  if (crash) throw crash;
}

/** Hands keys and pastes to `handle`, all but those that are the terminal's own business. */
export function useTerminal(handle: (input: Input, terminal: Terminal) => void): Terminal {
  const { exit, suspendTerminal } = useApp();
  const { columns, rows } = useWindowSize();
  // Ink draws its whole frame again after whatever is written through it.
  const { write } = useStdout();
  const terminal: Terminal = { size: { width: columns, height: rows }, exit: () => exit(), lend: suspendTerminal };
  useInput((text, key) => {
    const input = inputOf(text, key);
    const action = input.type === 'key' && actionOf(input.key);
    if (action === 'suspend') void terminal.lend(suspend);
    else if (action === 'redraw') write(HOME_AND_ERASE);
    else handle(input, terminal);
  });
  usePaste((text) => handle({ type: 'paste', text }, terminal));
  return terminal;
}

async function suspend(): Promise<void> {
  // The whole job, as the terminal would have done: a wrapper such as npx must stop too.
  process.kill(0, 'SIGTSTP');
  await sleep(50);
  // A stopped job is not told when its terminal changes size.
  process.kill(process.pid, 'SIGWINCH');
}
