// Brings the board up to date with the journal, and the journal with the user's edits to the board.

import type { Attempt } from '../../model/attempt.ts';
import { isWorkStage, newAttempt, statusOfAttempt } from '../../model/attempt.ts';
import type { Board, Feature, Identity } from '../../model/board.ts';
import { identityOf } from '../../model/board.ts';
import type { State } from '../../model/state.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import type { Action } from '../shared/actions.ts';
import { job, record, SPARE_LANE } from '../shared/actions.ts';
import type { Handlers, Inputs, ReceiptBook } from '../shared/stage.ts';
import { closeCheckpoints, putDown } from '../shared/state-edits.ts';
import { publishStatus, settleLanding, settleReceipt } from './job.ts';

export function syncWithBoard({ state, receipts, board }: Inputs): Action[] {
  const features = new Map(board.features.map((feature) => [feature.key, feature]));
  const unticked = board.features.filter(
    ({ key, status }) => status !== 'completed' && !state.attempts[key] && receipts.get(key),
  );
  return [
    ...Object.values(state.attempts).flatMap((attempt) => sync(attempt, features.get(attempt.key), board) ?? []),
    ...unticked.map(({ key }) => job('settle receipt', { feature: key }, (context) => settleReceipt(context, key))),
  ];
}

function sync(attempt: Attempt, feature: Feature | undefined, board: Board): Action | null {
  const { key, stage, landingCommit } = attempt;
  const status = statusOfAttempt(attempt);
  const isPublished = attempt.published === status;
  if (isWorkStage(stage) && (!feature || (isPublished && isWithdrawn(feature)))) {
    // Its commit may have landed just before a crash.
    if (landingCommit) return job('settle landing', { feature: key }, (context) => settleLanding(context, key));
    return record({ type: 'feature_dropped', key }, key);
  }
  if (!feature) return stage === 'landed' ? record({ type: 'status_published', key, status }, key) : null;
  if (!isPublished) return job('publish', { feature: key }, (context) => publishStatus(context, key));
  if (feature.status === 'completed') return null;

  const isReworded = attempt.fingerprint !== feature.fingerprint;
  const isReopened = board.storesBlocked ? feature.status !== 'blocked' : isReworded;
  if (stage === 'blocked' && isReopened) return record({ type: 'feature_retried', ...identityOf(feature) }, key);
  if (stage === 'deliver' && landingCommit === null && isReworded) return record({ type: 'review_voided', key }, key);
  return null;
}

function isWithdrawn({ held, fault, status }: Feature): boolean {
  return held || fault !== null || status === 'completed' || status === 'blocked';
}

/** An id that comes back under another title is another feature. */
function attemptFor(state: State, identity: Identity, receipts: ReceiptBook): Attempt {
  const known = state.attempts[identity.key];
  const isAnother = !known || (known.title !== identity.title && ['queued', 'blocked'].includes(known.stage));
  if (isAnother) state.attempts[identity.key] = newAttempt(identity, state.at);
  receipts.remove(identity.key);
  return attemptOf(state, identity.key);
}

export const boardHandlers = {
  events: {
    feature_taken(state, event, receipts) {
      const run = runOf(state);
      const attempt = attemptFor(state, event, receipts);
      Object.assign(attempt, { run: run.id, lane: event.lane, endedAt: null });
      if (event.lane !== SPARE_LANE) attempt.lastLane = event.lane;
      if (attempt.stage === 'queued') {
        Object.assign(attempt, { stage: 'start', fingerprint: event.fingerprint, blockedReason: null });
        if (!attempt.work) attempt.startedAt = state.at;
      }
      if (run.phase === 'code') run.codeOutcome = null;
      closeCheckpoints(state, ({ cause }) => cause === 'phase');
    },

    feature_retried(state, event, receipts) {
      const attempt = attemptFor(state, event, receipts);
      putDown(state, attempt, 'queued');
      Object.assign(attempt, { published: null, blockedReason: null, fingerprint: event.fingerprint });
    },

    feature_dropped(state, { key }) {
      const attempt = attemptOf(state, key);
      putDown(state, attempt, 'queued');
      Object.assign(attempt, { published: 'pending', landingCommit: null });
    },

    feature_forgotten(state, { key }, receipts) {
      delete state.attempts[key];
      receipts.remove(key);
    },

    status_published(state, { key, status }) {
      if (status === 'completed') delete state.attempts[key];
      else attemptOf(state, key).published = status;
    },
  },
} satisfies Handlers;
