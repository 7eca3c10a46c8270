// The harness runs Amy's checks itself. Those that do not hold go back to her once, and never to Lucy.

import { HarnessError } from '../../errors.ts';
import type { EventOf } from '../../model/events.ts';
import type { AmyCheck, CheckResult, KeptCheck } from '../../model/kept-checks.ts';
import {
  checksDue,
  countHeld,
  hasHeld,
  isForAmyToCorrect,
  isOnSameCriterion,
  isSameCheck,
  MOST_CHECKS,
  resultOf,
} from '../../model/kept-checks.ts';
import { runOf, type State } from '../../model/state.ts';
import type { Iteration, TestPhase } from '../../model/test-phase.ts';
import { RUN_LANE } from '../actions.ts';
import { keyNamed, takeChecks } from '../disproofs.ts';
import { type GateNeeds, runInGateLane } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import type { ReceiptBook } from '../stage.ts';
import { update } from '../state-edits.ts';
import { gatesStep, inStep } from '../turns/step.ts';
import { pullUnderTest } from './subject.ts';

export function currentIteration({ iterations }: TestPhase): Iteration {
  const iteration = iterations.at(-1);
  if (!iteration) throw new Error('Expected Amy to have replied, and she has not');
  return iteration;
}

/** Moves the phase on from Amy's reply. */
export function queueChecks(test: TestPhase, given: AmyCheck[]): void {
  const iteration = currentIteration(test);
  const due = checksDue(iteration.checks, given);
  const extra = due.splice(MOST_CHECKS).map(({ title }) => title);
  if (extra.length > 0)
    iteration.notTried.push(`Only ${MOST_CHECKS} checks are run, and not these: ${extra.join('; ')}`);
  // With no correction, the same checks would only run on the same code again.
  const isNeedless = due.length === 0 || (test.step === 'correction' && given.length === 0);
  update(test, isNeedless ? { step: 'verdict' } : { step: 'checks', due });
}

export async function runDueChecks(context: GateNeeds & Needs<'checker'>): Promise<void> {
  const { journal, signal } = context;
  const { due, turns: round } = runOf(journal.state).test;
  const workspace = await context.openWorkspace();
  const commit = pullUnderTest(journal.state)?.commit ?? (await workspace.head());
  const giveUp = (result: CheckResult) =>
    void journal.record({ type: 'checks_run', commit, results: due.map(() => result), startFailure: null });
  if (workspace.vcs === 'off' && (await workspace.lane(RUN_LANE).isTouched())) return giveUp(resultOf('unclean'));
  const lack = context.lackOfRoom();
  if (lack) throw new HarnessError(lack);

  // Amy's lane goes too, with its teardown, so that no check can reach the files or the data that she left.
  await workspace.removeLanes();
  const candidate = { feature: null, round, lane: RUN_LANE, base: commit, commit };
  const [failedSetup] = await runInGateLane(context, candidate, []);
  context.gates.built.clear();
  if (failedSetup) return giveUp(resultOf('no_setup', { output: failedSetup.output }));

  await inStep(context, gatesStep(candidate), async (step, transcript) => {
    const lane = workspace.gateLane(RUN_LANE);
    const { results, startFailure } = await context.checker.run(due, { step, lane, base: commit, transcript, signal });
    transcript.end({ ok: results.every(hasHeld), summary: `${countHeld(results)}.`, tokens: 0 });
    journal.record({ type: 'checks_run', commit, results, startFailure });
  });
}

export function takeResults(state: State, event: EventOf<'checks_run'>, receipts: ReceiptBook): void {
  const { commit, results, startFailure } = event;
  const { test } = runOf(state);
  const iteration = currentIteration(test);
  const checks = test.due.flatMap((check, at): KeptCheck[] => {
    const result = results[at];
    return result ? [{ ...check, ...result, key: keyNamed(receipts, check.feature), commit }] : [];
  });
  const isNews = (check: KeptCheck) =>
    !iteration.failures.some((failure) => failure.feature !== null && isOnSameCriterion(failure, check)) &&
    !iteration.checks.some((old) => isForAmyToCorrect(old) && isSameCheck(old, check));
  // Amy cannot make the app start, and without it her commands may fail for that reason alone.
  const mayGoBack = iteration.sentBack.length === 0 && startFailure === null;
  const sentBack = mayGoBack ? checks.filter(isForAmyToCorrect).filter(isNews) : [];
  update(iteration, { checks, startFailure, ...(mayGoBack && { sentBack }) });
  update(test, { step: sentBack.length > 0 ? 'correction' : 'verdict', due: [] });
  takeChecks(state, receipts, iteration);
}
