import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import { shorten } from './shorten.ts';

export function replied(reply: unknown): TurnOutcome {
  return { kind: 'replied', reply };
}

export function failed(failure: AgentFailureKind, message: string, resetsAt: number | null = null): TurnOutcome {
  return { kind: 'failed', failure, message: shorten(message.trim(), 2000), resetsAt };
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
