import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { render, useApp, useStdout } from 'ink';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { type Input, Keypress } from '../input/keypress.ts';
import { actionOf } from '../keys.ts';
import { holdHeapDown } from '../short-cuts/heap.ts';
import { openKeyboard } from './keyboard.ts';

export interface Terminal {
  exit(): void;
  /** Gives the terminal to another program, and takes it back. */
  lend(use: () => void | Promise<void>): Promise<void>;
}

const HOME_AND_ERASE = '\u001b[H\u001b[J';
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;
/** A signal reaches its listener a moment after the program that it was meant for has ended. */
const SIGNAL_MILLISECONDS = 50;

let isLent = false;
/** Handles a SIGTSTP from outside, which would otherwise stop us with the screen still ours. */
let onStopSignal: (() => void) | null = null;

/** Draws on the alternate screen until `exit`, a signal or a crash. Ink restores the terminal after each. */
export async function showFullScreen(screen: ReactNode): Promise<void> {
  holdHeapDown();
  // Ink sets raw mode only after its first frame, and a key that is echoed until then would scroll that frame.
  process.stdin.setRawMode(true);
  const keyboard = openKeyboard(process.stdin);
  const app = render(screen, {
    stdin: keyboard,
    alternateScreen: true,
    interactive: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    maxFps: 500,
  });
  const leave = (signal: (typeof SIGNALS)[number]) => {
    if (isLent && (signal === 'SIGINT' || signal === 'SIGQUIT')) return;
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
    keyboard.close();
    for (const signal of SIGNALS) process.off(signal, leave);
    process.off('uncaughtException', fail);
  }
  if (crash) throw crash;
}

export function useTerminal(): Terminal {
  const { exit, suspendTerminal } = useApp();
  return {
    exit: () => exit(),
    async lend(use) {
      isLent = true;
      if (onStopSignal) process.off('SIGTSTP', onStopSignal);
      // A read would take the other program's keys, or fail once a shell has put us in the background.
      process.stdin.pause();
      try {
        await suspendTerminal(use);
      } finally {
        process.stdin.resume();
        // We are not told when the terminal changes size while another job has it.
        process.kill(process.pid, 'SIGWINCH');
        await sleep(SIGNAL_MILLISECONDS);
        isLent = false;
        if (onStopSignal && !process.listeners('SIGTSTP').includes(onStopSignal)) process.on('SIGTSTP', onStopSignal);
      }
    },
  };
}

/** Hands keys and pastes to `onInput`, all but those that are the terminal's own business. Render it first. */
export function TerminalKeys({ onInput }: { onInput(input: Input): void }) {
  const { lend } = useTerminal();
  // Ink draws its whole frame again after whatever is written through it.
  const { write } = useStdout();
  const suspendNow = useEffectEvent(() => void lend(suspend));
  useEffect(() => {
    const listener = () => suspendNow();
    onStopSignal = listener;
    process.on('SIGTSTP', listener);
    return () => {
      onStopSignal = null;
      process.off('SIGTSTP', listener);
    };
  }, []);
  function take(input: Input): void {
    const action = input.type === 'key' && actionOf(input.key);
    if (action === 'suspend') void lend(suspend);
    else if (action === 'redraw') write(HOME_AND_ERASE);
    else onInput(input);
  }
  return <Keypress onInput={take} />;
}

async function suspend(): Promise<void> {
  // The whole job, as the terminal would have done: a wrapper such as npx must stop too.
  process.kill(0, 'SIGTSTP');
  await sleep(SIGNAL_MILLISECONDS);
}
