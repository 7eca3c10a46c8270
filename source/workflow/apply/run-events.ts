import { allPassed, describeRedGates } from '../../model/gates.ts';
import { PHASES, type RunOptions } from '../../model/options.ts';
import type { State } from '../../model/state.ts';
import { answerCheckpoint } from './answers.ts';
import { freshPlan, freshRecord, freshRun, freshTest } from './fresh.ts';
import {
  closeCheckpoints,
  finishRun,
  forgetConversations,
  type Handlers,
  openCheckpoint,
  recordOf,
  runOf,
} from './moves.ts';

const MESSAGES_KEPT = 10;

function leaveRun(state: State): void {
  closeCheckpoints(state, ({ feature }) => feature === null);
  forgetConversations(state, '');
  for (const record of Object.values(state.features)) record.lane = null;
}

/** New flags may leave no room for features that were at work. Those wait, with their work on their branches. */
function freeLanesOutside(state: State, { feature, parallel }: RunOptions): void {
  for (const record of Object.values(state.features)) {
    const isOutside = (feature ?? record.key) !== record.key || (record.lane ?? 0) > (parallel ?? Infinity);
    const isHalfDone = record.stage === 'split' || record.landingCommit !== null;
    if (isOutside && !isHalfDone) record.lane = null;
  }
}

export const runHandlers = {
  run_started(state, { options }) {
    leaveRun(state);
    state.run = freshRun(options, state.at);
  },

  options_changed(state, { options }) {
    runOf(state).options = options;
  },

  runner_started(state, { attended, vcs, target }) {
    const run = runOf(state);
    Object.assign(run, { active: true, paused: false, stopReason: null, attended, target });
    run.options.vcs = vcs;
    // These say that the harness itself failed, which a new start tries again anyway.
    closeCheckpoints(state, ({ cause }) => cause === 'fault');
    if (vcs !== 'off') freeLanesOutside(state, run.options);
  },

  runner_stopped(state, { reason }) {
    state.steps = [];
    if (!state.run?.active) return;
    state.run.active = false;
    state.run.stopReason ??= reason;
  },

  run_finished: (state, { reason }) => finishRun(state, reason),

  phase_started(state, { phase }) {
    runOf(state).phase = phase;
  },

  code_ended(state, { outcome }) {
    runOf(state).codeOutcome = outcome;
  },

  pause_set(state, { paused }) {
    runOf(state).paused = paused;
  },

  time_passed() {},

  message_sent(state, { text, feature, interrupt }) {
    state.messages = [...state.messages, { text, feature }].slice(-MESSAGES_KEPT);
    for (const step of state.steps) {
      if (interrupt && (feature === null || step.feature === feature)) step.interrupted = true;
    }
  },

  workflow_reset(state, { to }) {
    leaveRun(state);
    if (to !== 'test') {
      Object.assign(state, { checkpoints: [], conversations: {}, messages: [], waits: {} });
      for (const record of Object.values(state.features)) {
        if (record.stage !== 'landed') state.features[record.key] = freshRecord(record, state.at);
      }
    }
    const request = state.plan?.request;
    if (to === 'all' || to === 'plan') state.plan = null;
    if (to === 'all') state.run = null;
    if (to === 'all' || !state.run) return;
    const { options } = state.run;
    // The plan may have been an earlier run's.
    if (to === 'plan' && !options.phases.includes(to)) Object.assign(options, request, { feature: null });
    options.phases = PHASES.filter((phase) => phase === to || options.phases.includes(phase));
    Object.assign(state.run, { phase: to, finishedAt: null, stopReason: 'saved', test: freshTest() });
    if (to !== 'test')
      Object.assign(state.run, { codeOutcome: null, features: [], baseline: { status: 'due', gates: [] } });
    if (to === 'plan') state.run.plan = freshPlan(options);
  },

  checkpoint_opened: (state, { checkpoint }) => openCheckpoint(state, checkpoint),

  checkpoint_withdrawn: (state, { id }) => closeCheckpoints(state, (checkpoint) => checkpoint.id === id),

  checkpoint_answered: answerCheckpoint,

  plan_accepted(state) {
    Object.assign(runOf(state).plan, { step: 'saving', decision: 'approved' });
  },

  plan_edited(state, { plan: edited }) {
    const { plan } = runOf(state);
    Object.assign(plan, { edited, freeRounds: plan.round });
    if (plan.draft) plan.draft.plan = edited;
    if (plan.decision !== 'shelved') plan.step = 'robin';
  },

  sprint_saved(state, { sprint }) {
    const run = runOf(state);
    const { idea, references, planMode, brainstorm } = run.options;
    state.plan = { sprint, text: run.plan.draft?.plan ?? '', request: { idea, references, planMode, brainstorm } };
    const following = run.options.phases.find((phase) => phase !== 'plan');
    if (following && run.plan.decision === 'approved') run.phase = following;
    else finishRun(state, 'planned');
  },

  baseline_checked(state, { gates }) {
    const run = runOf(state);
    if (run.baseline.status === 'due' && !allPassed(gates)) {
      openCheckpoint(state, {
        cause: 'red_baseline',
        title: 'Gates are red before any work',
        detail: describeRedGates(gates),
      });
    } else {
      run.baseline.status = 'done';
    }
    run.baseline.gates = gates;
  },

  sprint_gated(state, { gates }) {
    Object.assign(runOf(state).test, { step: 'amy', gates });
  },

  fixes_added(state, { keys }) {
    Object.assign(runOf(state).test, { step: 'fixing', fixes: keys });
  },

  iteration_started(state) {
    Object.assign(runOf(state).test, { step: 'gates', fixes: [] });
  },

  undo_requested(state, { keys }) {
    state.undo = { keys, landingCommit: null };
    state.undoFailure = null;
  },

  undo_landing(state, { commit }) {
    if (state.undo) state.undo.landingCommit = commit;
  },

  undo_ended(state, { failure }) {
    for (const key of failure === null ? (state.undo?.keys ?? []) : []) {
      state.features[key] = freshRecord(recordOf(state, key), state.at);
    }
    state.undo = null;
    state.undoFailure = failure;
  },
} satisfies Partial<Handlers>;
