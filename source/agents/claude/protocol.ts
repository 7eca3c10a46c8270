import { z } from 'zod';
import type { AgentFailureKind } from '../agent.ts';
import { countsNamed, listOf, maybe } from '../cli/json.ts';
import { failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';

const text = maybe(z.string());
const number = maybe(z.number());

const apiUsage = countsNamed('input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'output_tokens');
const modelCounts = countsNamed('inputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens', 'outputTokens');

const modelUsage = z
  .looseObject({ costUSD: maybe(z.number().nonnegative()), costBasis: text, contextWindow: number })
  .transform((model) => ({
    usage: modelCounts.parse(model),
    // Claude prices a model that it does not know like its default one.
    usd: model.costBasis === 'unknown' ? Number.NaN : (model.costUSD ?? Number.NaN),
    window: model.contextWindow,
  }));

const textBlock = z.object({ type: z.literal('text'), text: z.string() });
const toolUse = z.object({ type: z.literal('tool_use'), id: text, name: z.string(), input: maybe(z.unknown()) });
const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  is_error: maybe(z.boolean()),
  content: z.union([z.string(), listOf(textBlock).transform((blocks) => blocks.map((block) => block.text).join('\n'))]),
});

const message = z.object({
  id: text,
  model: text,
  usage: maybe(apiUsage),
  content: listOf(z.discriminatedUnion('type', [textBlock, toolUse])),
});

const streamEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('content_block_delta'), delta: z.object({ text }) }),
  z.object({ type: z.literal('message_start'), message }),
  z.object({ type: z.literal('message_delta'), usage: maybe(apiUsage) }),
  z.object({ type: z.literal(['content_block_start', 'content_block_stop', 'message_stop']) }),
]);

const system = z.object({
  type: z.literal('system'),
  subtype: z.string(),
  session_id: text,
  model: text,
  attempt: number,
  max_retries: number,
  error: text,
  error_status: number,
  tool_name: text,
  message: text,
  tools: maybe(z.array(z.string())),
});

const limit = z.object({
  status: z.string(),
  resetsAt: number,
  rateLimitType: text,
  errorCode: text,
  /** The request went past the subscription's limit. */
  isUsingOverage: maybe(z.boolean()),
  /** The request was paid from usage credits, for any reason, such as a model that no subscription covers. */
  overageInUse: maybe(z.boolean()),
});

const question = z.object({
  subtype: text,
  tool_name: text,
  input: z.record(z.string(), z.unknown()).catch({}),
  blocked_path: text,
  decision_reason: text,
  decision_reason_type: text,
  classifier_approvable: maybe(z.boolean()),
  matched_ask_rule: z.unknown().optional(),
  requires_user_interaction: maybe(z.boolean()),
  managed_rules_only: maybe(z.boolean()),
});

export const LIST_RULES = {
  type: 'control_request',
  request_id: 'rules',
  request: { subtype: 'list_permission_rules' },
};

const rule = z.object({ behavior: z.string(), source: z.string(), rule: z.string(), notInEffect: maybe(z.boolean()) });
const rules = z.object({ rules: listOf(rule), managedOnly: maybe(z.boolean()) });
export const rulesAnswer = z.object({
  type: z.literal('control_response'),
  response: z.object({ response: maybe(z.object({ state: rules })) }),
});

const result = z.object({
  type: z.literal('result'),
  subtype: text,
  session_id: text,
  is_error: maybe(z.boolean()),
  result: text,
  structured_output: maybe(z.unknown()),
  errors: listOf(z.string()),
  api_error_status: number,
  terminal_reason: text,
  startup_failure_reason: text,
  usage: maybe(apiUsage),
  total_cost_usd: maybe(z.number().nonnegative()),
  model_usage_since_last_result: maybe(z.record(z.string(), modelUsage)),
});

export const claudeLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('stream_event'), event: streamEvent }),
  z.object({ type: z.literal('assistant'), message, error: text }),
  z.object({ type: z.literal('user'), message: z.object({ content: listOf(toolResult) }) }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: limit }),
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: question }),
  rulesAnswer,
  system,
  result,
]);

export type ClaudeMessage = z.infer<typeof message>;
export type StreamEvent = z.infer<typeof streamEvent>;
export type SystemLine = z.infer<typeof system>;
export type Limit = z.infer<typeof limit>;
export type PermissionRule = z.infer<typeof rule>;
export type Question = z.infer<typeof question>;
export type ResultLine = z.infer<typeof result>;

const FAILURES = new Map<string | undefined, AgentFailureKind>([
  ['resume_target_not_found', 'session'],
  ['prompt_too_long', 'context'],
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['cloud_credential_error', 'login'],
  ['verification_required', 'login'],
  ['account_on_hold', 'credit'],
  ['billing_error', 'credit'],
  ['rate_limit', 'limit'],
  ['server_error', 'overload'],
  ['overloaded', 'overload'],
  ['model_not_found', 'missing'],
]);

/** When the subscription covers requests again. The reset of a monthly cap on credits is too far off to wait for. */
export function resetOf(limit: Limit | undefined): number | null {
  const passes = limit?.status === 'rejected' && limit.rateLimitType !== 'overage';
  return passes && limit.resetsAt ? limit.resetsAt * 1000 : null;
}

/** `apiError` is the class that Claude gave the request that failed. */
export function failureOfResult(
  result: ResultLine,
  apiError: string | undefined,
  limit: Limit | undefined,
): AgentFailureKind {
  if (apiError === 'rate_limit' && limit?.status === 'rejected') {
    if (limit.errorCode === 'credits_required' || limit.rateLimitType === 'overage') return 'credit';
    // The message may speak of used-up credits, but a subscription's limit with a reset time passes by itself.
    if (limit.rateLimitType !== undefined && resetOf(limit) !== null) return 'limit';
  }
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
