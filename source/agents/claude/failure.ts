import type { AgentFailureKind } from '../agent.ts';
import { failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';
import type { ResultLine } from './lines.ts';

const FAILURES = new Map<string | undefined, AgentFailureKind>([
  ['resume_target_not_found', 'session'],
  ['prompt_too_long', 'context'],
  ['authentication_failed', 'login'],
  ['billing_error', 'credit'],
  ['rate_limit', 'limit'],
  ['server_error', 'overload'],
  ['overloaded', 'overload'],
  ['model_not_found', 'missing'],
]);

/** `apiError` is the class that Claude gave the request that failed. */
export function classify(result: ResultLine, apiError: string | undefined): AgentFailureKind {
  return (
    FAILURES.get(result.startup_failure_reason) ??
    FAILURES.get(result.terminal_reason) ??
    // Claude does not know how other providers say that the credit or the context is used up.
    failureOfProviderError(result.api_error_status === undefined ? '' : (result.result ?? '')) ??
    FAILURES.get(apiError) ??
    failureOfStatus(result.api_error_status) ??
    (result.startup_failure_reason === undefined ? 'crash' : 'missing')
  );
}
