import { z } from 'zod';
import type { AgentEvent, AgentFailureKind } from '../agent.ts';
import { countsNamed, listOf, maybe } from '../cli/json.ts';
import { separateCache } from '../cli/meter.ts';
import { failureOfProviderError, failureOfStatus } from '../cli/outcomes.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/transcript-events.ts';

const text = maybe(z.string());
const number = maybe(z.number());

const usage = countsNamed('inputTokens', 'cacheWriteInputTokens', 'cachedInputTokens', 'outputTokens').transform(
  separateCache,
);
const loggedUsage = countsNamed('input_tokens', 'cache_write_input_tokens', 'cached_input_tokens', 'output_tokens');

const tokenUsage = z.object({ total: usage, last: usage, modelContextWindow: maybe(z.number()) });

const turnError = z.object({
  message: z.string(),
  additionalDetails: text,
  codexErrorInfo: maybe(z.union([z.string(), z.record(z.string(), z.object({ httpStatusCode: maybe(z.number()) }))])),
});

const item = z.object({
  type: z.string(),
  id: z.string(),
  status: text,
  text,
  command: text,
  query: text,
  tool: text,
  aggregatedOutput: text,
  changes: listOf(z.object({ path: z.string() })),
});

const turn = z.object({ id: z.string(), status: text, error: maybe(turnError) });
const limitWindow = maybe(z.object({ usedPercent: z.number(), resetsAt: number }));
const rateLimits = z.object({
  primary: limitWindow,
  secondary: limitWindow,
  credits: maybe(z.object({ hasCredits: z.boolean() })),
  /** Set when the request was refused. */
  rateLimitReachedType: text,
});
/** It is sent back with more roots, so the keys that we do not read are kept. */
const sandboxPolicy = z.looseObject({ type: z.string(), writableRoots: listOf(z.string()) });

function notification<const Method extends string, Shape extends z.ZodRawShape>(method: Method, params: Shape) {
  return z.object({ method: z.literal(method), params: z.object({ threadId: text, ...params }) });
}

export const notificationSchema = z.discriminatedUnion('method', [
  notification('item/agentMessage/delta', { delta: z.string() }),
  notification('item/started', { item }),
  notification('item/completed', { item }),
  notification('thread/tokenUsage/updated', { turnId: text, tokenUsage }),
  notification('turn/completed', { turn }),
  notification('error', { error: turnError, willRetry: z.boolean() }),
  notification('warning', { message: z.string() }),
  notification('account/rateLimits/updated', { rateLimits }),
]);

/** What an administrator has laid down. */
export const requirements = z.object({
  allowedSandboxModes: maybe(z.array(z.string())),
  allowedApprovalPolicies: maybe(z.array(z.unknown())),
  cliAuthCredentialsStore: text,
});

const callResult = z.object({
  thread: maybe(z.object({ id: z.string(), path: text })),
  model: text,
  modelProvider: text,
  sandbox: maybe(sandboxPolicy),
  turn: maybe(turn),
  requirements: maybe(requirements),
});

/** An answer to one of our requests or, if it has a method, a request of the server's own. */
export const callSchema = z.object({
  id: z.union([z.number(), z.string()]),
  method: text,
  error: maybe(z.object({ message: z.string() })),
  result: maybe(callResult),
});

export const rolloutRecord = z.object({
  type: z.literal('token_usage_record'),
  payload: z.object({ turn_id: z.string(), turn_token_usage: loggedUsage.transform(separateCache) }),
});

export type RpcCall = z.infer<typeof callSchema>;
export type CallResult = z.infer<typeof callResult>;
export type RateLimits = z.infer<typeof rateLimits>;
export type SandboxPolicy = z.infer<typeof sandboxPolicy>;
export type Notification = z.infer<typeof notificationSchema>;
export type ThreadItem = z.infer<typeof item>;
export type TokenUsage = z.infer<typeof tokenUsage>;
export type TurnError = z.infer<typeof turnError>;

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

export function failureOfTurnError({ codexErrorInfo: info, message }: TurnError): AgentFailureKind {
  if (typeof info === 'object') return failureOfStatus(Object.values(info)[0]?.httpStatusCode) ?? 'overload';
  // An empty account has the same code as a subscription's limit, which passes by itself.
  if (info === 'usageLimitExceeded' && failureOfProviderError(message) === 'credit') return 'credit';
  if (message.startsWith('Missing environment variable')) return 'login';
  return FAILURES.get(info) ?? failureOfProviderError(message) ?? 'crash';
}

const TOOL_NAMES = new Map([
  ['commandExecution', 'Bash'],
  ['fileChange', 'Edit'],
  ['webSearch', 'WebSearch'],
  ['mcpToolCall', 'MCP'],
]);
const SHELL_WRAPPER = /^\S*sh -l?c (['"]?)(.*)\1$/s;

export function startEvent(item: ThreadItem, cwd: string): AgentEvent | undefined {
  if (item.type === 'contextCompaction') return noticeEvent('Compacting the conversation');
  const name = TOOL_NAMES.get(item.type);
  const files = item.changes.map(({ path }) => path).join(' ');
  const detail = item.command?.replace(SHELL_WRAPPER, '$2') ?? item.query ?? item.tool ?? files;
  return name === undefined ? undefined : toolEvent(item.id, name, detail, cwd);
}

export function endEvent({
  type,
  id,
  status = 'completed',
  aggregatedOutput = '',
}: ThreadItem): AgentEvent | undefined {
  return TOOL_NAMES.has(type) ? toolResultEvent(id, status === 'completed', aggregatedOutput) : undefined;
}
