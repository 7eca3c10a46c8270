// Before any work, set-up, the gates and a commit are tried on the project as it is. See docs/trial.md.

import type { Attempt } from '../../model/attempt.ts';
import { withFlaky } from '../../model/attention.ts';
import type { CheckpointDraft } from '../../model/checkpoints.ts';
import { isRunHeld } from '../../model/checkpoints.ts';
import { landedInRun } from '../../model/features.ts';
import type { GateResult } from '../../model/gates.ts';
import { describeRedGates } from '../../model/gates.ts';
import type { State } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import type { Trial } from '../../model/trial.ts';
import { failuresOf, isAcceptable, isAmong, RED_BEFORE_WORK, toAccept, whyNotAcceptable } from '../../model/trial.ts';
import type { Action } from '../actions.ts';
import { askAtCheckpoint, job, RUN_LANE, record } from '../actions.ts';
import { obstacleCheckpoint } from '../gates/obstacles.ts';
import { hasRoundsLeft } from '../implement/decision.ts';
import type { Handlers, RunPhase, Situation } from '../stage.ts';
import { mayUse, stepIn } from '../stage.ts';
import { closeCheckpoints, grantRounds, moveTo, update } from '../state-edits.ts';
import { runTrial } from './job.ts';

/**
 * While no feature holds the first lane, the trial claims only its gate lane, so that Lucy's side can be set up
 * meanwhile.
 */
function trialJob({ attempts }: State): Action {
  const isTaken = Object.values(attempts).some(({ lane }) => lane === RUN_LANE);
  return job('trial', { lane: RUN_LANE, side: isTaken ? undefined : 'gates' }, runTrial);
}

/** The trial goes on while the user answers the planners. What it finds waits until coding begins. */
export function withTrialBeside<Phase extends RunPhase>(phase: Phase): Phase {
  return {
    ...phase,
    decide(situation: Situation) {
      const { state, run } = situation;
      const { phases, vcs } = run.options;
      // In place, the gates would write in the folder that a planner may only read.
      const isDue = run.trial.status === 'due' && phases.includes('code') && vcs !== 'off';
      const mayRun = stepIn(state, RUN_LANE) !== undefined || !(state.runner?.paused || state.undo);
      return [...phase.decide(situation), ...(isDue && mayRun ? [trialJob(state)] : [])];
    },
  };
}

/** As much of the work on features as the trial allows, or else what must happen first. */
export function afterTrial(situation: Situation, work: Action[]): Action[] {
  const { state, run, config } = situation;
  const { status, red, obstacle } = run.trial;
  if (status === 'due' || status === 'recheck') return mayUse(situation, RUN_LANE) ? [trialJob(state)] : [];
  if (obstacle) return isRunHeld(state) ? [] : [askAtCheckpoint(obstacleCheckpoint(obstacle))];

  // Whatever has landed passed the gates, so it fixed them.
  const isRed = red.length > 0 && !run.plan.adoptsGates && landedInRun(situation).length === 0;
  if (isRed && config.known_failures === 'accept' && red.some(isAcceptable))
    return [record({ type: 'failures_accepted' })];
  if (status === 'tried') {
    if (!isRed || config.known_failures === 'fix') return [record({ type: 'trial_settled' })];
    return isRunHeld(state) ? [] : [askAtCheckpoint(askAboutRed('red_baseline', RED_BEFORE_WORK, red))];
  }
  return isRed ? whileLucyFixes(situation, work) : work;
}

/** While the gates are red only one feature is at work, so that only one pays for trying to fix them. */
function whileLucyFixes(situation: Situation, work: Action[]): Action[] {
  const { state, run } = situation;
  const attempts = Object.values(state.attempts);
  const hasGivenUp = (attempt: Attempt) =>
    attempt.stage === 'blocked'
      ? (attempt.endedAt ?? 0) > run.trial.since
      : attempt.stage === 'implement' && attempt.lane !== null && !hasRoundsLeft(situation, attempt);
  if (attempts.some((attempt) => hasGivenUp(attempt) && isStillRed(attempt, run.trial))) {
    const title = 'Lucy could not fix what was red before any work';
    return isRunHeld(state) ? [] : [askAtCheckpoint(askAboutRed('still_red', title, run.trial.red))];
  }
  const isBusy = attempts.some(({ lane }) => lane !== null);
  return work.filter((action) => !(isBusy && action.type === 'record' && action.event.type === 'feature_taken'));
}

/** Work that never reached the gates has fixed nothing. */
function isStillRed({ gates }: Attempt, { red }: Trial): boolean {
  const known = red.flatMap(failuresOf);
  const failsAsBefore = (gate: GateResult) =>
    failuresOf(gate).length > 0
      ? failuresOf(gate).some((failure) => isAmong(failure, known))
      : red.some(({ name }) => name === gate.name);
  return gates.length === 0 || gates.some((gate) => !gate.passed && failsAsBefore(gate));
}

function askAboutRed(cause: 'red_baseline' | 'still_red', title: string, red: GateResult[]): CheckpointDraft {
  const reasons = red.filter(({ stoppedEarly }) => stoppedEarly).map(whyNotAcceptable);
  const detail = [describeRedGates(red), ...reasons].join('\n\n');
  return { cause, title, detail, without: red.some(isAcceptable) ? [] : ['skip'] };
}

export const trialHandlers = {
  events: {
    trial_reached() {},

    trial_ended(state, { gates, obstacle }) {
      const run = runOf(state);
      const { trial } = run;
      run.flakyGates = withFlaky(run.flakyGates, gates);
      // The same fault may be why an optional gate was red.
      if (obstacle) update(run, { leftOut: [], triedGates: [] });
      update(trial, { obstacle, red: gates.filter(({ passed }) => !passed) });
      if (trial.status === 'recheck') settle(state);
      else trial.status = 'tried';
    },

    trial_settled: settle,

    failures_accepted(state) {
      accept(state);
      closeCheckpoints(state, ({ cause }) => cause === 'red_baseline' || cause === 'still_red');
    },
  },

  answers: {
    red_baseline(state, { choice, by }) {
      if (choice === 'skip') accept(state);
      // Only a person can have changed anything since the trial.
      if (choice === 'approve' && by !== 'unattended') runOf(state).trial.status = 'recheck';
      else settle(state);
    },

    still_red(state, { choice }) {
      if (choice === 'skip') accept(state);
      else {
        runOf(state).trial.status = 'recheck';
        // Starting again brings in whatever the user has committed meanwhile.
        for (const attempt of sentBack(state)) moveTo(attempt, 'start');
      }
    },

    obstacle(state, { choice }, { title }) {
      const { trial } = runOf(state);
      if (choice === 'skip') trial.overruled.push(title);
      if (trial.obstacle) update(trial, { obstacle: null, status: choice === 'skip' ? 'recheck' : 'due' });
    },
  },
} satisfies Handlers;

function settle(state: State): void {
  update(runOf(state).trial, { status: 'done', since: state.at });
}

function accept(state: State): void {
  const { trial } = runOf(state);
  trial.accepted.push(...toAccept(trial));
  trial.red = trial.red.filter((gate) => !isAcceptable(gate));
  trial.since = state.at;
  // Work that was sent back is checked again, since it needs no further turn if only the accepted tests failed.
  for (const attempt of sentBack(state)) {
    if (state.steps.some(({ feature }) => feature === attempt.key)) continue;
    grantRounds(attempt);
    moveTo(attempt, 'check');
  }
}

function sentBack({ attempts }: State): Attempt[] {
  return Object.values(attempts).filter(
    ({ stage, lane, feedback }) => stage === 'implement' && lane !== null && feedback,
  );
}
