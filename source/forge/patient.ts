import { setTimeout as sleep } from 'node:timers/promises';
import { type Forge, ForgeError } from './forge.ts';

const WAITS = [500, 2000, 4000];
/** GitHub's secondary limit asks for a minute. Its hourly one is left to the caller. */
const LONGEST_LIMIT = 70_000;

/** The forge, with each call tried again through a short outage. That is safe, since each write looks first. */
export function patient(forge: Forge, signal?: AbortSignal): Forge {
  async function persist(call: () => Promise<unknown>): Promise<unknown> {
    for (const wait of WAITS) {
      try {
        return await call();
      } catch (error) {
        const failure = error instanceof ForgeError ? error.failure : null;
        const limit = failure?.kind === 'rate_limited' ? Date.parse(failure.until) - Date.now() : Infinity;
        if (failure?.kind !== 'down' && limit > LONGEST_LIMIT) throw error;
        await sleep(failure?.kind === 'down' ? wait : Math.max(limit, 0) + wait, null, { signal });
      }
    }
    return call();
  }

  return new Proxy(forge, {
    get(target, name) {
      const member = Reflect.get(target, name);
      return typeof member === 'function' ? (...args: unknown[]) => persist(() => member.apply(target, args)) : member;
    },
  });
}
