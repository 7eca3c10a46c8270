// Brings the board up to date with the journal, and the journal with the user's edits to the board.

import type { Attempt } from '../../model/attempt.ts';
import { isWorkStage, newAttempt, statusOfAttempt, workOf } from '../../model/attempt.ts';
import type { Feature, Identity } from '../../model/board.ts';
import { identityOf, isReworded, isSameFeature } from '../../model/identity.ts';
import { findFollowUp, pendingPullOf } from '../../model/pulls.ts';
import type { State } from '../../model/state.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import type { Action } from '../actions.ts';
import { job, record, SPARE_LANE } from '../actions.ts';
import type { Handlers, Inputs, ReceiptBook } from '../stage.ts';
import { closeCheckpoints, openCheckpoint, putDown, queueAgain, reopen, update } from '../state-edits.ts';
import { publishStatus, settleLanding } from './job.ts';

export function syncWithBoard(inputs: Inputs): Action[] {
  const { state, board, strayTicks } = inputs;
  const features = new Map(board.features.map((feature) => [feature.key, feature]));
  const doubted = [...strayTicks].flatMap((key) => (state.attempts[key]?.board.tick ? [] : (features.get(key) ?? [])));
  if (doubted.length > 0)
    return doubted.map((feature) => record({ type: 'tick_noticed', ...identityOf(feature) }, feature.key));
  return Object.values(state.attempts)
    .filter(({ key }) => !findFollowUp(state, key))
    .flatMap((attempt) => sync(inputs, attempt, features.get(attempt.key)) ?? []);
}

function sync(
  { state, board, isBoardWritable }: Inputs,
  attempt: Attempt,
  feature: Feature | undefined,
): Action | null {
  const { key, stage, landingCommit } = attempt;
  const status = statusOfAttempt(attempt);
  const isPublished = attempt.board.published === status;
  const question = state.checkpoints.find((open) => open.cause === 'stray_tick' && open.feature === key);
  if (question) {
    const takenBack = { id: question.id, choice: 'skip', text: '', cap: null, by: 'unattended' } as const;
    return feature?.status === 'completed' ? null : record({ type: 'checkpoint_answered', ...takenBack }, key);
  }
  const isBuiltElsewhere = pendingPullOf(state, attempt)?.isTakenUp;
  const isGone = !feature || !isSameFeature(attempt, feature);
  if (isWorkStage(stage) && (isGone || isBuiltElsewhere || (isPublished && isWithdrawn(feature)))) {
    // Its commit may have landed just before a crash.
    if (landingCommit) return job('settle landing', { feature: key }, (context) => settleLanding(context, key));
    return record({ type: 'feature_dropped', key }, key);
  }
  if (isGone) {
    // Nothing about the old feature may be written on the new one's entry.
    if (stage === 'landed') return record({ type: 'status_published', key, status }, key);
    return feature && (stage === 'blocked' || !isPublished) ? record({ type: 'feature_forgotten', key }, key) : null;
  }
  if (!isPublished)
    return isBoardWritable ? job('publish', { feature: key }, (context) => publishStatus(context, key)) : null;
  if (feature.status === 'completed') return null;

  const isEdited = isReworded(attempt, feature);
  const isReopened = board.storesBlocked ? feature.status !== 'blocked' : isEdited;
  if (stage === 'blocked' && isReopened) return record({ type: 'feature_retried', ...identityOf(feature) }, key);
  if (stage === 'deliver' && landingCommit === null && isEdited) return record({ type: 'review_voided', key }, key);
  return null;
}

function isWithdrawn({ held, fault, status }: Feature): boolean {
  return held || fault !== null || status === 'completed' || status === 'blocked';
}

function attemptFor(state: State, identity: Identity, receipts: ReceiptBook): Attempt {
  const known = state.attempts[identity.key];
  if (!known || (!isSameFeature(known, identity) && !isWorkStage(known.stage)))
    state.attempts[identity.key] = newAttempt(identity, state.at);
  receipts.remove(identity.key);
  return attemptOf(state, identity.key);
}

export const boardHandlers = {
  events: {
    feature_taken(state, event, receipts) {
      const run = runOf(state);
      const attempt = attemptFor(state, event, receipts);
      update(attempt, { run: run.id, lane: event.lane, endedAt: null });
      if (event.lane !== SPARE_LANE) attempt.lastLane = event.lane;
      if (attempt.stage === 'queued') {
        update(attempt, { stage: 'start', fingerprint: event.fingerprint, blockedReason: null });
        if (!attempt.work) attempt.startedAt = state.at;
      }
      if (run.phase === 'code') run.codeOutcome = null;
      closeCheckpoints(state, ({ cause }) => cause === 'phase');
    },

    feature_retried(state, event, receipts) {
      const attempt = attemptFor(state, event, receipts);
      queueAgain(state, attempt);
      attempt.fingerprint = event.fingerprint;
    },

    feature_dropped(state, { key }) {
      const attempt = attemptOf(state, key);
      putDown(state, attempt, 'queued');
      // A board that does not know of the drop may still say that it is in progress.
      attempt.board.published = key in state.steering.dropped ? null : 'pending';
    },

    feature_forgotten(state, { key }, receipts) {
      delete state.attempts[key];
      receipts.remove(key);
    },

    feature_gone: (state, { key }, receipts) => reopen(state, [key], receipts),

    target_checked(state, { head, missing, moved }, receipts) {
      runOf(state).checkedHead = head;
      for (const { key, base, commit } of moved) {
        const receipt = receipts.get(key);
        if (!receipt) continue;
        const work = workOf(receipt);
        const origin = receipt.origin ?? { base: work.base, commit: work.commit };
        receipts.put({ ...receipt, origin, work: { ...work, base, commit } });
      }
      reopen(state, missing, receipts);
    },

    tick_believed(state, { key }, receipts) {
      // This puts it on the run's list even if an earlier run landed it.
      runOf(state).attention[key] ??= [];
      const receipt = receipts.get(key);
      if (receipt) receipts.put({ ...receipt, isBelieved: true });
    },

    tick_noticed(state, event, receipts) {
      const attempt = attemptFor(state, event, receipts);
      attempt.board.tick = 'doubted';
      openCheckpoint(state, {
        cause: 'stray_tick',
        feature: event.key,
        title: `${event.id} was ticked on the board, but has not landed`,
        detail: 'The tick appeared while an agent or a gate was running, and either can write in your checkout.',
      });
    },

    status_published(state, { key, status }) {
      if (status === 'completed') delete state.attempts[key];
      else attemptOf(state, key).board = { published: status, tick: null };
    },
  },

  answers: {
    stray_tick(state, { choice }, { feature }) {
      const attempt = attemptOf(state, feature);
      if (choice === 'skip') attempt.board.published = null;
      else {
        putDown(state, attempt, 'queued');
        attempt.board = { published: 'pending', tick: 'accepted' };
      }
    },
  },
} satisfies Handlers;
