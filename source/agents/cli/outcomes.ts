import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import { shorten } from './transcript-events.ts';

export function replied(reply: unknown): TurnOutcome {
  return { kind: 'replied', reply };
}

export function failed(failure: AgentFailureKind, message: string, resetsAt: number | null = null): TurnOutcome {
  return { kind: 'failed', failure, message: shorten(message.trim(), 2000), resetsAt };
}

/** Ends a turn before its first request, so that it can be started again outside our sandbox. */
export function needsOwnSandbox(requirement: string, message: string): TurnOutcome {
  return { kind: 'failed', failure: 'missing', message, resetsAt: null, ownSandboxRequiredBy: requirement };
}

export const PAID_USAGE_ALLOWED = 'The subscription does not cover this. It is paid usage, as budget.overage allows.';
const ALLOW_OVERAGE = 'To pay for it, run `harness config set budget.overage true`.';

/** Ends a turn that a subscription no longer covers. With no reset to wait for, a person is asked. */
export function paidUsage(provider: string, resetsAt: number | null): TurnOutcome {
  const message = `${provider} has gone from its subscription to paid usage, so it was stopped. ${ALLOW_OVERAGE}`;
  return failed(resetsAt === null ? 'credit' : 'limit', message, resetsAt);
}

/** When a `retry-after` header, in seconds or as a date, says that a limit resets. */
export function resetAfter(header = ''): number | null {
  const seconds = Number(header);
  return (Number.isNaN(seconds) ? Date.parse(header) : seconds > 0 && Date.now() + seconds * 1000) || null;
}

/** What a provider's HTTP status means for the run; undefined if it tells nothing. */
export function failureOfStatus(status: number | undefined): AgentFailureKind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'credit';
  if (status === 404) return 'missing';
  if (status === 413) return 'context';
  if (status === 429) return 'limit';
  if (status === 408 || (status !== undefined && status >= 500 && status < 600)) return 'overload';
  return undefined;
}

/** Providers word a limit like this, which is all that there is to go by when an agent passes on no status. */
export const LIMIT_WORDS = /rate.?limit|usage limit|too many requests/i;

const NO_CREDIT = [
  /insufficient[_ ](quota|balance|credits)|exceeded your current quota|^Quota exceeded\. Check your plan|credit balance/i,
  /out of (credits|usage|extra usage)|usage credits (are )?required|requires usage credits|hit your spend cap/i,
  /seat type doesn't include|usage allocation has been disabled|limit is set to \$0|ChatGPT plan, upgrade/,
];

/**
 * Vendors report used-up credit and a full context as 400 or 429, so only the words show them. Never pass an agent's
 * prose.
 */
export function failureOfProviderError(error: string): AgentFailureKind | undefined {
  // Google words a limit per minute as OpenAI words an empty account, but links to its page on rate limits.
  if (error.includes('/rate-limits')) return 'limit';
  if (NO_CREDIT.some((words) => words.test(error))) return 'credit';
  if (/prompt is too long|context[_ ](length|window|size)|input token count/i.test(error)) return 'context';
  return undefined;
}
