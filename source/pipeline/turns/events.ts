import { type Contribution, nameAgent } from '../../model/contributions.ts';
import type { EventOf } from '../../model/events.ts';
import type { Conversation, State, Step } from '../../model/state.ts';
import { attemptOf, conversationName, runOf } from '../../model/state.ts';
import type { Spend } from '../../model/usage.ts';
import { addUsage, counted, estimated, noSpend } from '../../model/usage.ts';
import type { Handlers } from '../stage.ts';
import { blockIfSkipped, update } from '../state-edits.ts';
import { handleFailure } from './failures.ts';
import { spendMessages, takeMessages } from './messages.ts';
import { stepOf } from './step.ts';

const BURN_MINUTES = 30;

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

function contributionOf(state: State, { actor, feature, provider, model, isStronger }: Step): Contribution | null {
  if (feature === null || actor === 'gates') return null;
  const { contributions } = attemptOf(state, feature);
  const player = { persona: actor, provider, model, isStronger };
  const known = contributions.find(
    (other) => nameAgent(other) === nameAgent(player) && other.isStronger === isStronger,
  );
  if (known) return known;
  const added = { ...player, rounds: [], spend: noSpend() };
  contributions.push(added);
  return added;
}

function spendsOf(state: State, step: Step): Spend[] {
  const attempt = step.feature === null ? null : attemptOf(state, step.feature);
  return [runOf(state), attempt, contributionOf(state, step)].flatMap((payer) => payer?.spend ?? []);
}

function addSpend(state: State, { step: id, usage, usd, context }: EventOf<'usage_reported'>): void {
  const run = runOf(state);
  const step = stepOf(state, id);
  const tokens = counted(usage);
  const wasUnpriced = step.usd === null;
  for (const spend of spendsOf(state, step)) {
    update(spend, addUsage(spend, usage));
    spend.usd += (usd ?? 0) - (step.usd ?? 0);
    spend.unpricedTurns += Number(usd === null) - Number(wasUnpriced);
  }
  // A step's own figure is only what its agent reported.
  update(step, { tokens: step.tokens + tokens - estimated(usage), usd, context: context ?? step.context });
  if (step.actor !== 'gates') run.tokensByPersona[step.actor] = (run.tokensByPersona[step.actor] ?? 0) + tokens;

  const minute = Math.floor(state.at / 60_000);
  const latest = run.burn.at(-1);
  // A report that replaces a larger estimate lowers the spend.
  const burnt = Math.max(tokens, 0);
  if (latest?.minute === minute) latest.tokens += burnt;
  else run.burn = [...run.burn, { minute, tokens: burnt }].slice(-BURN_MINUTES);
}

/** Ends a turn that gave a reply, which the caller hands to its stage. */
export function endRepliedTurn(state: State, id: number): Step {
  const step = endStep(state, id);
  for (const spend of spendsOf(state, step)) spend.uncountedTurns += Number(step.tokens === 0);
  spendMessages(state, step);
  const rounds = contributionOf(state, step)?.rounds;
  if (!rounds?.includes(step.round)) rounds?.push(step.round);
  if (step.keepsConversation) update(conversationOf(state, step), { failures: [], complaint: null, unfinished: false });
  else delete state.conversations[conversationName(step.actor, step.feature)];
  return step;
}

export const stepHandlers = {
  events: {
    step_started(state, event) {
      const { actor, feature, round, lane, provider, model, isStronger = false } = event;
      const { writes = false, savesWork = false, keepsConversation = false, isAhead = false } = event;
      const declared = { isStronger, isAhead, writes, savesWork, keepsConversation };
      const progress = { since: state.at, tokens: 0, usd: 0, context: null, interrupted: false, result: null };
      state.steps.push({ id: state.seq, actor, feature, round, lane, provider, model, ...declared, ...progress });
      if (actor === 'gates') return;
      conversationOf(state, { actor, feature }).unfinished = true;
      takeMessages(state, state.seq, feature);
      contributionOf(state, stepOf(state, state.seq));
    },

    session_opened(state, { step: id, session }) {
      const step = stepOf(state, id);
      const { provider, lane, isStronger } = step;
      conversationOf(state, step).session = { id: session, provider: provider ?? '', lane, isStronger };
    },

    usage_reported: addSpend,

    reply_received(state, { step, result }) {
      stepOf(state, step).result = result;
    },

    turn_failed(state, event) {
      const step = endStep(state, event.step);
      handleFailure(state, step, conversationOf(state, step), event);
    },

    step_ended(state, { step }) {
      endStep(state, step);
    },
  },

  answers: {
    tokens(state, { cap }) {
      const run = runOf(state);
      run.options.budgetTokens = cap;
      // The checkpoint said that the spend is an estimate, so the new cap need not ask about that.
      run.allowsUncounted ||= estimated(run.spend) > 0;
    },
    usd(state, { cap }) {
      runOf(state).options.budgetUsd = cap;
    },
    unpriced(state) {
      runOf(state).allowsUnpriced = true;
    },
    uncounted(state) {
      runOf(state).allowsUncounted = true;
    },
    until(state, { cap }) {
      runOf(state).options.until = cap;
    },
    feature_tokens(state, answer, checkpoint) {
      if (answer.choice === 'approve') attemptOf(state, checkpoint.feature).tokenCap = answer.cap;
      else blockIfSkipped(state, answer, checkpoint);
    },
    turn_minutes: blockIfSkipped,
    agent: blockIfSkipped,
  },
} satisfies Handlers;
