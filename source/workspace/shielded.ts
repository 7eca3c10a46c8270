import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { HarnessError } from '../errors.ts';
import { findMarked } from '../processes/marked.ts';
import { openFile, startProcess } from '../processes/start.ts';
import { shortHash } from '../text/names.ts';
import { clip, printable } from '../text/printable.ts';
import type { Checkout } from './checkout.ts';
import { ALWAYS, type Git, NO_HOOKS, withNamedHooksOff } from './git.ts';

const PATIENCE_MS = 10 * 60_000;

function markerOf(home: string): string {
  return `HARNESS_WRITING_${shortHash(home)}`;
}

/** Git commands to run before and after another, with no gap in which the runner's death could part them. */
export type Bracket = Record<'first' | 'onSuccess' | 'onFailure', string[]>;

/** Git acts on whatever is checked out, and the user may have switched since we looked. */
function onlyOn(branch?: string): string {
  return branch ? `[ "$(git symbolic-ref -q HEAD)" = ${quote([`refs/heads/${branch}`])} ] || exit; ` : '';
}

async function scriptOf(git: Git, bracket?: Bracket): Promise<string> {
  if (!bracket) return 'git "$@"; exit $?';
  const noHooks = await withNamedHooksOff(git, NO_HOOKS);
  const [first, onSuccess, onFailure] = [bracket.first, bracket.onSuccess, bracket.onFailure].map((args) =>
    quote(['git', ...ALWAYS, ...noHooks, ...args]),
  );
  return `${first} || exit; if git "$@"; then ${onSuccess}; else ${onFailure}; exit 1; fi`;
}

/**
 * Runs git so that it finishes even if the runner dies: killed halfway, it would leave what looks like the user's edits.
 * It has its own session and writes to a file, not to our pipe. Only the shell around it carries the marker by which
 * the next runner waits for it, since a daemon that a hook starts must not be waited for. The `unset` also puts
 * the marker in the shell's arguments, where `ps` on macOS can see it.
 */
export async function runShielded(
  { git, home }: Checkout,
  args: string[],
  { branch, bracket }: { branch?: string; bracket?: Bracket } = {},
): Promise<{ ok: boolean; output: string }> {
  const [script, command] = await Promise.all([scriptOf(git, bracket), withNamedHooksOff(git, args)]);
  const marker = markerOf(home);
  const logFile = join(home, 'checkout.log');
  const log = openSync(logFile, 'w');
  const shell = startProcess(
    '/bin/sh',
    ['-c', `unset ${marker}; ${onlyOn(branch)}${script}`, 'harness-git', ...ALWAYS, ...command],
    {
      cwd: git.cwd,
      env: { ...git.env, LANGUAGE: 'en', [marker]: '1' },
      stdio: ['ignore', openFile(log), openFile(log)],
    },
  );
  closeSync(log);
  const result = await Promise.race([shell, sleep(PATIENCE_MS, null, { ref: false })]);
  return { ok: result?.exitCode === 0, output: clip(printable(readFileSync(logFile, 'utf8')), 2000).trim() };
}

export async function waitForShielded(home: string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const [pid] = findMarked(markerOf(home));
    if (pid === undefined) return;
    if (performance.now() > deadline) {
      throw new HarnessError(
        `Git is still changing the checkout for an earlier run (process ${pid}). Resume when it ends.`,
      );
    }
    await sleep(50);
  }
}
