import { newAttempt } from '../../model/attempt.ts';
import { attemptOf } from '../../model/state.ts';
import type { Warning } from '../../model/warnings.ts';
import { job } from '../actions.ts';
import type { Exits, Stage } from '../stage.ts';
import { forgetConversations, grantRounds, moveTo, moveWork, sendBackConflicts, update } from '../state-edits.ts';
import { startFeature } from './job.ts';

/** A feature that has just been given a lane gets its branch. */
export function startStage(to: Exits<'ready' | 'editedByHand'>) {
  return {
    decide: (_situation, { feature: { key }, lane }) => [
      job('start', { feature: key, lane, side: 'work' }, (context) => startFeature(context, key, lane)),
    ],

    events: {
      feature_started(state, { key, branch, base, commit, byHand, conflicts }) {
        const attempt = attemptOf(state, key);
        grantRounds(attempt);
        moveWork(attempt, { branch, base, commit });
        update(attempt, { green: false, approval: null, landingCommit: null, proof: null });
        attempt.proofRetry.before = null;
        if (conflicts.length > 0) sendBackConflicts(attempt, to.ready, conflicts);
        else moveTo(attempt, byHand ? to.editedByHand : to.ready);
      },

      work_lost(state, { key, branch }) {
        const lost = attemptOf(state, key);
        // What was spent, and what the user said, still hold.
        const { lane, lastLane, round, notes, board, tokenCap, spend, contributions, startedAt } = lost;
        const { comments, amendments, spentMessages } = lost;
        const kept = { lane, lastLane, round, notes, board, tokenCap, spend, contributions, startedAt };
        const warnings: Warning[] = [...lost.warnings, { kind: 'work_lost', branch }];
        state.attempts[key] = { ...newAttempt(lost, state.at), ...kept, warnings, comments, amendments, spentMessages };
        moveTo(attemptOf(state, key), 'start');
        forgetConversations(state, key);
      },
    },
  } satisfies Stage;
}
