// The board in the user's checkout, while its features are in a pull request. It is edited on disk alone, since the
// user's branch is never moved.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import type { Board, Feature } from '../../model/board.ts';
import { entriesFor } from '../../model/identity.ts';
import { ISSUES_SPRINT, type Pull } from '../../model/pulls.ts';
import type { Receipts } from '../../model/receipt.ts';
import { draftOf } from '../../model/replies.ts';
import type { Project } from '../../storage/project.ts';
import { addFeatures, setStatus } from '../../tasks/edit-board.ts';
import { readBoard } from '../../tasks/read-board.ts';
import { writeText } from '../../text/write-text.ts';
import { viewCheckout } from '../../workspace/checkout-view.ts';
import { boardAt } from '../branch-board.ts';
import { asOwnEdit, holdsOnlyOwnEdits } from '../own-edits.ts';

export const issuesFile = ({ data }: Project): string => join(data, 'issues.json');

function twinOn(board: Board, { key, fingerprint }: Feature): Feature | undefined {
  return board.features.find((other) => other.key === key && other.fingerprint === fingerprint);
}

/**
 * The features that a run added are on its branch by now. Left in the checkout as well, they would make git refuse to
 * pull the merge. Returns false if the file stays edited, because it holds more than the branch does.
 */
export function clearAdditions(project: Project, pull: Pull): boolean {
  const { root } = project;
  const file = resolve(root, pull.board);
  const view = viewCheckout(root);
  if (!pull.hasTicks || !view?.hasUncommittedEdits(file)) return true;
  const [committed, proposed] = ['HEAD', pull.commit].map((revision) => boardAt(view, revision, file, root));
  const text = view.checkedOutText(file);
  if (!committed || !proposed || text === null || !holdsOnlyOwnEdits(project, view, file)) return false;
  const isSafe = (feature: Feature) =>
    twinOn(committed, feature)?.held === feature.held || twinOn(proposed, feature)?.status === 'completed';
  if (!readBoard(file, root).features.every(isSafe)) return false;
  return asOwnEdit(project, view, file, () => writeText(file, text));
}

/** Tells the board that the pull request was merged or closed. */
export function takeInEnd(project: Project, pull: Pull, receipts: Receipts): void {
  const file = resolve(project.root, pull.board);
  if (!existsSync(file)) return;
  if (!pull.hasTicks) tickMerged(project, pull, file, receipts);
  else if (pull.opened?.state === 'closed') bringBackAdditions(project, pull, file);
}

function tickMerged({ root }: Project, { features, isTakenUp, opened }: Pull, file: string, receipts: Receipts): void {
  // An issue that was opened again has lost its receipt, and is to be built again.
  const merged = features.filter(({ key, sprint }) =>
    isTakenUp && sprint !== ISSUES_SPRINT
      ? opened?.state === 'merged'
      : receipts.get(key)?.pullRequest?.state === 'merged',
  );
  try {
    for (const { key } of entriesFor(merged, readBoard(file, root))) setStatus(file, root, key, 'completed');
  } catch (error) {
    // The next run finds the receipt, and makes the tick.
    if (!(error instanceof UsageError)) throw error;
  }
}

/** A pull request that was closed leaves its features open, and some of them were listed only on its branch. */
function bringBackAdditions(project: Project, pull: Pull, file: string): void {
  const { root } = project;
  const view = viewCheckout(root);
  const [base, proposed] = [pull.baseCommit, pull.commit].map((commit) => view && boardAt(view, commit, file, root));
  if (!base || !proposed) return;
  const local = readBoard(file, root);
  const titles = new Set([...base.features, ...local.features].map(({ title }) => title));
  const lost = entriesFor(pull.features, proposed).filter(({ title }) => !titles.has(title));
  const known = new Set([...local.features, ...lost].map(({ key }) => key));
  const drafts = lost.map(({ key, title, description, criteria, files, dependencies }) =>
    draftOf(title, {
      key,
      description,
      files_affected: files,
      acceptance_criteria: criteria,
      dependencies: dependencies.filter((needed) => known.has(needed)),
    }),
  );
  asOwnEdit(project, view, file, () => addFeatures(file, root, null, drafts));
}
