import { addUsage, NO_USAGE, type Usage } from '../../model/usage.ts';
import type { Emit } from '../agent.ts';

/** How far `total` is ahead of `known`, count by count. */
export function usageBeyond(total: Usage, known: Usage): Usage {
  return {
    input: Math.max(0, total.input - known.input),
    cache_write: Math.max(0, total.cache_write - known.cache_write),
    cache_read: Math.max(0, total.cache_read - known.cache_read),
    output: Math.max(0, total.output - known.output),
  };
}

export function contextUsed({ input, cache_write, cache_read, output }: Usage): number {
  return input + cache_write + cache_read + output;
}

/** Turns an agent's counts, per request or running, into `usage` events that count no token twice. */
export class Meter {
  private total = NO_USAGE;

  constructor(
    private readonly emit: Emit,
    public model: string | null,
  ) {}

  add(usage: Usage): void {
    if (contextUsed(usage) === 0) return;
    this.total = addUsage(this.total, usage);
    this.emit({ type: 'usage', usage, model: this.model });
  }

  reach(total: Usage): void {
    this.add(usageBeyond(total, this.total));
  }
}

/** For agents whose input count includes the cache. */
export function separateCache(usage: Usage): Usage {
  return { ...usage, input: Math.max(0, usage.input - usage.cache_write - usage.cache_read) };
}
