// Whose words may reach a model. Adapters supply the facts, and the rules are the same on every forge.

import type { Issue } from './forge.ts';

/** Make one for each reading, since it remembers what it was told and access can be withdrawn. */
export class People {
  readonly #answers = new Map<string, Promise<boolean>>();

  constructor(
    /** `author` is the login that we write under. An app has one too, but is no `self` whose word directs an agent. */
    private readonly own: { self: string | null; author: string | null },
    private readonly bots: string[],
    private readonly hasWriteAccess: (login: string) => Promise<boolean>,
  ) {}

  /** The token's user counts, since a contributor's own word needs nobody's leave. */
  async mayDirect(login: string | null): Promise<boolean> {
    if (login === null) return false;
    if (login === this.own.self) return true;
    const answer = this.#answers.get(login) ?? this.hasWriteAccess(login);
    this.#answers.set(login, answer);
    return answer;
  }

  isUs(login: string | null): boolean {
    return login !== null && login === this.own.author;
  }

  isBot(login: string | null): boolean {
    return this.bots.some((bot) => bot.toLowerCase() === login?.toLowerCase());
  }

  async isTrusted(login: string | null): Promise<boolean> {
    return this.isBot(login) || this.mayDirect(login);
  }
}

/** `by` is null where the forge does not say, or the account is gone. */
export interface Act {
  by: string | null;
  at: string;
}

export async function distrustOfNamed(people: People, edits: Act[], namedAt?: string): Promise<Issue['distrust']> {
  if (namedAt === undefined) return null;
  // Forges count whole seconds, so an edit in the same second may have come after.
  const since = Math.floor(Date.parse(namedAt) / 1000) * 1000;
  for (const { by, at } of edits) {
    if (Date.parse(at) >= since && !(await people.isTrusted(by))) return 'edited_by_stranger';
  }
  return null;
}

/** `labellings` are the times that the label was added, oldest first. */
export async function distrustOfLabelled(people: People, edits: Act[], labellings: Act[]): Promise<Issue['distrust']> {
  const latest = labellings.at(-1);
  if (!latest || !(await people.mayDirect(latest.by))) return 'labelled_by_stranger';
  return distrustOfNamed(people, edits, latest.at);
}
