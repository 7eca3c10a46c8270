import type { State } from '../../model/state.ts';
import type { Action } from '../actions.ts';
import { job, SPARE_LANE } from '../actions.ts';
import type { Handlers } from '../stage.ts';
import { reopen } from '../state-edits.ts';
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
      if (failure === null) reopen(state, state.undo?.keys ?? [], receipts);
      state.undo = null;
      state.undoFailure = failure;
    },
  },
} satisfies Handlers;
