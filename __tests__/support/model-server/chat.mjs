import { openAiError, pieces, REASONING_TOKENS } from './common.mjs';

function whole({ id, model, usage, text, call }) {
  const invoked = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const calls = call && [{ index: 0, id: `call_${id}`, type: 'function', function: invoked }];
  const message = { role: 'assistant', content: text, tool_calls: calls };
  return {
    id: `chatcmpl-${id}`,
    object: 'chat.completion',
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }],
    usage: {
      prompt_tokens: usage.input + usage.cache_read,
      prompt_tokens_details: { cached_tokens: usage.cache_read },
      completion_tokens: usage.output,
      completion_tokens_details: { reasoning_tokens: REASONING_TOKENS },
      total_tokens: usage.input + usage.cache_read + usage.output,
    },
  };
}

export const chat = {
  name: 'chat',
  path: /\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => tool.function.name),
  strictSchema: ({ response_format: format }) => format?.json_schema?.strict && format.json_schema.schema,
  write: ({ path, content }) => ({ name: 'write', input: { filePath: path, content } }),
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  whole,
  events(turn) {
    const { choices, usage, ...head } = whole(turn);
    const [{ message, finish_reason }] = choices;
    const chunk = (choice) => ({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    return [
      ...pieces(message.content).map((content) => chunk({ delta: { role: 'assistant', content } })),
      ...(message.tool_calls ? [chunk({ delta: { role: 'assistant', tool_calls: message.tool_calls } })] : []),
      { ...chunk({ delta: {}, finish_reason }), usage },
      '[DONE]',
    ];
  },
  error: openAiError,
};
