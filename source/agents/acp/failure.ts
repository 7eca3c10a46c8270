import type { RequestError } from '@agentclientprotocol/sdk/unstable';
import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import { failed, failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';

const AUTH_REQUIRED = -32000;

/** ACP has a code only for a missing login. Some agents use the HTTP status; others pass on just the provider's words. */
const PROVIDER_ERRORS: [RegExp, AgentFailureKind][] = [
  [/api.?key|unauthori[sz]ed|authenticat/i, 'login'],
  [/rate.?limit|usage limit|too many requests/i, 'limit'],
  [/overloaded|server error|unavailable|ECONN|fetch failed/i, 'overload'],
];

export function failureOf({ code, message, data }: RequestError): TurnOutcome {
  const error = data === undefined ? message : `${message} ${JSON.stringify(data)}`;
  const failure =
    failureOfStatus(code === AUTH_REQUIRED ? 401 : code) ??
    failureOfProviderError(error) ??
    PROVIDER_ERRORS.find(([words]) => words.test(error))?.[1];
  return failed(failure ?? 'crash', error);
}
