import { isOwnModel, type Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { clip } from '../text/printable.ts';
import { NO_USAGE, type Usage } from '../workflow/usage.ts';
import { loadAdapter } from './adapters.ts';
import type { AgentEvent, TurnOutcome, TurnRequest } from './agent.ts';
import type { Redactor } from './redact.ts';

const TICK_MILLISECONDS = 200;
const LONGEST_DETAIL = 4000;

type ShownEvent = Extract<AgentEvent, { type: 'text' | 'tool' | 'tool_result' | 'notice' }>;

export interface Spending {
  /** Since the last report. */
  usage: Usage;
  /** The whole turn's so far; null if unknown. */
  usd: number | null;
  context: { used: number; size: number | null } | null;
}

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
  const [adapter, price] = await Promise.all([loadAdapter(request.route.agent), pricer(request.route, watch.spend)]);
  const prose = redactor.stream();
  const say = (text: string) => text && watch.show({ type: 'text', text });
  const clock = startClock(budget);

  const hear = (event: AgentEvent) => {
    clock.heard();
    if (event.type === 'text') say(prose.push(event.text));
    else if (event.type === 'session') watch.openSession?.(event.id);
    else if (event.type === 'tool' || event.type === 'tool_result' || event.type === 'notice') {
      say(prose.flush());
      watch.show(shorten(redactor.value(event)));
    } else price(event);
  };

  try {
    const outcome = await adapter.run({ ...request, signal: AbortSignal.any([request.signal, clock.signal]) }, hear);
    say(prose.flush());
    return (outcome.kind === 'stopped' && clock.expiry()) || redactor.value(outcome);
  } finally {
    clock.stop();
  }
}

function shorten(event: ShownEvent): ShownEvent {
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
    heard() {
      silent = 0;
    },
    expiry: () => expiry,
    stop: () => clearInterval(timer),
  };
}

/** The agent's own figure wins, and the price table covers the tokens since it last gave one. */
async function pricer(route: Route, spend: Watch['spend']): Promise<(event: AgentEvent) => void> {
  const table = route.agent === 'command' && route.model === null ? null : await import('./prices.ts');
  let usd: number | null = 0;
  let context: Spending['context'] = null;
  return (event) => {
    if (event.type === 'context') context = { used: event.used, size: event.size };
    if (event.type === 'usage') {
      const price = table?.priceOf(event.model ?? route.model, event.usage) ?? null;
      usd = usd === null || price === null ? null : usd + price;
      spend({ usage: event.usage, usd, context });
    }
    // An agent prices a model that it does not know at 0.
    if (event.type === 'cost' && event.usd > 0 && isOwnModel(route)) {
      usd = event.usd;
      spend({ usage: NO_USAGE, usd, context });
    }
  };
}
