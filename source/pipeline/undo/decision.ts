import { newAttempt } from '../../model/attempt.ts';
import type { State } from '../../model/state.ts';
import type { Action } from '../shared/actions.ts';
import { job, SPARE_LANE } from '../shared/actions.ts';
import type { Handlers } from '../shared/stage.ts';
import { undoFeatures } from './job.ts';

export function undoIfAsked({ undo }: State): Action[] {
  return undo ? [job('undo', { lane: SPARE_LANE, needsTarget: true }, undoFeatures)] : [];
}

export const undoHandlers = {
  events: {
    undo_requested(state, { keys }) {
      state.undo = { keys, landingCommit: null };
      state.undoFailure = null;
    },

    undo_landing(state, { commit }) {
      if (state.undo) state.undo.landingCommit = commit;
    },

    undo_ended(state, { failure }, receipts) {
      const undone = failure === null ? (state.undo?.keys ?? []) : [];
      for (const receipt of undone.flatMap((key) => receipts.get(key) ?? [])) {
        state.attempts[receipt.key] = newAttempt(receipt, state.at);
        receipts.remove(receipt.key);
      }
      state.undo = null;
      state.undoFailure = failure;
    },
  },
} satisfies Handlers;
