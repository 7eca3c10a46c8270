import type { Route } from '../config/route.ts';
import { UsageError } from '../errors.ts';
import { addUsage, counted, estimated, NO_USAGE, type Usage } from '../model/usage.ts';
import { formatTokens, formatUsd } from '../text/quantities.ts';
import type { Spending } from './turn-cost.ts';

export interface Caps {
  tokens?: number;
  usd?: number;
}

export interface SpendTotal {
  usage: Usage;
  usd: number | null;
}

/** What turns outside a run have spent, where no journal keeps count. */
export interface SpendCap {
  /** Aborts at a cap, with that cap in words as its reason. */
  signal: AbortSignal;
  total(): SpendTotal;
  /** Stops the turn at a cap that the caller keeps count of. */
  stop(cap: string): void;
  /** Gives the listener for one more turn's spending. */
  trackTurn(): (spending: Spending) => void;
}

export async function startSpendCap(route: Route, caps: Caps): Promise<SpendCap> {
  const problem = caps.usd === undefined ? null : (await import('./prices.ts')).priceProblem(route);
  if (problem) throw new UsageError(problem);
  const controller = new AbortController();
  let usage = NO_USAGE;
  let usd: number | null = 0;
  return {
    signal: controller.signal,
    // An agent that reported nothing was not free.
    total: () => ({ usage, usd: usage === NO_USAGE || estimated(usage) > 0 ? null : usd }),
    stop: (cap) => controller.abort(cap),
    trackTurn() {
      const earlier = usd;
      return (spending) => {
        usage = addUsage(usage, spending.usage);
        usd = earlier === null || spending.usd === null ? null : earlier + spending.usd;
        if (caps.tokens && counted(usage) >= caps.tokens) controller.abort(`${formatTokens(caps.tokens)} tokens`);
        if (caps.usd && usd !== null && usd >= caps.usd) controller.abort(formatUsd(caps.usd));
      };
    },
  };
}
