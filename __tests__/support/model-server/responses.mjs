import { openAiError, pieces, REASONING_TOKENS } from './common.mjs';

// Codex gives the models that it knows one `exec` tool, which takes JavaScript that calls the other tools.
const script = (code) => ({ name: 'exec', input: `text(await ${code})` });

function toolNames(tools = []) {
  return tools.flatMap((tool) => (tool.tools ? toolNames(tool.tools) : [tool.name ?? tool.type]));
}

function shell(cmd, tools) {
  const direct = { name: 'exec_command', input: { cmd } };
  return tools.includes('exec_command') ? direct : script(`tools.exec_command(${JSON.stringify({ cmd })})`);
}

function write({ path, content }, tools) {
  const lines = content.replace(/\n$/, '').split('\n');
  const patch = ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch'];
  return tools.includes('exec_command')
    ? shell(["apply_patch <<'PATCH'", ...patch, 'PATCH'].join('\n'), tools)
    : script(`tools.apply_patch(${JSON.stringify(patch.join('\n'))})`);
}

function messageEvents(id, text) {
  const item = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [] };
  return [
    { type: 'response.output_item.added', item },
    ...pieces(text).map((delta) => ({ type: 'response.output_text.delta', item_id: item.id, delta })),
    { type: 'response.output_item.done', item: { ...item, content: [{ type: 'output_text', text }] } },
  ];
}

function callEvents(id, { name, input }) {
  const call =
    typeof input === 'string'
      ? { type: 'custom_tool_call', input }
      : { type: 'function_call', arguments: JSON.stringify(input) };
  const item = { id: `item_${id}`, call_id: `call_${id}`, name, status: 'completed', ...call };
  return ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, item }));
}

export const responses = {
  name: 'responses',
  path: /\/responses$/,
  tools: ({ tools = [], input }) => toolNames([...tools, ...[input].flat().flatMap((item) => item.tools ?? [])]),
  strictSchema: ({ text }) => text?.format?.strict && text.format.schema,
  write,
  shell,
  events({ id, model, usage, text, call }) {
    const response = { id: `resp_${id}`, created_at: 0, model };
    const counts = {
      input_tokens: usage.input + usage.cache_read,
      input_tokens_details: { cached_tokens: usage.cache_read },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: REASONING_TOKENS },
      total_tokens: usage.input + usage.cache_read + usage.output,
    };
    return [
      { type: 'response.created', response },
      ...(text ? messageEvents(id, text) : []).map((event) => ({ ...event, output_index: 0 })),
      ...(call ? callEvents(id, call) : []).map((event) => ({ ...event, output_index: text ? 1 : 0 })),
      { type: 'response.completed', response: { ...response, usage: counts } },
    ];
  },
  error: openAiError,
};
