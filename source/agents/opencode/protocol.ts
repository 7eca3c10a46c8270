import { z } from 'zod';
import { maybe, tokenCount } from '../cli/json.ts';

const text = maybe(z.string());

export const tokensSchema = z
  .object({
    input: tokenCount,
    output: tokenCount,
    reasoning: tokenCount,
    cache: maybe(z.object({ write: tokenCount, read: tokenCount })),
  })
  .transform(({ input, output, reasoning, cache }) => ({
    input,
    cache_write: cache?.write ?? 0,
    cache_read: cache?.read ?? 0,
    output: output + reasoning,
  }));

const error = z.object({
  name: z.string(),
  data: z
    .object({
      message: text,
      statusCode: maybe(z.number()),
      isRetryable: maybe(z.boolean()),
      responseBody: text,
      responseHeaders: maybe(z.object({ 'retry-after': text })),
    })
    .catch({}),
});

function line<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), sessionID: text, ...shape });
}

const toolState = z.object({ status: text, input: maybe(z.unknown()), output: text, error: text });

export const opencodeLine = z.discriminatedUnion('type', [
  line('step_start', {}),
  line('text', { part: z.object({ text: z.string() }) }),
  line('tool_use', { part: z.object({ tool: z.string(), callID: z.string(), state: toolState }) }),
  line('step_finish', { part: z.object({ reason: text, tokens: tokensSchema, cost: maybe(z.number()) }) }),
  line('error', { error }),
]);

export type OpencodeError = z.infer<typeof error>;
