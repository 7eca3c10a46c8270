import { withFlaky } from '../../model/attention.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import type { LeftOutEdit } from '../../model/left-out.ts';
import { attemptOf } from '../../model/state.ts';
import { addWarnings } from '../../model/warnings.ts';
import { job } from '../actions.ts';
import type { Exits, Stage } from '../stage.ts';
import { moveTo, moveWork, sendBack, update } from '../state-edits.ts';
import { checkWork } from './job.ts';

/** The harness judges Lucy's work by itself: the policy, the project's commit hooks, and the gates. */
export function checkStage(to: Exits<'passed' | 'passedWithoutProof' | 'failed'>) {
  return {
    decide: (_situation, { feature: { key }, lane }) => [
      job('check', { feature: key, lane }, (context) => checkWork(context, key, lane)),
    ],

    events: {
      work_checked(state, event) {
        const { key, commit, tree, baseTree, rejection, gates, files, weakened, warnings, needsProof } = event;
        const attempt = attemptOf(state, key);
        moveWork(attempt, { commit });
        const isProofRetry = attempt.proofRetry.before !== null && attempt.feedback?.from === 'proof';
        attempt.rounds.idle = tree === (attempt.rounds.tree ?? baseTree) && !isProofRetry ? attempt.rounds.idle + 1 : 0;
        if (tree !== attempt.rounds.tree || !needsProof)
          update(attempt, { proof: null, specialCases: [], remeasured: [] });
        attempt.rounds.tree = tree;
        update(attempt, { gates, files, weakened, green: !rejection && allPassed(gates) });
        const isStillOut = ({ path, why }: LeftOutEdit) =>
          why !== 'ignored' && !files.some((file) => file.path === path);
        attempt.leftOut = [...attempt.leftOut.filter(isStillOut), ...event.ignored];
        attempt.flakyGates = withFlaky(attempt.flakyGates, gates);
        addWarnings(attempt, warnings);
        if (attempt.green) moveTo(attempt, needsProof ? to.passed : to.passedWithoutProof);
        else sendBack(attempt, to.failed, rejection ?? { from: 'gates', text: describeRedGates(gates) });
      },
    },
  } satisfies Stage;
}
