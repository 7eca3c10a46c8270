import type { Attempt } from '../../model/attempt.ts';
import { isAsking } from '../../model/checkpoints.ts';
import type { EventOf } from '../../model/events.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import { clip } from '../../text/printable.ts';
import { job } from '../actions.ts';
import { describeProof } from '../briefs/proof-text.ts';
import type { Exits, Stage } from '../stage.ts';
import { moveTo, moveWork, openCheckpoint, sendBack, update } from '../state-edits.ts';
import { proveWork } from './job.ts';

/** The harness measures whether the tests test the change. No model has a part in it. */
export function proveStage(to: Exits<'measured' | 'failed'>) {
  return {
    decide({ state }, { feature, attempt, lane }) {
      if (attempt.proof?.noAnswer && isAsking(state, 'no_proof')) return [];
      return [job('prove', { feature: feature.key, lane }, (context) => proveWork(context, feature, lane))];
    },

    events: {
      work_proved(state, { key, gates, proof, specialCases, remeasured, mode }) {
        const attempt = attemptOf(state, key);
        update(attempt, { gates, proof, specialCases, remeasured, green: allPassed(gates) });
        if (!attempt.green) return sendBack(attempt, to.failed, { from: 'gates', text: describeRedGates(gates) });
        const isRequired = mode === 'require' && !(proof?.noAnswer && runOf(state).allowsUnmeasured);
        update(attempt.proofRetry, { isRequired, before: null });
        const outcome = outcomeOf(attempt, mode);
        if (outcome === 'review' || !proof) return moveTo(attempt, to.measured);
        if (outcome === 'ask') {
          const title = 'The proof is required, and cannot be measured';
          return openCheckpoint(state, { cause: 'no_proof', title, detail: `${attempt.id}: ${proof.reason}` });
        }
        if (outcome === 'retry') grantRetry(attempt);
        else attempt.green = false;
        sendBack(attempt, to.failed, { from: 'proof', text: describeProof(proof).join('\n') });
      },

      proof_retry_dropped(state, { key }) {
        const attempt = attemptOf(state, key);
        if (!attempt.proofRetry.before) return;
        const { commit, tree, evidence } = attempt.proofRetry.before;
        const why = clip(attempt.feedback?.text ?? '', 600);
        attempt.warnings.push({ kind: 'retry_dropped', why });
        moveWork(attempt, { commit });
        update(attempt, { ...evidence, green: true, feedback: null });
        update(attempt.rounds, { tree, idle: 0 });
        attempt.proofRetry.before = null;
        moveTo(attempt, to.measured);
      },
    },

    answers: {
      no_proof(state, { choice }) {
        if (choice !== 'skip') return;
        runOf(state).allowsUnmeasured = true;
        for (const attempt of Object.values(state.attempts).filter(({ proof }) => proof?.noAnswer)) {
          attempt.proofRetry.isRequired = false;
          if (attempt.stage === 'prove') moveTo(attempt, to.measured);
        }
      },
    },
  } satisfies Stage;
}

function outcomeOf(
  { proof, lucy, proofRetry }: Attempt,
  mode: EventOf<'work_proved'>['mode'],
): 'review' | 'ask' | 'retry' | 'refuse' {
  // If Lucy says that no test fits, that is for Peter to judge.
  if (proof?.grade !== 'unproven' || lucy?.untested_because) return 'review';
  // The proof could not be measured, and another round of Lucy's would not change that.
  if (proof.noAnswer !== null) return proofRetry.isRequired ? 'ask' : 'review';
  if (proofRetry.isRequired) return 'refuse';
  return mode === 'retry' && !proofRetry.isUsed ? 'retry' : 'review';
}

/** The round is free, and the green work is kept to go back to, so that it never makes the feature run out of rounds. */
function grantRetry(attempt: Attempt): void {
  const { work, rounds, lucy, reports, gates, files, weakened, proof, specialCases, remeasured } = attempt;
  const evidence = { lucy, reports, gates, files, weakened, proof, specialCases, remeasured };
  update(attempt.proofRetry, { isUsed: true, before: work && { commit: work.commit, tree: rounds.tree, evidence } });
  attempt.rounds.free += 1;
}
