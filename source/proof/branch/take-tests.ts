// Brings the test files that an agent wrote in a scratch lane into the user's checkout, and no other file.

import { chmodSync, cpSync, lstatSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { roleOfFile } from '../../checks/file-roles.ts';
import { FileError } from '../../errors.ts';
import { firstOf } from '../../text/quantities.ts';
import { readText } from '../../text/read-text.ts';
import { writeText } from '../../text/write-text.ts';
import { type Checkout, projectPath } from '../../workspace/checkout.ts';
import { ABSENT, type FileChange } from '../../workspace/history.ts';
import { staysInside } from '../../workspace/lanes/local-files.ts';
import type { ScratchLane } from '../../workspace/lanes/scratch.ts';
import type { RunPolicy } from '../../workspace/policy.ts';
import { findViolations } from '../../workspace/violations.ts';
import { contentsOf, parseCode } from '../code.ts';
import { commitOfTree } from './uncommitted.ts';

const EXECUTABLE = '100755';
const PLAIN_FILES = ['100644', EXECUTABLE];
const LEFT_OUT_NAMED = 20;

/** `turn` has the lane's commits from before and after it. `leftOut` has a sentence for each edit that stays behind. */
export async function takeTests(
  site: Pick<ScratchLane, 'lane' | 'checkout'>,
  turn: { before: string; after: string },
  policy: RunPolicy,
): Promise<{ written: string[]; leftOut: string[] }> {
  const { checkout, lane } = site;
  const written: string[] = [];
  const leftOut: string[] = [];
  for (const change of await checkout.history.changes(turn.before, turn.after)) {
    const shown = projectPath(checkout, change.path);
    const refusal =
      (await whyNotToTake(checkout, turn.before, change, policy)) ??
      (await write(checkout, change, join(lane.git.cwd, change.path)).catch(explainFileError));
    if (refusal === null) written.push(shown);
    else leftOut.push(`Her edit of ${shown} was left out: ${refusal}`);
  }
  return { written, leftOut: firstOf(leftOut, LEFT_OUT_NAMED) };
}

async function whyNotToTake(checkout: Checkout, base: string, change: FileChange, policy: RunPolicy) {
  const { history } = checkout;
  const { before, after } = change;
  if (after.mode === ABSENT) return 'it deletes the file.';
  if (!PLAIN_FILES.includes(after.mode)) return 'it is not a plain file.';
  const path = projectPath(checkout, change.path);
  // A source file does not become a test file by gaining tests.
  const contents = contentsOf(parseCode(path, await history.textOf(before.mode === ABSENT ? after : before)));
  if (roleOfFile(path, contents, { text: '', paths: [] }) !== 'test') return 'it is not a test file.';
  const alone = await commitOfTree(checkout.git, await history.withSides(base, [change], 'after'), base);
  return (await findViolations(checkout, base, alone, policy))[0] ?? null;
}

/** Writes her file into the checkout. Returns null, or else the reason why it was not written. */
async function write(
  { top, git }: Checkout,
  { path, before, after }: FileChange,
  hers: string,
): Promise<string | null> {
  const file = join(top, path);
  if (!staysInside(top, dirname(file))) return 'its folder leads out of the checkout.';
  const look = () => lstatSync(file, { throwIfNoEntry: false });
  const found = look();
  const isAsCopied = found
    ? found.isFile() && (await git.run(['hash-object', '--', path])) === before.id
    : before.mode === ABSENT;
  if (isAsCopied && writeText(file, readText(hers) ?? '', () => look()?.mtimeMs === found?.mtimeMs)) {
    if (!found && after.mode === EXECUTABLE) chmodSync(file, 0o755);
    return null;
  }
  const kept = join(mkdtempSync(join(tmpdir(), 'harness-tests-')), path);
  cpSync(hers, kept);
  return `you changed that file meanwhile. Her version is ${kept}`;
}

function explainFileError(error: unknown): string {
  if (error instanceof FileError) return `${error.problems[0]?.message}.`;
  throw error;
}
