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
  };
}

/** The tokens that count toward a budget. */
export function counted(usage: Usage): number {
  return usage.input + usage.cache_write + usage.output;
}
