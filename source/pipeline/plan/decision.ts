import { limitsOf } from '../../config/limits.ts';
import { isRunHeld } from '../../model/checkpoints.ts';
import { describeFinding } from '../../model/findings.ts';
import { draftAfter } from '../../model/plan-phase.ts';
import { describeCorrections } from '../../model/proposed-checks.ts';
import { isSerious, type Reply, replySchemas } from '../../model/replies.ts';
import type { State } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { plural } from '../../text/quantities.ts';
import type { Action } from '../actions.ts';
import { askAtCheckpoint, job, PLAN_LANE, record } from '../actions.ts';
import type { RunPhase, Situation } from '../stage.ts';
import { stepIn } from '../stage.ts';
import { finishRun, openCheckpoint, update } from '../state-edits.ts';
import { takeTurn } from '../turns/decision.ts';
import type { Brief, BriefNeeds } from '../turns/job.ts';
import { jeffBrief, neoBrief, robinBrief, scoutBrief } from './brief.ts';
import { saveDraft } from './job.ts';

/** An interview that has not ended by now is going round in circles. */
const MAX_JEFF_ROUNDS = 8;

const IN_PLAN_LANE = { feature: null, lane: PLAN_LANE };

/** Jeff interviews the user, Robin drafts a sprint, Neo attacks it, and the user approves it. */
export const planPhase = {
  decide(situation) {
    const { state, run, config } = situation;
    const { step, round, freeRounds, jeffRounds } = run.plan;
    if (step === 'saving') return [];
    if (step === 'jeff')
      return takeTurn(situation, { persona: 'jeff', round: jeffRounds + 1, brief: jeffBrief, ...IN_PLAN_LANE });
    if (step === 'neo') return takeTurn(situation, { persona: 'neo', round, brief: neoBrief, ...IN_PLAN_LANE });
    if (step === 'robin' && round - freeRounds < limitsOf(run.options, config).planRounds)
      return takeTurn(situation, { persona: 'robin', round: round + 1, brief: robinBrief, ...IN_PLAN_LANE });
    return isRunHeld(state) || stepIn(state, PLAN_LANE) ? [] : [askAboutPlan(situation)];
  },

  replies: {
    scout(state, { reply: { setup, gates }, corrections }) {
      const run = runOf(state);
      run.surveyed = corrections.length === 0 || !state.runner?.attended;
      if (run.surveyed) return;
      run.corrections = { checks: { setup, gates }, isAccepted: false };
      openCheckpoint(state, {
        cause: 'corrections',
        title: 'Scout proposes other checks',
        detail: corrections.join('\n'),
      });
    },

    jeff(state, { reply: { questions, proposal, assumptions } }) {
      const { plan } = runOf(state);
      plan.jeffRounds += 1;
      if (proposal || plan.jeffRounds >= MAX_JEFF_ROUNDS) update(plan, { proposal, assumptions, step: 'robin' });
      else {
        plan.questions = questions;
        putNextQuestion(state);
      }
    },

    robin(state, { reply, faults, adoptsGates }) {
      const { plan, options } = runOf(state);
      plan.round += 1;
      plan.draft = draftAfter(plan, reply);
      update(plan, { faults, adoptsGates });
      if (faults.length > 0) return;
      if (plan.decision !== null) plan.step = 'saving';
      // Neo does not reopen what the user wrote.
      else plan.step = options.planMode === 'full' && plan.edited === null ? 'neo' : 'approval';
    },

    neo(state, { reply: { findings } }) {
      const { plan } = runOf(state);
      update(plan, { findings, reviewed: plan.draft, step: findings.some(isSerious) ? 'robin' : 'approval' });
    },
  },

  answers: {
    corrections(state, { choice }) {
      const run = runOf(state);
      if (choice === 'approve' && run.corrections) run.corrections.isAccepted = true;
      else update(run, { corrections: null, surveyed: true });
    },

    question(state, { choice, text }, { detail: question }) {
      const { plan } = runOf(state);
      plan.answers.push({ question, answer: choice === 'approve' ? text : null });
      plan.questions.shift();
      putNextQuestion(state);
    },

    plan(state, { choice, text }) {
      const { plan } = runOf(state);
      if (choice === 'revise') {
        plan.notes.push(text);
        update(plan, { step: 'robin', freeRounds: plan.round, edited: null, changes: null, decision: null });
      } else update(plan, { step: 'saving', decision: choice === 'approve' ? 'approved' : 'shelved' });
    },
  },

  events: {
    corrections_saved(state) {
      update(runOf(state), { corrections: null, surveyed: true });
    },

    plan_accepted(state) {
      update(runOf(state).plan, { step: 'saving', decision: 'approved' });
    },

    plan_edited(state, { plan: edited, changes, touchesSprint }) {
      const { plan } = runOf(state);
      update(plan, { edited, changes, freeRounds: plan.round });
      if (plan.draft) plan.draft.plan = edited;
      if (plan.decision !== 'shelved' || touchesSprint) plan.step = 'robin';
      // Robin will draw a new sprint from the edit, so the user has to approve again.
      if (plan.decision === 'approved' && changes !== null) plan.decision = null;
    },

    sprint_saved(state, { sprint }) {
      const run = runOf(state);
      const { idea, references, planMode, brainstorm } = run.options;
      const { draft, answers, proposal, assumptions } = run.plan;
      const request = { idea, references, planMode, brainstorm };
      state.plan = { sprint, text: draft?.plan ?? '', request, interview: { answers, proposal, assumptions } };
      const following = run.options.phases.find((phase) => phase !== 'plan');
      if (following && run.plan.decision === 'approved') run.phase = following;
      else finishRun(state, 'planned');
    },
  },
} satisfies RunPhase;

