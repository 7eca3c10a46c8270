// What a run does for its pull requests, beside the work of its phase: it opens them, and takes in their end.

import { ForgeError } from '../../forge/forge.ts';
import type { Feature } from '../../model/board.ts';
import { checkpointsOf, isAsking } from '../../model/checkpoints.ts';
import { deliveryOf } from '../../model/delivery.ts';
import { landedInRun } from '../../model/features.ts';
import type { Pull } from '../../model/pulls.ts';
import { hasJustEnded, pendingPullOf, rivalOf } from '../../model/pulls.ts';
import { RemoteError } from '../../workspace/remote.ts';
import type { Action, Job } from '../actions.ts';
import { checkpointOpened, job, record } from '../actions.ts';
import type { Situation } from '../stage.ts';
import { askBeforePush, openPullRequest, proposeRun, settlePullRequest } from './pull-jobs.ts';

/**
 * A forge that is down holds up only the jobs that need it. They are not listed while the user is asked about it.
 * A failure in the job of a `followUp` may be about its pull request alone, so it holds up no other.
 */
export function onForge({ state }: Situation, action: Job, followUp: string | null = null): Job[] {
  const isHeld = checkpointsOf(state).some(
    ({ cause, feature }) => cause === 'forge' && [null, followUp].includes(feature),
  );
  if (isHeld) return [];
  const run: Job['run'] = async (context) => {
    try {
      // Opening the forge also hides its token, in a run that began without one.
      await context.openPullAccess();
      await action.run(context);
    } catch (error) {
      if (context.signal.aborted || !(error instanceof ForgeError || error instanceof RemoteError)) throw error;
      const title = 'A request to the forge failed';
      context.journal.record(checkpointOpened({ cause: 'forge', feature: followUp, title, detail: error.message }));
    }
  };
  return [{ ...action, run }];
}

/** A merge changes the board, and the commit that work starts from. */
export function settlePulls(situation: Situation): Action[] {
  const { state, run } = situation;
  const pull = state.pulls.find(hasJustEnded);
  if (!pull || (!deliveryOf(run.options).usesForge && state.runner?.worksOn === 'run')) return [];
  // Claiming the follow-up makes this wait until its cancelled job has ended.
  const needs = { feature: pull.followUps[0]?.key ?? null, needsTarget: true };
  const settle = job(`settle pull request ${pull.id}`, needs, (context) => settlePullRequest(context, pull));
  return onForge(situation, settle);
}

/** Opens what has been proposed, and proposes the run's branch once its phases are over. */
export function openProposals(situation: Situation): Action[] {
  const { state, run } = situation;
  if (!deliveryOf(run.options).usesForge || state.runner?.worksOn === 'pulls' || run.life.status === 'finished')
    return [];
  if (isAsking(state, 'push')) return [];
  const pull = state.pulls.find(({ opened }) => opened === null);
  if (pull) return open(situation, pull);
  return run.life.status === 'open' ? [] : onForge(situation, job('propose', { needsTarget: true }, proposeRun));
}

function open(situation: Situation, pull: Pull): Action[] {
  const { push, options } = situation.run;
  if (push === 'skipped') return [record({ type: 'pull_request_declined', pull: pull.id })];
  const rival = rivalOf(situation.state, pull)?.opened?.number;
  if (rival) return [record({ type: 'pull_request_declined', pull: pull.id, rival })];
  const step = push === 'approved' || options.unattended ? openPullRequest : askBeforePush;
  const opening = job('open', { feature: `pull request ${pull.id}` }, (context) => step(context, pull));
  return onForge(situation, opening);
}

/** Of these unfinished features, those that are in no pull request, and whether they all wait for one to be merged. */
export function afterProposals(situation: Situation, unfinished: Feature[]) {
  const { state, run, board } = situation;
  const waiting = new Set(board.features.filter((feature) => pendingPullOf(state, feature)).map(({ key }) => key));
  const left = unfinished.filter(({ key }) => !waiting.has(key));
  for (const key of waiting) {
    for (const feature of left) if (feature.dependencies.includes(key)) waiting.add(feature.key);
  }
  const awaitsMerges = left.length > 0 && left.every(({ key }) => waiting.has(key));
  // With `--pr`, what has landed is not kept waiting for another pull request.
  const hasOwnPull = deliveryOf(run.options).proposesBranch && landedInRun(situation).length > 0;
  return { left, awaitsMerges, mustWait: awaitsMerges && !hasOwnPull };
}
