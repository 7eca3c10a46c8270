import { z } from 'zod';

export type JsonSchema = Record<string, unknown>;

/**
 * The JSON Schema of a reply, which asks for no key that the reply can be read without. Claude checks replies against
 * it, and each refusal costs a request.
 */
export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io: 'output',
    override: ({ zodSchema, jsonSchema }) => {
      delete jsonSchema.minLength;
      if (!(zodSchema instanceof z.ZodObject)) return;
      delete jsonSchema.additionalProperties;
      jsonSchema.required = Object.keys(zodSchema.shape).filter(
        (key) => !z.safeParse(zodSchema.shape[key], undefined).success,
      );
    },
  });
  return json;
}

/** OpenAI's strict mode demands that every key is required, and that no other is allowed. */
export function strict(schema: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_key, part) =>
    part?.type === 'object' ? { ...part, required: Object.keys(part.properties), additionalProperties: false } : part,
  );
}
