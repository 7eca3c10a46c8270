import type { AgentFailureKind } from '../agent.ts';
import { failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';
import type { TurnError } from './lines.ts';

const FAILURES = new Map<string | undefined, AgentFailureKind>([
  ['unauthorized', 'login'],
  ['apiKeySpendLimitExceeded', 'credit'],
  ['projectSpendLimitExceeded', 'credit'],
  ['organizationSpendLimitExceeded', 'credit'],
  ['usageLimitExceeded', 'limit'],
  ['rateLimitExceeded', 'limit'],
  ['serverOverloaded', 'overload'],
  ['internalServerError', 'overload'],
  ['flexUnavailable', 'overload'],
  ['contextWindowExceeded', 'context'],
  ['modelNotFound', 'missing'],
  ['sandboxError', 'missing'],
]);

export function classify({ codexErrorInfo: info, message }: TurnError): AgentFailureKind {
  if (typeof info === 'object') return failureOfStatus(Object.values(info)[0]?.httpStatusCode) ?? 'overload';
  // An empty account has the same code as a subscription's limit, which passes by itself.
  if (info === 'usageLimitExceeded' && message.startsWith('Quota exceeded')) return 'credit';
  if (message.startsWith('Missing environment variable')) return 'login';
  return FAILURES.get(info) ?? failureOfProviderError(message) ?? 'crash';
}
