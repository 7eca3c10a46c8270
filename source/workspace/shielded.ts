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

/** Git commands to run before and after another, with no gap in which the runner's death could part them. Any may be empty. */
export type Bracket = Record<'first' | 'onSuccess' | 'onFailure', string[]>;

interface ShieldedOptions {
  /** The command does not start unless this branch is checked out. */
  branch?: string;
  bracket?: Bracket | undefined;
  /** The command is a fast-forward between these commits. */
  merge?: { from: string; to: string };
}

async function scriptOf(git: Git, { branch, bracket, merge }: ShieldedOptions): Promise<string> {
  const noHooks = await withNamedHooksOff(git, NO_HOOKS);
  const line = (args: string[] = []) => (args.length > 0 ? quote(['git', ...ALWAYS, ...noHooks, ...args]) : ':');
  const isOnBranch = branch ? `[ "$(git symbolic-ref -q HEAD)" = ${quote([`refs/heads/${branch}`])} ]` : ':';
  const onFailure = line(bracket?.onFailure);
  // Git changes the files before the branch, so they are taken back if the user has moved HEAD. Their edits stay.
  // That is refused while the bracket's entries are still staged, and is then tried again without them.
  const takeBack = merge && line(['read-tree', '-m', '-u', merge.to, 'HEAD']);
  const undo = merge
    ? `if ${isOnBranch} && [ "$(git rev-parse HEAD)" = ${merge.from} ]; then ${onFailure}
       else ${takeBack} 2>/dev/null || { ${onFailure}; ${takeBack}; }; fi`
    : onFailure;
  return `${isOnBranch} && ${line(bracket?.first)} || exit
    if git "$@"; then ${line(bracket?.onSuccess)}; exit $?; fi
    ${undo}; exit 1`;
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
  options: ShieldedOptions = {},
): Promise<{ ok: boolean; output: string }> {
  const [script, command] = await Promise.all([scriptOf(git, options), withNamedHooksOff(git, args)]);
  const marker = markerOf(home);
  const logFile = join(home, 'checkout.log');
  const log = openSync(logFile, 'w');
  const shell = startProcess('/bin/sh', ['-c', `unset ${marker}; ${script}`, 'harness-git', ...ALWAYS, ...command], {
    cwd: git.cwd,
    env: { ...git.env, LANGUAGE: 'en', [marker]: '1' },
    stdio: ['ignore', openFile(log), openFile(log)],
  });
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
