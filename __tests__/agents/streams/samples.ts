import { DONE } from './turn.ts';

// One hand-written turn for each stream: some prose, a command, and the reply, at this cost.
export const USAGE = { input: 30, cache_write: 0, cache_read: 400, output: 12 };
const REPLY = JSON.stringify(DONE);

const apiUsage = (output_tokens) => ({ input_tokens: 15, cache_read_input_tokens: 200, output_tokens });
const event = (type, rest) => ({ type: 'stream_event', event: { type, ...rest } });
const assistant = (id, block) => ({ type: 'assistant', message: { id, usage: apiUsage(1), content: [block] } });
const share = { inputTokens: 30, cacheReadInputTokens: 400, outputTokens: 12, costUSD: 0.25, contextWindow: 9000 };

const claude = [
  { type: 'system', subtype: 'init', session_id: 'talk-1', model: 'large' },
  event('message_start', { message: { id: 'm1', model: 'large', usage: apiUsage(1) } }),
  event('content_block_delta', { delta: { type: 'text_delta', text: 'Handling ' } }),
  event('content_block_delta', { delta: { type: 'text_delta', text: 'rate limit 429.' } }),
  assistant('m1', { type: 'text', text: 'Handling rate limit 429.' }),
  event('content_block_stop'),
  assistant('m1', { type: 'tool_use', id: 't1', name: 'Bash', input: { command: 'npm test' } }),
  event('message_delta', { usage: { output_tokens: 6 } }),
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't1', content: 'HTTP 401' }] } },
  assistant('m2', { type: 'tool_use', id: 't2', name: 'StructuredOutput', input: DONE }),
  { type: 'result', structured_output: DONE, total_cost_usd: 9, model_usage_since_last_result: { large: share } },
];

const notify = (method, params) => ({ method, params: { threadId: 'talk-1', turnId: 'now', ...params } });
const counts = (times) => ({ inputTokens: 215 * times, cachedInputTokens: 200 * times, outputTokens: 6 * times });
const spent = (times, turnId = 'now') =>
  notify('thread/tokenUsage/updated', { turnId, tokenUsage: { total: counts(times), last: counts(1) } });
const command = { type: 'commandExecution', id: 't1', command: "/bin/bash -lc 'npm test'" };

const codex = [
  { id: 1, result: {} },
  { id: 2, result: { thread: { id: 'talk-1' }, model: 'large' } },
  spent(5, 'earlier'),
  { id: 3, result: { turn: { id: 'now' } } },
  notify('item/agentMessage/delta', { delta: 'Handling rate limit 429.' }),
  notify('item/completed', { item: { type: 'agentMessage', id: 'm1', text: 'Handling rate limit 429.' } }),
  notify('item/started', { item: command }),
  notify('item/completed', { item: { ...command, status: 'completed', aggregatedOutput: 'HTTP 401' } }),
  spent(6),
  spent(6),
  notify('item/completed', { item: { type: 'agentMessage', id: 'm2', text: REPLY } }),
  spent(7),
  notify('turn/completed', { turn: { id: 'now', status: 'completed' } }),
];

const part = (type, fields) => ({ type, sessionID: 'talk-1', part: fields });
const tokens = { input: 15, output: 4, reasoning: 2, cache: { read: 200, write: 0 } };

const opencode = [
  part('step_start', {}),
  part('text', { text: 'Handling rate limit 429.' }),
  part('tool_use', { tool: 'bash', callID: 't1', state: { input: { command: 'npm test' }, output: 'HTTP 401' } }),
  part('step_finish', { reason: 'tool-calls', tokens, cost: 0.125 }),
  part('text', { text: REPLY }),
  part('step_finish', { reason: 'stop', tokens, cost: 0.125 }),
];

const gemini = [
  { type: 'init', session_id: 'talk-1', model: 'large' },
  { type: 'message', role: 'user', content: 'The prompt' },
  { type: 'message', role: 'assistant', content: 'Handling rate limit 429.' },
  { type: 'tool_use', tool_id: 't1', tool_name: 'run_shell_command', parameters: { command: 'npm test' } },
  { type: 'tool_result', tool_id: 't1', status: 'success', output: 'HTTP 401' },
  { type: 'message', role: 'assistant', content: REPLY },
  { type: 'result', status: 'success', stats: { total_tokens: 442, input_tokens: 430, cached: 400, output_tokens: 8 } },
];

export const SAMPLES = { claude, codex, opencode, gemini };
