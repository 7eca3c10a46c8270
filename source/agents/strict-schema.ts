import { z } from 'zod';

/** The JSON Schema that agents are sent: every key required and no extra keys, as OpenAI's strict mode demands. */
export function strictSchema(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io: 'output',
    override: ({ jsonSchema }) => {
      delete jsonSchema.minLength;
    },
  });
  return json;
}
