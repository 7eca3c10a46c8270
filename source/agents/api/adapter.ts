import { type LanguageModelUsage, type ModelMessage, streamText, type TextStreamPart, type ToolSet } from 'ai';
import { messageOf } from '../../errors.ts';
import type { Usage } from '../../model/usage.ts';
import { clip } from '../../text/printable.ts';
import type { Adapter, AgentEvent, Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import { failed, replied } from '../cli/outcomes.ts';
import { askForJson, extractJson } from '../extract-json.ts';
import { type Endpoint, endpointOf } from './endpoint.ts';
import { asksForResponses, failureOf } from './failure.ts';
import { viewProject } from './project-view.ts';
import { readingTools } from './tools.ts';

const MAX_REQUESTS = 60;
const LAST_REQUEST = 'You have used up your tool calls. Give your JSON reply now.';

// The SDK would print its warnings on the console, over whatever is there.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** The built-in, read-only agent. */
export const apiAdapter: Adapter = {
  async run(request, emit) {
    if (!request.readOnly) return failed('missing', `The api agent only reads, so it cannot play ${request.persona}.`);
    const ask = (needsResponses: boolean) =>
      askUntilReply(request, endpointOf(request.route, request.env, needsResponses), emit);
    try {
      return await ask(false).catch((error) => (asksForResponses(error) ? ask(true) : Promise.reject(error)));
    } catch (error) {
      return request.signal.aborted ? { kind: 'stopped' } : failureOf(error);
    }
  },
};

/** The loop is ours, not the SDK's, so that each request's usage is seen before the next one is paid for. */
async function askUntilReply(request: TurnRequest, endpoint: Endpoint, emit: Emit): Promise<TurnOutcome> {
  const settings = {
    ...endpoint,
    system: request.instructions,
    tools: readingTools(await viewProject(request.cwd, request.policy)) as ToolSet,
    abortSignal: request.signal,
    onError: () => {},
  };
  const messages: ModelMessage[] = [{ role: 'user', content: askForJson(request.prompt, request.schema) }];

  for (let count = 1; count <= MAX_REQUESTS; count++) {
    request.signal.throwIfAborted();
    if (count === MAX_REQUESTS) messages.push({ role: 'user', content: LAST_REQUEST });
    const answer = streamText({ ...settings, messages });
    const errors: unknown[] = [];
    for await (const part of answer.fullStream) {
      if (part.type === 'error') errors.push(part.error);
      for (const event of eventsOf(part)) emit(event);
    }
    if (errors.length > 0) throw errors[0];
    if ((await answer.finishReason) === 'length')
      return failed('crash', "The reply ran past the model's output limit.");
    if ((await answer.toolCalls).length === 0) return replied(extractJson(await answer.text, request.schema));
    messages.push(...(await answer.response).messages);
  }
  return failed('crash', `The model was still reading after ${MAX_REQUESTS} requests.`);
}

function eventsOf(part: TextStreamPart<ToolSet>): AgentEvent[] {
  switch (part.type) {
    case 'text-delta':
      return [{ type: 'text', text: part.text }];
    case 'text-end':
      return [{ type: 'text', text: '\n' }];
    case 'tool-call':
      return [{ type: 'tool', id: part.toolCallId, name: part.toolName, detail: detailOf(part.input) }];
    case 'tool-result':
      return [{ type: 'tool_result', id: part.toolCallId, ok: true, output: clip(JSON.stringify(part.output), 2000) }];
    case 'tool-error':
      return [{ type: 'tool_result', id: part.toolCallId, ok: false, output: messageOf(part.error) }];
    case 'finish-step':
      return usageEvents(part.usage, part.response.modelId);
    default:
      return [{ type: 'alive' }];
  }
}

function detailOf(input: unknown): string {
  return Object.values(input ?? {})
    .filter((value) => typeof value === 'string')
    .join(' ');
}

function usageEvents(
  { inputTokens, inputTokenDetails, outputTokens }: LanguageModelUsage,
  model: string,
): AgentEvent[] {
  if (inputTokens === undefined) {
    return [{ type: 'notice', text: 'The server reported no usage, so the budget does not count this request.' }];
  }
  const { cacheReadTokens = 0, cacheWriteTokens = 0 } = inputTokenDetails;
  const usage: Usage = {
    input: inputTokens - cacheReadTokens - cacheWriteTokens,
    cache_write: cacheWriteTokens,
    cache_read: cacheReadTokens,
    output: outputTokens ?? 0,
  };
  return [
    { type: 'usage', usage, model },
    { type: 'context', used: inputTokens + usage.output, size: null },
  ];
}
