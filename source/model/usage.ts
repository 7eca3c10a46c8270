import type { z } from 'zod';
import type { usageSchema } from './schemas.ts';

export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input: 0, cache_write: 0, cache_read: 0, output: 0 };

export function addUsage(total: Usage, more: Usage): Usage {
  return {
    input: total.input + more.input,
    cache_write: total.cache_write + more.cache_write,
    cache_read: total.cache_read + more.cache_read,
    output: total.output + more.output,
    estimated: estimated(total) + estimated(more) || undefined,
  };
}

export function subtractUsage(total: Usage, earlier: Usage): Usage {
  return {
    input: total.input - earlier.input,
    cache_write: total.cache_write - earlier.cache_write,
    cache_read: total.cache_read - earlier.cache_read,
    output: total.output - earlier.output,
    estimated: estimated(total) - estimated(earlier) || undefined,
  };
}

/** The tokens that count toward a budget. */
export function counted(usage: Usage): number {
  return usage.input + usage.cache_write + usage.output;
}

export function estimated(usage: Usage): number {
  return usage.estimated ?? 0;
}

export interface Spend extends Usage {
  /** The part of the cost that is known. */
  usd: number;
  /** Turns that used tokens at an unknown price. */
  unpricedTurns: number;
  /** Turns whose agent replied and reported no tokens. */
  uncountedTurns: number;
}

export function noSpend(): Spend {
  return { ...NO_USAGE, usd: 0, unpricedTurns: 0, uncountedTurns: 0 };
}

export function addSpend(total: Spend, more: Spend): Spend {
  return {
    ...addUsage(total, more),
    usd: total.usd + more.usd,
    unpricedTurns: total.unpricedTurns + more.unpricedTurns,
    uncountedTurns: total.uncountedTurns + more.uncountedTurns,
  };
}

/** Null when some of the cost is unknown. */
export function costOf(spend: Spend): number | null {
  return spend.unpricedTurns + spend.uncountedTurns + estimated(spend) > 0 ? null : spend.usd;
}
