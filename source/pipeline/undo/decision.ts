import type { State } from '../../model/state.ts';
import type { Action } from '../shared/actions.ts';
import { job, SPARE_LANE } from '../shared/actions.ts';
import type { Handlers } from '../shared/stage.ts';
import { reopen } from '../shared/state-edits.ts';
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
