import { APICallError, RetryError } from 'ai';
import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { clip } from '../../text/printable.ts';
import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import { failed, failureOfProviderError, failureOfStatus, resetAfter } from '../cli/outcomes.ts';

/** An error in the middle of a stream is a plain object, with no status. */
const streamedError = z.object({ message: z.string() });
/** `terminated` is how fetch reports a connection that broke off. */
const PASSING = /overloaded|^terminated$/i;

export function failureOf(thrown: unknown): TurnOutcome {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (!APICallError.isInstance(error)) {
    const message = streamedError.safeParse(error).data?.message ?? messageOf(error);
    return failed(PASSING.test(message) ? 'overload' : 'crash', message);
  }
  const answer = error.statusCode === undefined ? 'cannot be reached' : `answered ${error.statusCode}`;
  const fix = error.statusCode === 404 ? ' Check `base_url` and `model`.' : '';
  const message = `${error.url} ${answer}: ${clip(error.message, 1000)}${fix}`;
  return failed(classify(error), message, resetAfter(error.responseHeaders?.['retry-after']));
}

/** A gateway passes on OpenAI's refusal to give a current model tools on Chat Completions. */
export function asksForResponses(error: unknown): boolean {
  const isFromChat = APICallError.isInstance(error) && error.url.endsWith('/chat/completions');
  return isFromChat && /\/responses\b|Responses API/i.test(error.message);
}

function classify({ statusCode, responseBody = '' }: APICallError): AgentFailureKind {
  // With no status, the network is down. A failure with a good status means that the stream broke off.
  if (statusCode === undefined || statusCode < 300 || statusCode >= 500) return 'overload';
  return failureOfProviderError(responseBody) ?? failureOfStatus(statusCode) ?? 'crash';
}
