import type { Cause, Checkpoint } from '../../model/checkpoints.ts';
import type { EventOf } from '../../model/events.ts';
import { openFindings } from '../../model/review.ts';
import type { State } from '../../model/state.ts';
import {
  block,
  closeCheckpoints,
  finishRun,
  grantRounds,
  putNextQuestion,
  recordOf,
  runOf,
  sendBack,
} from './moves.ts';

type Answer = EventOf<'checkpoint_answered'>;
type Effect = (state: State, answer: Answer, checkpoint: Checkpoint) => void;

const retryOrSetAside: Effect = (state, { choice }, { feature, title, detail }) => {
  if (choice !== 'skip') return;
  const record = recordOf(state, feature);
  // A reason is always shown beside its feature's id.
  const what = title.startsWith(`${record.id} `) ? `It${title.slice(record.id.length)}` : title;
  block(state, record, [what, detail.split('\n')[0]?.replace(/:$/, '')].filter(Boolean).join(': '));
};

const EFFECTS: Record<Cause, Effect> = {
  question(state, { choice, text }, { feature, detail: question }) {
    const answer = choice === 'approve' ? text : null;
    if (feature === null) {
      const { plan } = runOf(state);
      plan.answers.push({ question, answer });
      plan.questions.shift();
      putNextQuestion(state);
      return;
    }
    const record = recordOf(state, feature);
    if (answer === null) record.assumptions.push(question);
    else {
      record.notes.push(`You asked: ${question}\nThe answer: ${answer}`);
      record.freeRounds += 1;
    }
    sendBack(record, { from: 'question', text: answer ?? '' });
  },

  plan(state, { choice, text }) {
    const { plan } = runOf(state);
    if (choice === 'revise')
      Object.assign(plan, {
        step: 'robin',
        notes: [...plan.notes, text],
        freeRounds: plan.round,
        edited: null,
        decision: null,
      });
    else Object.assign(plan, { step: 'saving', decision: choice === 'approve' ? 'approved' : 'shelved' });
  },

  feature(state, { choice, text }, { feature }) {
    const record = recordOf(state, feature);
    if (choice === 'approve') record.approval = 'approved';
    else if (choice === 'skip') block(state, record, 'Skipped before landing');
    else {
      record.notes.push(text);
      grantRounds(record);
      sendBack(record, { from: 'user', text });
    }
  },

  phase(state, { choice }) {
    const run = runOf(state);
    if (choice === 'approve') run.phase = 'test';
    else finishRun(state, run.codeOutcome ?? 'converged');
  },

  rounds(state, answer, checkpoint) {
    const record = recordOf(state, checkpoint.feature);
    if (answer.choice === 'approve') {
      for (const finding of openFindings(record)) finding.closed = { by: 'user', round: record.round };
      Object.assign(record, { stage: 'landing', approval: 'overridden' });
    } else if (answer.choice === 'revise') {
      record.notes.push(answer.text);
      grantRounds(record);
      if (/^split(?:$|:| it\b| this\b)/i.test(answer.text.trim())) record.stage = 'split';
    } else retryOrSetAside(state, answer, checkpoint);
  },

  iterations(state, { choice, text }) {
    const run = runOf(state);
    if (choice === 'revise') {
      Object.assign(run.test, {
        step: run.test.step === 'fixing' ? 'gates' : 'verdict',
        freeIterations: run.test.iterations.length,
      });
      state.messages.push({ text, feature: null });
    } else finishRun(state, choice === 'approve' ? 'exhausted_advance' : 'tests_failed');
  },

  tokens(state, { cap }) {
    runOf(state).options.budgetTokens = cap;
  },
  usd(state, { cap }) {
    runOf(state).options.budgetUsd = cap;
  },
  unpriced(state) {
    runOf(state).allowsUnpriced = true;
  },
  until(state, { cap }) {
    runOf(state).options.until = cap;
  },
  feature_tokens(state, answer, checkpoint) {
    if (answer.choice === 'approve') recordOf(state, checkpoint.feature).tokenCap = answer.cap;
    else retryOrSetAside(state, answer, checkpoint);
  },

  red_baseline(state) {
    runOf(state).baseline.status = 'recheck';
  },

  environment(state, { choice }) {
    const { test } = runOf(state);
    if (choice === 'approve') Object.assign(test, { step: 'gates', freeIterations: test.freeIterations + 1 });
  },

  turn_minutes: retryOrSetAside,
  agent: retryOrSetAside,
  clash: retryOrSetAside,
  fault: retryOrSetAside,
};

export function answerCheckpoint(state: State, answer: Answer): void {
  const checkpoint = state.checkpoints.find(({ id }) => id === answer.id);
  if (!checkpoint) throw new Error(`Event ${state.seq} of the journal answers ${answer.id}, which is not open`);
  closeCheckpoints(state, ({ id }) => id === answer.id);
  if (answer.by === 'user')
    state.lastAnswer = { id: answer.id, title: checkpoint.title, choice: answer.choice, at: state.at };
  EFFECTS[checkpoint.cause](state, answer, checkpoint);
}