/** Scout's turn, which comes before any phase in a project that has just been set up. */
export function survey(situation: Situation): Action[] {
  const { corrections } = situation.run;
  if (corrections) {
    const save = job('save checks', { needsTarget: true }, async ({ settings, journal }) => {
      settings.saveCorrections(corrections.checks);
      journal.record({ type: 'corrections_saved' });
    });
    return corrections.isAccepted ? [save] : [];
  }
  const brief = ({ settings }: BriefNeeds): Brief<Reply<'scout'>> => ({
    text: scoutBrief(settings.checks),
    schema: replySchemas.scout,
    accept: (reply) => ({ persona: 'scout', reply, corrections: describeCorrections(settings.checks, reply) }),
  });
  return takeTurn(situation, { persona: 'scout', round: 1, brief, ...IN_PLAN_LANE });
}

/** This needs no runner, so that `harness approve` alone puts the sprint on the board. */
export function saveApprovedPlan({ run }: State): Action[] {
  const isDue = run?.phase === 'plan' && run.plan.step === 'saving' && run.life.status !== 'finished';
  return isDue ? [job('save sprint', { needsTarget: true }, saveDraft)] : [];
}

function putNextQuestion(state: State): void {
  const [first] = runOf(state).plan.questions;
  if (first)
    openCheckpoint(state, { cause: 'question', title: 'Jeff asks', detail: first.question, options: first.options });
}

function askAboutPlan({ run, config }: Situation): Action {
  const { draft, faults, findings, changes } = run.plan;
  const open = findings.filter(isSerious);
  if (config.checkpoints === 'none' && faults.length === 0) return record({ type: 'plan_accepted' });
  const size = plural(draft?.sprint.features.length ?? 0, 'feature');
  const detail = [
    changes !== null && 'Robin has redrawn the sprint to match your edit.',
    faults.length > 0 && `The sprint cannot go on the board:\n${faults.map((fault) => `- ${fault}`).join('\n')}`,
    open.length > 0 && `The rounds ran out with these findings open:\n${open.map(describeFinding).join('\n')}`,
  ];
  return askAtCheckpoint({
    cause: 'plan',
    title: `Approve the plan for ${draft?.sprint.name} (${size})?`,
    detail: detail.filter(Boolean).join('\n'),
    without: faults.length > 0 ? ['approve', 'skip'] : [],
  });
}
