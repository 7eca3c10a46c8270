import type { Config } from '../config/schema.ts';
import { clip } from '../text/printable.ts';
import type { AgentEvent, TurnOutcome, TurnRequest } from './agent.ts';
import { loadAdapter } from './load-adapter.ts';
import { type Redactor, withoutRecognised } from './redact.ts';
import { estimateTokens } from './token-estimate.ts';
import { type Spending, trackCost } from './turn-cost.ts';

const TICK_MILLISECONDS = 200;
const LONGEST_DETAIL = 4000;

type ShownEvent = Extract<AgentEvent, { type: 'text' | 'tool' | 'tool_result' | 'notice' }>;

export interface Watch {
  budget: Config['budget'];
  redactor: Redactor;
  show(event: ShownEvent): void;
  spend(spending: Spending): void;
  openSession?(id: string): void;
}

export type WatchedOutcome =
  TurnOutcome | { kind: 'failed'; failure: 'idle' | 'timeout'; message: string; resetsAt: null };

/** One run of an agent, held to the turn and idle limits, with its tokens priced and its words redacted. */
export async function watchTurn(request: TurnRequest, watch: Watch): Promise<WatchedOutcome> {
  const { redactor, budget } = watch;
  const [adapter, cost] = await Promise.all([
    loadAdapter(request.route.agent),
    trackCost(request.route, estimateTokens(request), watch.spend),
  ]);
  const prose = redactor.stream();
  const say = (text: string) => text && watch.show({ type: 'text', text });
  const clock = startClock(budget);

  const onEvent = (event: AgentEvent) => {
    clock.noteActivity();
    if (event.type === 'text') say(prose.push(event.text));
    else if (event.type === 'session') watch.openSession?.(event.id);
    else if (event.type === 'tool' || event.type === 'tool_result' || event.type === 'notice') {
      say(prose.flush());
      watch.show(clipEvent(redactor.value(event)));
    }
    cost.onEvent(event);
  };

  try {
    const outcome = await adapter.run({ ...request, signal: AbortSignal.any([request.signal, clock.signal]) }, onEvent);
    say(prose.flush());
    cost.finish(outcome);
    const told = (outcome.kind === 'stopped' && clock.expiry()) || redactor.value(outcome);
    // The words of an agent that edits go into commit messages, the board and the reviewer's prompt.
    return request.readOnly || told.kind !== 'replied' ? told : await withoutRecognised(told);
  } finally {
    clock.stop();
  }
}

function clipEvent(event: ShownEvent): ShownEvent {
  if (event.type === 'tool') return { ...event, detail: clip(event.detail, LONGEST_DETAIL) };
  if (event.type === 'tool_result') return { ...event, output: clip(event.output, LONGEST_DETAIL) };
  return { ...event, text: clip(event.text, LONGEST_DETAIL) };
}

/** Counts ticks and not wall time, so that a laptop's sleep is neither silence nor a long turn. */
function startClock({ turn_minutes, idle_minutes }: Config['budget']) {
  const controller = new AbortController();
  let [elapsed, silent] = [0, 0];
  let expiry: WatchedOutcome | null = null;
  const expire = (failure: 'idle' | 'timeout', message: string) => {
    expiry ??= { kind: 'failed', failure, message, resetsAt: null };
    controller.abort();
  };
  const timer = setInterval(() => {
    elapsed += TICK_MILLISECONDS;
    silent += TICK_MILLISECONDS;
    if (elapsed > turn_minutes * 60_000) expire('timeout', `It passed budget.turn_minutes (${turn_minutes}).`);
    if (silent > idle_minutes * 60_000) expire('idle', `It said nothing for budget.idle_minutes (${idle_minutes}).`);
  }, TICK_MILLISECONDS);
  return {
    signal: controller.signal,
    noteActivity() {
      silent = 0;
    },
    expiry: () => expiry,
    stop: () => clearInterval(timer),
  };
}
