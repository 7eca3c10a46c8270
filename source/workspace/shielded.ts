import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError } from '../errors.ts';
import { findMarked } from '../processes/marked.ts';
import { shortHash } from '../text/names.ts';
import { clip, printable } from '../text/printable.ts';
import type { Context } from './context.ts';
import { ALWAYS } from './git.ts';

const PATIENCE_MS = 10 * 60_000;

function markerOf(home: string): string {
  return `HARNESS_WRITING_${shortHash(home)}`;
}

/**
 * Runs git so that it finishes even if the runner dies: killed halfway, it would leave what looks like the user's edits.
 * It has its own session and writes to a file, not to our pipe. Only the shell around it carries the marker by which
 * the next runner waits for it, since a daemon that a hook starts must not be waited for.
 */
export async function runShielded({ git, home }: Context, args: string[]): Promise<{ ok: boolean; output: string }> {
  const marker = markerOf(home);
  const logFile = join(home, 'checkout.log');
  const log = openSync(logFile, 'w');
  const shell = spawn('/bin/sh', ['-c', `unset ${marker}; git "$@"; exit $?`, 'harness-git', ...ALWAYS, ...args], {
    cwd: git.cwd,
    env: { ...git.env, LANGUAGE: 'en', [marker]: '1' },
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const [code] = await Promise.race([once(shell, 'exit'), sleep(PATIENCE_MS, [null], { ref: false })]);
  return { ok: code === 0, output: clip(printable(readFileSync(logFile, 'utf8')), 2000).trim() };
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
