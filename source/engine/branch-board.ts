// With `--branch`, ticks go on that branch's board, while the user goes on editing the one in their checkout.

import { UsageError } from '../errors.ts';
import type { Board, Feature } from '../model/board.ts';
import { anywhereInSprint, pairUp } from '../model/identity.ts';
import { isFolder, joinFiles } from '../tasks/board-text.ts';
import { readBoard } from '../tasks/read-board.ts';
import type { CheckoutView } from '../workspace/checkout-view.ts';
import { viewCheckout } from '../workspace/checkout-view.ts';

function folderAt(view: CheckoutView, revision: string, folder: string): string | null {
  return joinFiles([...view.textsAt(revision, folder)].map(([name, text]) => ({ name, text }))) || null;
}

/** The board as a commit or a branch holds it; null if it has none that can be read. */
export function boardAt(view: CheckoutView, revision: string, file: string, root: string): Board | null {
  const text = isFolder(file) ? folderAt(view, revision, file) : view.textAt(revision, file);
  return text === null ? null : boardIfSound(file, root, text);
}

/** A broken board gives null here, since whatever goes on to use it says what is wrong with it. */
export function boardIfSound(file: string, root: string, text?: string): Board | null {
  try {
    return readBoard(file, root, text);
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

/** The checkout's features, with the branch's ticks and with the features that were added on the branch. */
export function combineBoards(view: CheckoutView, branch: string, local: Board, theirs: Board, root: string): Board {
  const onBranch = new Map(theirs.features.map((feature) => [feature.key, feature]));
  const twins = pairUp(local.features, theirs.features, anywhereInSprint());
  const features = local.features.map((feature): Feature => {
    const twin = twins.get(feature);
    for (const { key } of [feature, twin ?? feature]) onBranch.delete(key);
    return twin?.status === 'completed' ? { ...feature, status: 'completed' } : feature;
  });
  // What the branch has had since it began, and the checkout lacks, the user has removed.
  const fork = onBranch.size > 0 ? view.forkPoint(branch) : null;
  for (const { key } of (fork && boardAt(view, fork, local.file, root)?.features) || []) onBranch.delete(key);
  const added = [...onBranch.values()];
  const isNew = (id: string) =>
    added.some(({ sprint }) => sprint === id) && !local.sprints.some((own) => own.id === id);
  const sprints = [...local.sprints, ...theirs.sprints.filter(({ id }) => isNew(id))];
  return { ...local, sprints, features: [...features, ...added], storesBlocked: false };
}

/** The board as a run that lands on `branch` sees it, for commands that only look. */
export function boardForBranch(local: Board, root: string, branch: string): Board {
  const view = viewCheckout(root);
  if (!view || view.currentBranch() === branch) return local;
  const theirs = boardAt(view, `refs/heads/${branch}`, local.file, root);
  return theirs ? combineBoards(view, branch, local, theirs, root) : local;
}
