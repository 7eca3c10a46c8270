import { APICallError, RetryError } from 'ai';
import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { clip } from '../../text/printable.ts';
import type { AgentFailureKind, TurnOutcome } from '../agent.ts';

const BY_STATUS: Record<number, AgentFailureKind> = {
  401: 'login',
  402: 'credit',
  403: 'login',
  404: 'missing',
  408: 'overload',
  413: 'context',
  429: 'limit',
};

// Vendors send these two under 400 or 429, so only the body tells them apart.
const OUT_OF_CREDIT = /insufficient_quota|credit balance/i;
const TOO_LONG = /prompt is too long|context[_ ](length|window|size)/i;

/** An error in the middle of a stream is a plain object, with no status. */
const streamedError = z.object({ message: z.string() });
/** `terminated` is how fetch reports a connection that broke off. */
const PASSING = /overloaded|^terminated$/i;

export function failureOf(thrown: unknown): TurnOutcome {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (!APICallError.isInstance(error)) {
    const message = streamedError.safeParse(error).data?.message ?? messageOf(error);
    return { kind: 'failed', failure: PASSING.test(message) ? 'overload' : 'crash', message, resetsAt: null };
  }
  const answer = error.statusCode === undefined ? 'cannot be reached' : `answered ${error.statusCode}`;
  const mend = error.statusCode === 404 ? ' Check `base_url` and `model`.' : '';
  const wait = Number(error.responseHeaders?.['retry-after']);
  return {
    kind: 'failed',
    failure: classify(error),
    message: `${error.url} ${answer}: ${clip(error.message, 1000)}${mend}`,
    resetsAt: wait > 0 ? Date.now() + wait * 1000 : null,
  };
}

function classify({ statusCode, responseBody = '' }: APICallError): AgentFailureKind {
  if (statusCode === undefined) return 'missing';
  // A failure under a good status is a stream that broke off.
  if (statusCode >= 500 || statusCode < 300) return 'overload';
  if (OUT_OF_CREDIT.test(responseBody)) return 'credit';
  return BY_STATUS[statusCode] ?? (TOO_LONG.test(responseBody) ? 'context' : 'crash');
}
