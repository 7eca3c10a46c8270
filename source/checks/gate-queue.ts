// Lanes share the machine's ports, so a command that fails beside another lane's is tried again with none beside it.

import type { GateResult } from '../model/gates.ts';

const PORT_IS_TAKEN =
  /\bEADDRINUSE\b|\bAddrInUse\b|address (already )?in use|port\b.{0,20}\balready (in use|used|allocated)/i;

interface Ticket {
  isAlone: boolean;
  hadCompany: boolean;
  start(): void;
}

/** Commands start in the order in which they ask. Work in the queue must never ask for another place in it. */
export class GateQueue {
  readonly #running = new Set<Ticket>();
  readonly #waiting = new Set<Ticket>();
  #isSingleFile = false;

  /** Starts at once, unless a command needs the machine to itself. `hadCompany` says whether another ran meanwhile. */
  beside<T>(signal: AbortSignal, work: () => Promise<T>): Promise<{ result: T; hadCompany: boolean }> {
    return this.#run(false, signal, work);
  }

  async alone<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return (await this.#run(true, signal, work)).result;
  }

  /**
   * Takes the failure of a command that then passed alone. If a port was taken, all commands take turns from now on,
   * since the proof would mistake such a failure for a test that noticed its break. Returns whether that is news.
   */
  noteCollision({ output }: Pick<GateResult, 'output'>): boolean {
    if (this.#isSingleFile || !PORT_IS_TAKEN.test(output)) return false;
    this.#isSingleFile = true;
    return true;
  }

  async #run<T>(isAlone: boolean, signal: AbortSignal, work: () => Promise<T>) {
    signal.throwIfAborted();
    const { promise: started, resolve: start, reject } = Promise.withResolvers<void>();
    const ticket = { isAlone, hadCompany: false, start };
    const giveUp = () => reject(signal.reason);
    signal.addEventListener('abort', giveUp);
    this.#waiting.add(ticket);
    this.#admit();
    try {
      await started;
      return { result: await work(), hadCompany: ticket.hadCompany };
    } finally {
      signal.removeEventListener('abort', giveUp);
      this.#waiting.delete(ticket);
      this.#running.delete(ticket);
      this.#admit();
    }
  }

  #admit(): void {
    for (const ticket of this.#waiting) {
      const together = [...this.#running, ticket];
      if (together.length > 1 && (this.#isSingleFile || together.some(({ isAlone }) => isAlone))) return;
      for (const each of together) each.hadCompany ||= together.length > 1;
      this.#waiting.delete(ticket);
      this.#running.add(ticket);
      ticket.start();
    }
  }
}
