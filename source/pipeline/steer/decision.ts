// What becomes of the user's comments, drops and small changes once they are journalled.

import type { Attempt } from '../../model/attempt.ts';
import { newAttempt } from '../../model/attempt.ts';
import { identityOf } from '../../model/board.ts';
import type { State } from '../../model/state.ts';
import { attemptOf, unfinishedRun } from '../../model/state.ts';
import { describeComment } from '../../model/steering.ts';
import { addUsage, counted } from '../../model/usage.ts';
import type { Action } from '../actions.ts';
import { record } from '../actions.ts';
import type { Exits, Handlers } from '../stage.ts';
import { closeCheckpoints, grantRounds, putDown, sendBack } from '../state-edits.ts';

/** Lucy's turn is left to end. Whatever would judge or land work that is about to change is stopped. */
export function deliverComments(state: State): Action[] {
  const isDue = ({ key, stage, landingCommit }: Attempt) =>
    !['queued', 'start', 'split', 'landed'].includes(stage) &&
    landingCommit === null &&
    !state.steps.some(({ actor, feature }) => actor === 'lucy' && feature === key);
  return [...new Set(state.steering.comments.map(({ key }) => key))]
    .flatMap((key) => state.attempts[key] ?? [])
    .filter(isDue)
    .map(({ key }) => record({ type: 'comments_delivered', key }, key));
}

/** Whether the user has added the feature to this run. */
export function isRequestedInRun({ steering, run }: State, key: string): boolean {
  return steering.requested[key]?.run === run?.id;
}

export function steerHandlers(to: Exits<'commented'>) {
  return {
    events: {
      comment_added(state, { key, text, place }) {
        state.steering.comments.push({ key, text, at: place });
      },

      comments_delivered(state, { key }) {
        const attempt = attemptOf(state, key);
        const comments = state.steering.comments.filter((comment) => comment.key === key);
        state.steering.comments = state.steering.comments.filter((comment) => comment.key !== key);
        attempt.comments.push(...comments.map(({ text, at }) => ({ text, at, closedInRound: null })));
        grantRounds(attempt);
        // The work that this would go back to has not dealt with them.
        attempt.beforeRetry = null;
        closeCheckpoints(
          state,
          ({ feature, cause }) => feature === key && ['feature', 'clash', 'rounds'].includes(cause),
        );
        if (attempt.stage === 'blocked') {
          putDown(state, attempt, 'queued');
          Object.assign(attempt, { published: null, blockedReason: null });
        } else if (attempt.stage !== to.commented)
          sendBack(attempt, to.commented, { from: 'comment', text: comments.map(describeComment).join('\n') });
      },

      feature_cancelled(state, event) {
        if (!event.isOnBoard) state.steering.dropped[event.key] = identityOf(event);
      },

      feature_restored(state, { key }) {
        delete state.steering.dropped[key];
      },

      feature_requested(state, event) {
        const run = unfinishedRun(state);
        state.steering.requested[event.key] = { run: run?.id ?? null, after: event.after };
        // `resume` looks for an attempt that has been queued since the last run ended.
        state.attempts[event.key] ??= { ...newAttempt(event, state.at), published: 'pending' };
        if (run?.phase !== 'code') return;
        run.codeOutcome = null;
        closeCheckpoints(state, ({ cause }) => cause === 'phase');
      },

      feature_reworded({ attempts, steering }, event) {
        const { from, key } = event;
        const [attempt, request] = [attempts[from], steering.requested[from]];
        delete attempts[from];
        delete steering.requested[from];
        if (attempt) attempts[key] = { ...attempt, ...identityOf(event) };
        if (request) steering.requested[key] = request;
        for (const comment of steering.comments) if (comment.key === from) comment.key = key;
      },

      question_spent({ run }, { usage, usd }) {
        if (!run) return;
        Object.assign(run.spend, addUsage(run.spend, usage));
        run.spend.usd += usd ?? 0;
        run.spend.unpricedTurns += Number(usd === null);
        run.tokensByPersona.lucy = (run.tokensByPersona.lucy ?? 0) + counted(usage);
      },
    },
  } satisfies Handlers;
}
