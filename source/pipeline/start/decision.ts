import { attemptOf } from '../../model/state.ts';
import { job } from '../shared/actions.ts';
import type { Exits, Stage } from '../shared/stage.ts';
import { grantRounds, moveTo, sendBackConflicts } from '../shared/state-edits.ts';
import { startFeature } from './job.ts';

/** A feature that has just been given a lane gets its branch. */
export function startStage(to: Exits<'ready' | 'editedByHand'>) {
  return {
    decide: (_situation, { feature: { key }, lane }) => [
      job('start', { feature: key, lane }, (context) => startFeature(context, key, lane)),
    ],

    events: {
      feature_started(state, { key, branch, base, commit, byHand, conflicts }) {
        const attempt = attemptOf(state, key);
        grantRounds(attempt);
        Object.assign(attempt, { work: { branch, base, commit }, green: false, approval: null, landingCommit: null });
        if (conflicts.length > 0) sendBackConflicts(attempt, to.ready, conflicts);
        else moveTo(attempt, byHand ? to.editedByHand : to.ready);
      },
    },
  } satisfies Stage;
}
