// Resolves a pull request's conflict by merging its base in, since a rebase would overwrite what was pushed.

import { posix } from 'node:path';
import { commitBoardEdit } from './board-edits.ts';
import type { Checkout } from './checkout.ts';
import type { Lane, Merge, MergeRequest } from './workspace.ts';

/**
 * The merge as work on a base of its own. That base holds all that merged cleanly, and their side of each conflict.
 * So the work is the resolution alone, and the policy does not hold anyone else's commits against Lucy.
 */
export async function startMerge(checkout: Checkout, lane: Lane, request: MergeRequest): Promise<Merge | null> {
  const { git, history, prefix } = checkout;
  const { ours, theirs, message, boardEdit } = request;
  if (await history.contains(ours, theirs)) return null;
  const merged = await lane.rebase(ours, await git.run(['merge-base', ours, theirs]), theirs);
  if (merged.kind !== 'conflict') return null;

  const isShared = (path: string) => checkout.isShared(posix.join(prefix, path));
  const conflicted = new Set(merged.paths.map((path) => posix.join(prefix, path)));
  const marked = await history.treeOf(merged.commit);
  const clean = await history.without(theirs, marked, ({ path }) => conflicted.has(path));
  const joined = await history.commitTree(clean, [ours, theirs], message);
  const base = boardEdit ? await commitBoardEdit(checkout, joined, boardEdit, message) : joined;
  const tree = await history.without(base, marked, ({ path }) => checkout.isShared(path));
  return {
    base,
    commit: await history.commitOn(base, tree, message, 'draft'),
    conflicts: merged.paths.filter((path) => !isShared(path)),
    sharedConflicts: merged.paths.filter(isShared),
  };
}
