import type { Board } from '../model/board.ts';
import { plannedOrder } from '../model/features.ts';
import type { State } from '../model/state.ts';
import { oneLine } from '../text/printable.ts';

const FEATURES_LISTED = 12;

/** What a run that starts to code is about to take on, and the branch that its board would like. */
export function describeOutlook(board: Board, state: State): string[] {
  const { run } = state;
  if (run?.phase !== 'code' || run.options.feature !== null) return [];
  const ids = plannedOrder(board, state, FEATURES_LISTED + 1).map(({ id }, rank) =>
    rank < FEATURES_LISTED ? oneLine(id) : '…',
  );
  const branch = oneLine(board.suggestedBranch ?? '');
  const isOffered = branch !== '' && run.options.branch === null && run.target !== null && run.target !== branch;
  return [
    ids.length > 1 && `Order: ${ids.join(', ')}`,
    isOffered && `The board names the branch ${branch}. To land there, pass it as --branch.`,
  ].filter((line) => typeof line === 'string');
}
