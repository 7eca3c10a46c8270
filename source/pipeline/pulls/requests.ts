// What pull requests mean for the requests that a runner serves. Each function throws a UsageError to refuse.

import { UsageError } from '../../errors.ts';
import type { Feature } from '../../model/board.ts';
import { deliveryOf } from '../../model/delivery.ts';
import type { JournalEvent } from '../../model/events.ts';
import { statusOf } from '../../model/features.ts';
import { pendingPullOf } from '../../model/pulls.ts';
import type { RequestOf, RunRequest } from '../../model/requests.ts';
import type { Inputs } from '../stage.ts';
import { eventsFor, takingUp } from './news.ts';

/** `follow` hands what it has found to the live runner. */
export function takeNews({ news, found }: RequestOf<'follow'>, { state, config }: Inputs) {
  if (!state.runner || state.run?.options.vcs !== 'git')
    throw new UsageError('A runner that cannot work on pull requests is busy here, so they wait until it ends.');
  const started: JournalEvent = { type: 'following_started', alone: state.runner.worksOn === 'pulls' };
  return {
    events: [started, ...takingUp(found), ...eventsFor(news, state, config)],
    message: 'The live runner has taken the work. `harness tui` shows it.',
  };
}

/** A feature that is in a pull request is steered on the forge. */
export function refuseIfProposed(type: RunRequest['type'], feature: Feature, { state, receipts }: Inputs): void {
  const { id, key } = feature;
  const isPending = pendingPullOf(state, feature) !== undefined;
  if (isPending && (type === 'retry' || type === 'drop'))
    throw new UsageError(`${id} waits for its pull request. Close that first.`);
  if (isPending && type === 'comment' && statusOf(feature, state) !== 'completed')
    throw new UsageError(`${id} is in a pull request. Comment there, and \`harness follow\` deals with it.`);

  const receipt = receipts.get(key);
  if (type !== 'undo' || !receipt) return;
  if (isPending || receipt.pullRequest)
    throw new UsageError(`${id} went into a pull request. Close that, or revert it on the forge.`);
  if (state.run && deliveryOf(state.run.options).features !== 'land')
    throw new UsageError('The latest run opened pull requests, so it has no branch to revert on. Use git revert.');
}
