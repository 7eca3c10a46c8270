import type { AgentFailureKind } from '../agent.ts';
import { failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';

const OWN_EXITS = new Map<number | null, AgentFailureKind>([
  [41, 'login'],
  [44, 'missing'],
  [52, 'missing'],
]);

/** After an API error, Gemini exits with the HTTP status modulo 256, or with 1 if no answer came. */
export function failureOfExit(code: number | null, error: string): AgentFailureKind | undefined {
  if (code === null || !error.startsWith('[API Error')) return OWN_EXITS.get(code);
  if (code === 1) return 'overload';
  // Google answers a bad key with 400.
  if (error.includes('API key not valid')) return 'login';
  return failureOfStatus(code < 144 ? code + 512 : code + 256) ?? failureOfProviderError(error);
}

/** Only its log tells of retries. It names no status when it waits as a rate limit told it to. */
export function failureOfRetry(logLine: string): AgentFailureKind | undefined {
  const [line, status, isToldToWait] = /^Attempt \d+ failed(?: with (?:status )?(\d{3})|(: ))?/.exec(logLine) ?? [];
  if (line === undefined || logLine.includes('Max attempts reached')) return undefined;
  return isToldToWait ? 'limit' : (failureOfStatus(Number(status)) ?? 'overload');
}
