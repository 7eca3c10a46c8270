import { pieces, REASONING_TOKENS } from './common.mjs';

const STATUSES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED', 503: 'UNAVAILABLE' };
const DAILY_QUOTA = {
  '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
  violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
};

export const gemini = {
  name: 'gemini',
  path: /:streamGenerateContent/,
  tools: ({ tools = [] }) => tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  write: ({ path, content }) => ({ name: 'write_file', input: { file_path: path, content } }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  events({ model, usage, text, call }) {
    const parts = pieces(text).map((piece) => ({ text: piece }));
    if (call) parts.push({ functionCall: { name: call.name, args: call.input } });
    const chunks = parts.map((part) => ({
      modelVersion: model,
      candidates: [{ content: { role: 'model', parts: [part] } }],
    }));
    chunks.at(-1).candidates[0].finishReason = 'STOP';
    chunks.at(-1).usageMetadata = {
      promptTokenCount: usage.input + usage.cache_read,
      cachedContentTokenCount: usage.cache_read,
      candidatesTokenCount: usage.output - REASONING_TOKENS,
      thoughtsTokenCount: REASONING_TOKENS,
      totalTokenCount: usage.input + usage.cache_read + usage.output,
    };
    return chunks;
  },
  error(fault, message, details = []) {
    if (fault === 'credit') return this.error(429, 'You exceeded your current quota', [DAILY_QUOTA]);
    if (fault === 'context') {
      return this.error(400, 'The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).');
    }
    return [fault, { error: { code: fault, status: STATUSES[fault] ?? 'INTERNAL', message, details } }];
  },
};
