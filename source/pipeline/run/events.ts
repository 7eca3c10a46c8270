import { newAttempt } from '../../model/attempt.ts';
import { isAsking } from '../../model/checkpoints.ts';
import type { EventOf } from '../../model/events.ts';
import type { RunOptions } from '../../model/options.ts';
import { allowsFeature, PHASES } from '../../model/options.ts';
import { newPlanPhase } from '../../model/plan-phase.ts';
import { carriedInto } from '../../model/pulls.ts';
import type { State } from '../../model/state.ts';
import { newRun, runOf } from '../../model/state.ts';
import { openComments } from '../../model/steering.ts';
import { newTestPhase } from '../../model/test-phase.ts';
import { newTrial } from '../../model/trial.ts';
import type { Handlers } from '../stage.ts';
import {
  blockIfSkipped,
  closeCheckpoints,
  finishRun,
  forgetConversations,
  openCheckpoint,
  update,
} from '../state-edits.ts';
import { messageEvents } from '../turns/messages.ts';
import { bringBackIfEnded, messagesOutlastingRun, setAsideOrReplace } from './aside.ts';

function leaveRun(state: State): void {
  closeCheckpoints(state, ({ feature }) => feature === null);
  forgetConversations(state, null);
  for (const attempt of Object.values(state.attempts)) attempt.lane = null;
}

/** New flags may leave no room for features that were at work. Those wait, with their work on their branches. */
function freeLanesOutside(state: State, options: RunOptions): void {
  for (const attempt of Object.values(state.attempts)) {
    const isOutside = !allowsFeature(options, attempt.key) || (attempt.lane ?? 0) > (options.parallel ?? Infinity);
    const isHalfDone = attempt.stage === 'split' || attempt.landingCommit !== null;
    if (isOutside && !isHalfDone) attempt.lane = null;
  }
}

function reset(state: State, { to }: EventOf<'workflow_reset'>): void {
  if (to === 'all') state.aside = null;
  leaveRun(state);
  if (to !== 'test') {
    closeCheckpoints(state, () => true);
    update(state, { conversations: {}, messages: messagesOutlastingRun(state), waits: {} });
    for (const attempt of Object.values(state.attempts)) {
      if (attempt.stage === 'landed') continue;
      state.attempts[attempt.key] = { ...newAttempt(attempt, state.at), comments: openComments(attempt) };
    }
  }
  const request = state.plan?.request;
  if (to === 'all' || to === 'plan') state.plan = null;
  if (to === 'all') state.run = null;
  if (to === 'all' || !state.run) return;
  const { options } = state.run;
  // The plan may have been an earlier run's.
  if (to === 'plan' && !options.phases.includes(to)) update(options, { ...request, feature: null });
  options.phases = PHASES.filter((phase) => phase === to || options.phases.includes(phase));
  update(state.run, { phase: to, life: { status: 'open', stopReason: 'saved' }, test: newTestPhase() });
  if (to !== 'test')
    update(state.run, {
      id: state.seq,
      codeOutcome: null,
      attention: {},
      trial: newTrial(),
      triedGates: [],
      leftOut: [],
    });
  if (to === 'plan') state.run.plan = newPlanPhase(options);
}

export const runHandlers = {
  events: {
    run_started(state, { options }) {
      setAsideOrReplace(state, options);
      // A second run of the same change comes from `resume`, and takes on the follow-ups that were asked for since the
      // first.
      if (options.change !== null && options.feature === state.run?.options.feature)
        for (const request of Object.values(state.steering.requested)) request.run ??= state.seq;
      leaveRun(state);
      state.run = newRun(options, state);
      update(state, carriedInto(options, state));
    },

    options_changed(state, { options }) {
      runOf(state).options = options;
    },

    runner_started(state, { attended, vcs, target }) {
      const run = runOf(state);
      state.runner = { worksOn: 'run', attended, paused: false };
      update(run, { target, resumedAt: state.at });
      if (run.life.status !== 'finished') run.life.stopReason = null;
      run.options.vcs = vcs;
      // These checkpoints are about a failure of the harness, the machine or the forge, and a new start tries again
      // anyway.
      closeCheckpoints(state, ({ cause }) => cause === 'fault' || cause === 'obstacle' || cause === 'forge');
      // The machine may have been put right since, or the project changed under a plan that waited.
      const isUnread = run.trial.status === 'tried' && !isAsking(state, 'red_baseline');
      if (run.trial.obstacle || isUnread) update(run.trial, { status: 'due', obstacle: null });
      if (vcs !== 'off') freeLanesOutside(state, run.options);
    },

    runner_stopped(state, { reason }) {
      if (state.terms && reason === 'crashed' && state.steps.length > 0) state.terms.unwatched = true;
      state.steps = [];
      if (!state.runner) return;
      state.runner = null;
      runOf(state).life.stopReason ??= reason;
      bringBackIfEnded(state, reason);
    },

    run_finished: (state, { reason }) => finishRun(state, reason),

    phase_started(state, { phase }) {
      runOf(state).phase = phase;
    },

    pause_set(state, { paused }) {
      if (state.runner) state.runner.paused = paused;
    },

    time_passed() {},
    config_refused() {},

    lane_warned(state, { text }) {
      runOf(state).warnings.push(text);
    },

    ...messageEvents,
    workflow_reset: reset,
    checkpoint_opened: (state, { checkpoint }) => openCheckpoint(state, checkpoint),
    checkpoint_withdrawn: (state, { id }) => closeCheckpoints(state, (checkpoint) => checkpoint.id === id),
  },

  answers: { fault: blockIfSkipped },
} satisfies Handlers;
