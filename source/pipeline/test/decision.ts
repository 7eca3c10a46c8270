import { limitsOf } from '../../config/limits.ts';
import { withFlaky } from '../../model/attention.ts';
import { isRunHeld } from '../../model/checkpoints.ts';
import { completedKeys } from '../../model/features.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import type { Reply } from '../../model/replies.ts';
import type { State } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import type { Iteration, TestFailure, TestPhase } from '../../model/test-phase.ts';
import { failuresToFix, latestIterations } from '../../model/test-phase.ts';
import { plural } from '../../text/quantities.ts';
import type { Action } from '../actions.ts';
import { askAtCheckpoint, job, RUN_LANE, record } from '../actions.ts';
import { takeFailures, takeHerWord } from '../disproofs.ts';
import { onForge } from '../pulls/decision.ts';
import type { RunPhase, Situation, WorkOnFeatures } from '../stage.ts';
import { mayUse } from '../stage.ts';
import { finishRun, openCheckpoint, update } from '../state-edits.ts';
import { isRequestedInRun } from '../steer/decision.ts';
import { takeTurn } from '../turns/decision.ts';
import { amyBrief } from './brief.ts';
import { currentIteration, queueChecks, runDueChecks, takeResults } from './checks.ts';
import { addFixes, gateSprint, reportOnPull } from './job.ts';
import { pullUnderTest } from './subject.ts';

/** Every gate must pass on the target, Amy tries the product, and what fails becomes features to fix. */
export function testPhase(workOnFeatures: WorkOnFeatures) {
  return {
    decide(situation) {
      const { state, run, board } = situation;
      const { step, turns, iterations, fixes } = run.test;
      const inRunLane = { feature: null, lane: RUN_LANE };
      const pull = pullUnderTest(state);
      if (step === 'gates' || step === 'checks') {
        const needs = { ...inRunLane, needsTarget: true, makesLanes: true };
        const due = step === 'gates' ? job('sprint gates', needs, gateSprint) : job('checks', needs, runDueChecks);
        return mayUse(situation, RUN_LANE) ? [due] : [];
      }
      if (step === 'amy' || step === 'correction')
        return takeTurn(situation, {
          persona: 'amy',
          writes: true,
          savesWork: false,
          round: turns + 1,
          commit: pull?.commit,
          brief: amyBrief,
          ...inRunLane,
        });

      // The target lacks a pull request's code, so its failures are only reported.
      if (pull)
        return isRunHeld(state)
          ? []
          : onForge(
              situation,
              job('report', {}, (context) => reportOnPull(context, pull)),
            );

      const isDue = (key: string) => (step === 'fixing' && fixes.includes(key)) || isRequestedInRun(state, key);
      const fixing = workOnFeatures(situation, ({ key }) => isDue(key));
      if (fixing) return fixing;
      if (isRunHeld(state)) return [];
      if (step === 'fixing') {
        const completed = completedKeys(board, state);
        // With no fix landed, Amy would be paid to try the same tree again.
        return [fixes.some((key) => completed.has(key)) ? record({ type: 'iteration_started' }) : escalate(situation)];
      }
      if (failuresToFix(iterations.at(-1)).length === 0)
        return [record({ type: 'run_finished', reason: run.codeOutcome ?? 'converged' })];
      return [mayAddFixes(situation) ? job('add fixes', { needsTarget: true }, addFixes) : escalate(situation)];
    },

    events: {
      sprint_gated(state, { gates }) {
        const run = runOf(state);
        run.flakyGates = withFlaky(run.flakyGates, gates);
        update(run.test, { step: 'amy', gates });
      },
      fixes_added(state, { keys, failures }) {
        for (const open of state.disproofs) open.fix = keys[failures.indexOf(open.failure)] ?? open.fix;
        update(runOf(state).test, { step: 'fixing', fixes: keys });
      },
      checks_run: takeResults,
      pull_request_tested(state) {
        const { test } = runOf(state);
        test.pulls.shift();
        const hasFailed = latestIterations(test).some((iteration) => failuresToFix(iteration).length > 0);
        if (test.pulls.length > 0) test.step = 'gates';
        else finishRun(state, hasFailed ? 'tests_failed' : 'converged');
      },
      iteration_started(state) {
        update(runOf(state).test, { step: 'gates', fixes: [] });
      },
    },

    replies: {
      amy(state, { reply, confirmed }, _step, receipts) {
        takeHerWord(state, receipts, confirmed);
        takeFailures(state, receipts, reply.failures);
        takeTestReport(state, reply);
      },
    },

    answers: {
      iterations(state, { choice, text }) {
        const { test } = runOf(state);
        if (choice === 'revise') {
          test.step = test.step === 'fixing' ? 'gates' : 'verdict';
          test.freeIterations = test.iterations.length;
          state.messages.push({ text, feature: null, about: null, once: false, run: runOf(state).id });
        } else finishRun(state, choice === 'approve' ? 'exhausted_advance' : 'tests_failed');
      },

      environment(state, { choice }) {
        const { test } = runOf(state);
        if (choice === 'approve') update(test, { step: 'gates', freeIterations: test.freeIterations + 1 });
      },
    },
  } satisfies RunPhase;
}

