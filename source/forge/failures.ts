import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { clip, oneLine } from '../text/printable.ts';
import { ForgeError, type ForgeFailure } from './forge.ts';

/** What Octokit throws. A REST error has the headers in `response`, and a GraphQL error has them itself. */
const headers = z.record(z.string(), z.string()).optional();
const requestError = z.object({
  status: z.number().optional(),
  headers,
  errors: z.array(z.object({ type: z.string().optional() })).optional(),
  response: z.object({ headers }).optional(),
});

const KINDS: Record<string, Exclude<ForgeFailure['kind'], 'rate_limited'>> = {
  401: 'token_refused',
  403: 'not_permitted',
  404: 'not_found',
  408: 'down',
  410: 'not_found',
  FORBIDDEN: 'not_permitted',
  INSUFFICIENT_SCOPES: 'not_permitted',
  NOT_FOUND: 'not_found',
};
const SAYS: Record<ForgeFailure['kind'], string> = {
  token_refused: 'refused the token, which may have expired',
  not_permitted: 'does not let this token do that',
  not_found: 'has no such thing, or hides it from this token',
  rate_limited: 'asks us to wait',
  rejected: 'rejected the request',
  down: 'is not answering',
};
const ACTIONS_MAY_NOT_OPEN = /GitHub Actions is not permitted to create/i;
const LET_ACTIONS_OPEN = `Use an app's or a person's token, or allow it in the repository's Settings, under Actions.`;
/** GitHub asks for this where it names no time. */
const SHORTEST_UNNAMED_WAIT = 60_000;

export function forgeFailureOf(error: unknown, site: string, token: string): ForgeFailure {
  const { status, errors, response, headers = response?.headers ?? {} } = requestError.safeParse(error).data ?? {};
  const reason = oneLine(clip(messageOf(error).replaceAll(token, '[redacted]'), 400));
  const say = (kind: ForgeFailure['kind']) => `${site} ${SAYS[kind]}: ${reason}`;

  const isSpent = headers['x-ratelimit-remaining'] === '0';
  const isLimit = isSpent || 'retry-after' in headers || /rate limit/i.test(reason);
  if (status === 429 || ((status === 403 || status === undefined) && isLimit)) {
    const times = [
      Date.now() + Number(headers['retry-after']) * 1000,
      isSpent ? Number(headers['x-ratelimit-reset']) * 1000 : Number.NaN,
    ].filter((time) => time > Date.now());
    const until = new Date(times.length > 0 ? Math.max(...times) : Date.now() + SHORTEST_UNNAMED_WAIT);
    return { kind: 'rate_limited', message: say('rate_limited'), until: until.toISOString() };
  }
  const kind = KINDS[status ?? errors?.[0]?.type ?? ''] ?? (status && status < 500 ? 'rejected' : 'down');
  return { kind, message: ACTIONS_MAY_NOT_OPEN.test(reason) ? `${say(kind)} ${LET_ACTIONS_OPEN}` : say(kind) };
}

/** For `catch`: turns these kinds of failure into a value. */
export function on<T>(kinds: ForgeFailure['kind'][], instead: (failure: ForgeFailure) => T) {
  return (error: unknown): T => {
    if (error instanceof ForgeError && kinds.includes(error.failure.kind)) return instead(error.failure);
    throw error;
  };
}
