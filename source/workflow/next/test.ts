import { completedKeys } from '../../model/features.ts';
import { allPassed } from '../../model/gates.ts';
import { limitsOf } from '../../model/options.ts';
import { failuresToFix } from '../../model/review.ts';
import { plural } from '../../text/quantities.ts';
import { type Action, ask, journal, RUN_LANE } from '../actions.ts';
import { isHeld } from '../standing.ts';
import { nextForFeatures } from './features.ts';
import { type Situation, takeTurn } from './turn.ts';

export function nextInTest(situation: Situation): Action[] {
  const { state, run, board } = situation;
  const { step, iterations, fixes } = run.test;
  const fixing = step === 'fixing' ? nextForFeatures(situation, ({ key }) => fixes.includes(key)) : null;
  if (fixing) return fixing;
  if (isHeld(state)) return [];

  if (step === 'gates') return run.paused ? [] : [{ type: 'sprint_gates', lane: RUN_LANE }];
  if (step === 'amy')
    return takeTurn(situation, { persona: 'amy', feature: null, round: iterations.length + 1, lane: RUN_LANE });
  if (step === 'fixing') {
    const completed = completedKeys(board, state);
    // With no fix landed, Amy would be paid to try the same tree again.
    return [fixes.some((key) => completed.has(key)) ? journal({ type: 'iteration_started' }) : escalate(situation)];
  }
  if (failuresToFix(iterations.at(-1)).length === 0)
    return [journal({ type: 'run_finished', reason: run.codeOutcome ?? 'converged' })];
  return [mayFix(situation) ? { type: 'add_fixes' } : escalate(situation)];
}

export function mayFix({ run, config }: Situation): boolean {
  const { step, iterations, freeIterations } = run.test;
  return step === 'verdict' && iterations.length - freeIterations < limitsOf(run.options, config).testRounds;
}

function escalate({ run }: Situation): Action {
  const { escalate: when, unattended } = run.options;
  const canAsk = run.attended && !unattended;
  if (when === 'never' || (when === 'auto' && !canAsk))
    return journal({ type: 'run_finished', reason: 'tests_failed' });
  const { iterations, gates } = run.test;
  const failures = failuresToFix(iterations.at(-1));
  return ask({
    cause: 'iterations',
    title: `${plural(failures.length, 'failure')} left after ${plural(iterations.length, 'test iteration')}`,
    detail: failures.map(({ title }) => `- ${title}`).join('\n'),
    without: allPassed(gates) ? [] : ['approve'],
  });
}
