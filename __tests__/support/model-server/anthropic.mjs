import { pieces } from './common.mjs';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function whole({ id, model, usage, text, call }) {
  return {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [text && { type: 'text', text }, call && { type: 'tool_use', id: `toolu_${id}`, ...call }].filter(Boolean),
    stop_reason: call ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: {
      input_tokens: usage.input,
      cache_creation_input_tokens: usage.cache_write,
      cache_read_input_tokens: usage.cache_read,
      output_tokens: usage.output,
    },
  };
}

function blockEvents(block, index) {
  const isText = block.type === 'text';
  const deltas = isText
    ? pieces(block.text).map((text) => ({ type: 'text_delta', text }))
    : [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

export const anthropic = {
  name: 'anthropic',
  path: /\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  write: ({ path, content }) => ({ name: 'Write', input: { file_path: path, content } }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
  whole,
  events(turn) {
    const { content, stop_reason, usage, ...message } = whole(turn);
    // The real output count comes only at the end.
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    return [
      { type: 'message_start', message: opening },
      ...content.flatMap(blockEvents),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: 'message_stop' },
    ];
  },
  error(fault, message) {
    if (fault === 'credit') return this.error(400, 'Your credit balance is too low to access the API.');
    if (fault === 'context') return this.error(400, 'prompt is too long: 2000000 tokens > 1000000 maximum');
    return [fault, { type: 'error', error: { type: ERROR_TYPES[fault] ?? 'api_error', message } }];
  },
};
