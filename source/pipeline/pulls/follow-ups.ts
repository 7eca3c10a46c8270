// Takes the follow-ups of open pull requests through their row of stages, one at a time, and then replies.

import { limitsOf } from '../../config/limits.ts';
import { isWorkStage, workOf } from '../../model/attempt.ts';
import { isFeatureHeld, isRunHeld } from '../../model/checkpoints.ts';
import type { FollowUp } from '../../model/pulls.ts';
import { openPulls } from '../../model/pulls.ts';
import type { Action } from '../actions.ts';
import { job, PLAN_LANE, record } from '../actions.ts';
import type { Situation, Stage, StageRow } from '../stage.ts';
import { orStartAgain } from '../start/lost-work.ts';
import { onForge } from './decision.ts';
import { followUpOf } from './events.ts';
import { assignmentOf } from './follow-up-brief.ts';
import { reportFollowUp, startFollowUp } from './follow-up-jobs.ts';

/** A follow-up starts from the branch of its pull request, as the remote has it now. */
export const fetchStage = {
  decide: (_situation, { feature: { key }, lane }) => [
    job('start', { feature: key, lane }, (context) => startFollowUp(context, key, lane)),
  ],
} satisfies Stage;

/** With no change there is nothing to judge, unless Lucy has resolved a conflict by dropping our side. */
export function ifChanged(changed: Stage, unchanged: Stage): Stage {
  return {
    decide(situation, subject) {
      const { attempt } = subject;
      const { base, commit } = workOf(attempt);
      const hasResolved = followUpOf(situation.state, attempt.key).followUp.merging !== null && attempt.round > 0;
      return (commit !== base || hasResolved ? changed : unchanged).decide(situation, subject);
    },
  };
}

export function followUp(situation: Situation, row: StageRow): Action[] {
  const { state } = situation;
  if (state.runner?.worksOn === 'run') return [];
  const due = openPulls(state).flatMap(({ followUps }) => followUps.slice(0, 1));
  const isOver = ({ key, outcome }: FollowUp) => outcome !== null || state.attempts[key]?.stage === 'blocked';
  const ready = due.filter((one) => !isOver(one) && !isFeatureHeld(state, one.key));
  return [...due.filter(isOver).flatMap((one) => report(situation, one)), ...workOnOne(situation, ready, row)];
}

function report(situation: Situation, { key, outcome }: FollowUp): Action[] {
  const reason = situation.state.attempts[key]?.blockedReason ?? '';
  if (outcome === null) return [record({ type: 'follow_up_failed', key, reason }, key)];
  const reply = job('reply', { feature: key }, (context) => reportFollowUp(context, key));
  return onForge(situation, reply, situation.state.attempts[key]?.key);
}

function workOnOne(situation: Situation, ready: FollowUp[], row: StageRow): Action[] {
  const { state } = situation;
  const attempt = ready.map(({ key }) => state.attempts[key]).find((one) => one?.lane != null);
  if (attempt?.lane != null && isWorkStage(attempt.stage)) {
    const subject = { feature: assignmentOf(situation, attempt.key), attempt, lane: attempt.lane };
    return row[attempt.stage]
      .decide(situation, subject)
      .flatMap((action) =>
        action.type === 'job' ? onForge(situation, action, attempt.key).map(orStartAgain) : action,
      );
  }
  const key = ready[0]?.key;
  if (key === undefined || state.runner?.paused || isRunHeld(state)) return [];
  return [record({ type: 'follow_up_taken', key, lane: laneFor(situation, key) }, key)];
}

/**
 * A follow-up gets a lane beyond the run's own, so that it never waits for a feature. It keeps its last lane if it can,
 * since Lucy's session is there.
 */
function laneFor({ state, run, config }: Situation, key: string): number {
  const held = Object.values(state.attempts).map(({ lane }) => lane ?? 0);
  const first = Math.max(limitsOf(run.options, config).lanes, PLAN_LANE, ...held) + 1;
  return Math.max(first, state.attempts[key]?.lastLane ?? 0);
}
