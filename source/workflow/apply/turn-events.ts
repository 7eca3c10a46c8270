import type { EventOf } from '../../model/events.ts';
import { type Conversation, conversationName, type Spend, type State, type Step } from '../../model/state.ts';
import { addUsage, counted } from '../../model/usage.ts';
import { handleFailure } from './failures.ts';
import { type Handlers, recordOf, runOf } from './moves.ts';
import { takeReply } from './replies.ts';

const BURN_MINUTES = 30;

function stepOf(state: State, id: number): Step {
  const step = state.steps.find((candidate) => candidate.id === id);
  if (!step) throw new Error(`Event ${state.seq} of the journal is about step ${id}, which is not under way`);
  return step;
}

function endStep(state: State, id: number): Step {
  const step = { ...stepOf(state, id) };
  state.steps = state.steps.filter((other) => other.id !== id);
  return step;
}

function conversationOf(state: State, { actor, feature }: Pick<Step, 'actor' | 'feature'>): Conversation {
  const name = conversationName(actor, feature);
  state.conversations[name] ??= { session: null, failures: [], complaint: null, unfinished: false };
  return state.conversations[name];
}

function spendsOf(state: State, { feature }: Step): Spend[] {
  return feature === null ? [runOf(state).spend] : [runOf(state).spend, recordOf(state, feature).spend];
}

function reportUsage(state: State, { step: id, usage, usd, context }: EventOf<'usage_reported'>): void {
  const run = runOf(state);
  const step = stepOf(state, id);
  const tokens = counted(usage);
  const wasUnpriced = step.usd === null;
  for (const spend of spendsOf(state, step)) {
    Object.assign(spend, addUsage(spend, usage));
    spend.usd += (usd ?? 0) - (step.usd ?? 0);
    spend.unpricedTurns += Number(usd === null) - Number(wasUnpriced);
  }
  Object.assign(step, { tokens: step.tokens + tokens, usd, context: context ?? step.context });
  if (step.actor !== 'gates') run.tokensByPersona[step.actor] = (run.tokensByPersona[step.actor] ?? 0) + tokens;

  const minute = Math.floor(state.at / 60_000);
  const latest = run.burn.at(-1);
  if (latest?.minute === minute) latest.tokens += tokens;
  else run.burn = [...run.burn, { minute, tokens }].slice(-BURN_MINUTES);
}

export const turnHandlers = {
  step_started(state, { actor, feature, round, lane, provider, model }) {
    const progress = { since: state.at, tokens: 0, usd: 0, context: null, interrupted: false };
    state.steps.push({ id: state.seq, actor, feature, round, lane, provider, model, ...progress });
    if (actor === 'gates') return;
    conversationOf(state, { actor, feature }).unfinished = true;
    if (feature === null) return;
    const { agents } = recordOf(state, feature);
    const agent = `${actor}: ${provider}${model ? ` (${model})` : ''}`;
    if (!agents.includes(agent)) agents.push(agent);
  },

  session_opened(state, { step: id, session }) {
    const step = stepOf(state, id);
    conversationOf(state, step).session = { id: session, provider: step.provider ?? '', lane: step.lane };
  },

  usage_reported: reportUsage,

  turn_replied(state, { step: id, result }) {
    const step = endStep(state, id);
    for (const spend of spendsOf(state, step)) spend.uncountedTurns += Number(step.tokens === 0);
    // Only Lucy goes on in her conversation; every other turn starts with a fresh context.
    if (step.actor === 'lucy')
      Object.assign(conversationOf(state, step), { failures: [], complaint: null, unfinished: false });
    else delete state.conversations[conversationName(step.actor, step.feature)];
    takeReply(state, step, result);
  },

  turn_failed(state, event) {
    const step = endStep(state, event.step);
    handleFailure(state, step, conversationOf(state, step), event);
  },

  step_ended(state, { step }) {
    endStep(state, step);
  },
} satisfies Partial<Handlers>;
