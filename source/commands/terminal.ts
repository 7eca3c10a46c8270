import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import { hasCode, UsageError } from '../errors.ts';
import type { SetupQuestion } from '../setup/questions.ts';
import { printable } from '../text/printable.ts';

/** Data, for stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** A message, for stderr. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Whether the full screen can be drawn, which is done on stdout. */
export function hasScreen(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Whether a question can be asked, which is done on stderr. */
export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return (await lines.question(`${printable(question)} `)).trim();
  } finally {
    lines.close();
  }
}

export async function askForKey(prompt: string): Promise<string> {
  const { stdin } = process;
  stdin.setRawMode(true);
  tell(prompt);
  const [key] = await once(stdin.resume(), 'data');
  stdin.setRawMode(false).pause();
  return String(key).charAt(0);
}

/** A command asks this before it removes something. With no terminal, it goes ahead only with `-y`. */
export async function confirm(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  if (!hasTerminal()) throw new UsageError(`${question} There is no terminal to ask on: pass -y to go ahead.`);
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

export async function askSetupQuestion(question: SetupQuestion): Promise<boolean | null> {
  const { title, detail, yes, no, defaultsToYes, unasked } = question;
  if (!hasTerminal()) {
    if (unasked) tell(unasked);
    return null;
  }
  const prompt = `${title} ${detail}\n  Yes: ${yes}\n  No: ${no}\nYes or no?`;
  return defaultsToYes ? !/^n/i.test(await ask(`${prompt} [Y/n]`)) : confirm(prompt, false);
}

type Interruptible<T> = (signal: AbortSignal) => Promise<T>;

/** Runs `work` with a signal that Ctrl-C or a hang-up aborts, so that agents are stopped before the command exits. */
export function interruptibly<T>(work: Interruptible<T>): Promise<T> {
  return abortingOn(['SIGINT', 'SIGTERM', 'SIGHUP'], work);
}

/** The same for a run, which outlives its terminal: a hang-up does not stop it. */
export function interruptiblyExceptHangUp<T>(work: Interruptible<T>): Promise<T> {
  surviveHangUp();
  return abortingOn(['SIGINT', 'SIGTERM'], work);
}

async function abortingOn<T>(signals: NodeJS.Signals[], work: Interruptible<T>): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  for (const name of signals) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of signals) process.off(name, abort);
  }
}

/** From now on this process goes on when its terminal is lost. `nohup` cannot do that: Node resets ignored signals. */
function surviveHangUp(): void {
  process.on('SIGHUP', () => {});
  const terminals = [0, 1, 2].filter(isatty);
  if (terminals.includes(0)) {
    process.stdin.on('error', (error) => {
      if (!hasCode(error, 'EIO')) throw error;
    });
  }
  // As it exits, Node restores each terminal that is still open, and aborts if one is dead.
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
