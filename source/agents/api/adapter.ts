import type { Adapter } from '../agent.ts';

/** The built-in, read-only agent. The AI SDK is large, so it loads with the first turn. */
export const apiAdapter: Adapter = {
  async run(request, emit) {
    const { converse } = await import('./converse.ts');
    return converse(request, emit);
  },
};