function takeTestReport(state: State, reply: Reply<'amy'>): void {
  const { test } = runOf(state);
  if (test.step !== 'correction') test.iterations.push(newIteration(test, reply.summary));
  const iteration = currentIteration(test);
  const failures = reply.failures.filter(({ title }) => !iteration.failures.some((known) => known.title === title));
  iteration.failures.push(...failures);
  iteration.notTried = [...new Set([...iteration.notTried, ...reply.not_tried])];
  test.observations = [...new Set([...test.observations, ...reply.observations])];
  test.turns += 1;
  queueChecks(test, reply.checks);

  const obstacles = failures.filter(({ kind }) => kind === 'environment');
  if (obstacles.length === 0) return;
  const detail = obstacles.map(({ title, detail }) => [title, detail].filter(Boolean).join(': ')).join('\n');
  openCheckpoint(state, { cause: 'environment', title: 'Amy needs something fixed in the environment', detail });
}

/** It starts with the checks of the one before, which are then run again. */
function newIteration(test: TestPhase, summary: string | null): Iteration {
  const [pull = null] = test.pulls;
  const checks = test.iterations.findLast((earlier) => earlier.pull === pull)?.checks ?? [];
  const redGates = test.gates
    .filter(({ passed }) => !passed)
    .map(
      (gate): TestFailure => ({
        kind: 'code',
        title: `Gate ${gate.name} fails`,
        detail: describeRedGates([gate]),
        feature: null,
        index: null,
      }),
    );
  return {
    pull,
    gates: test.gates,
    summary,
    failures: redGates,
    notTried: [],
    checks,
    startFailure: null,
    sentBack: [],
  };
}

export function mayAddFixes({ run, config }: Situation): boolean {
  const { step, iterations, freeIterations } = run.test;
  return step === 'verdict' && iterations.length - freeIterations < limitsOf(run.options, config).testRounds;
}

function escalate({ state, run }: Situation): Action {
  const { escalate: when, unattended } = run.options;
  const canAsk = state.runner?.attended && !unattended;
  if (when === 'never' || (when === 'auto' && !canAsk)) return record({ type: 'run_finished', reason: 'tests_failed' });
  const { iterations, gates } = run.test;
  const failures = failuresToFix(iterations.at(-1));
  return askAtCheckpoint({
    cause: 'iterations',
    title: `${plural(failures.length, 'failure')} left after ${plural(iterations.length, 'test iteration')}`,
    detail: failures.map(({ title }) => `- ${title}`).join('\n'),
    without: allPassed(gates) ? [] : ['approve'],
  });
}
