// A pull request's body ends with a hidden tally of its rounds, so that no clone pays for one again. Whoever may edit
// the body may edit that too, so it holds only counts and ids, and none of it reaches a model.

import { z } from 'zod';
import { type Tally, tallySchema } from '../model/pull-events.ts';
import type { PullRequest } from './forge.ts';

const MARK = /\s{0,4}<!-- harness:rounds ([\w+/=]*) -->/g;
const MOST_HANDLED = 30;

/** The number keeps a body that was copied from counting for another pull request. */
const storedTally = tallySchema.extend({ number: z.number() });

export function tallyIn({ number, body }: Pick<PullRequest, 'number' | 'body'>): Tally | null {
  const stored = [...body.matchAll(MARK)].map(([, encoded = '']) => storedTally.safeParse(decoded(encoded)).data);
  const found = stored.findLast((tally) => tally?.number === number);
  return found ? { rounds: found.rounds, paid: found.paid, handled: found.handled } : null;
}

/** An id holds a check's name, which as plain text could end the comment, or close an issue. */
export function withTally({ number, body }: Pick<PullRequest, 'number' | 'body'>, tally: Tally): string {
  const stored = { number, ...tally, handled: tally.handled.slice(-MOST_HANDLED) };
  return `${body.replace(MARK, '')}\n\n<!-- harness:rounds ${Buffer.from(JSON.stringify(stored)).toString('base64')} -->`;
}

function decoded(encoded: string): unknown {
  try {
    return JSON.parse(Buffer.from(encoded, 'base64').toString());
  } catch {
    return null;
  }
}
