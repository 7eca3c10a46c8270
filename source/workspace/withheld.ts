// Work that holds a secret is on no branch. Its branch gets a stand-in, which is the work less the files concerned.
// No ref reaches the whole commit, so a pack in the state folder keeps it from git's pruning.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { safeName } from '../text/names.ts';
import type { Checkout } from './checkout.ts';
import type { Placement } from './workspace.ts';

const TRAILER = /^Withheld: ([0-9a-f]+) ([0-9a-f]+)$/m;

function packFolder({ home }: Checkout, branch: string): string {
  return join(home, 'withheld', safeName(branch));
}

/** Keeps the work, and returns its stand-in. */
export async function withhold(checkout: Checkout, branch: string, work: Placement, paths: string[]): Promise<string> {
  const { git, history } = checkout;
  const { base, commit } = work;
  const tree = await history.without(base, await history.treeOf(commit), ({ path }) => paths.includes(path));
  const message = [
    'Unfinished work, less the files that hold a secret',
    'harness keeps those off every branch. `harness open` shows the whole work,\nand `harness retry` takes it up again.',
    `Withheld: ${commit} ${tree}`,
  ].join('\n\n');
  const standIn = await history.commitTree(tree, [base], message);
  const folder = packFolder(checkout, branch);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Git writes a pack in the repository and then renames it, which fails across disks. So it works in the folder.
  const env = { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: objectsOf(checkout) };
  const input = `${commit}\n${standIn}\n^${base}\n`;
  await git.run(['pack-objects', '-q', '--revs', join(folder, 'work')], { input, env });
  return standIn;
}

/** Git splits a list of folders at each colon that is not in quotes. */
function objectsOf({ commonDirectory }: Checkout): string {
  return JSON.stringify(join(commonDirectory, 'objects'));
}

/** The work that a branch's tip stands for, with any edits that a person has committed on the branch. */
export async function wholeWork(checkout: Checkout, branch: string, { base, commit: tip }: Placement): Promise<string> {
  const { git, history } = checkout;
  const messages = await git.attempt(['log', '--no-show-signature', '--format=%B', `${base}..${tip}`, '--']);
  const [, whole, shown] = TRAILER.exec(messages.stdout) ?? [];
  if (!whole || !shown) return tip;

  const folder = packFolder(checkout, branch);
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name.endsWith('.pack')) await git.run(['unpack-objects', '-q'], { input: readFileSync(join(folder, name)) });
  // A copy of the project has no pack, so git may have pruned the files there.
  if (!(await git.attempt(['cat-file', '-e', whole])).ok) return tip;
  const tree = await history.treeOf(tip);
  if (tree === shown) return whole;
  const edited = new Set((await history.treeChanges(shown, tree)).map(({ path }) => path));
  const joined = await history.without(whole, tree, ({ path }) => !edited.has(path));
  return history.commitTree(joined, [base], `Work by hand on ${branch}`);
}

export function forgetWithheld(checkout: Checkout, branch: string): void {
  rmSync(packFolder(checkout, branch), { recursive: true, force: true });
}
