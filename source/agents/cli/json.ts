import { z } from 'zod';

/** The object that the text holds, or undefined if it holds anything else. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A field that may be absent, null or of another type in some version of an agent, without voiding its line. */
export function maybe<T extends z.ZodType>(schema: T) {
  return schema.optional().catch(undefined);
}

/** The entries of a list that fit the schema. */
export function listOf<T extends z.ZodType>(entry: T) {
  return z
    .array(maybe(entry))
    .catch([])
    .transform((entries) => entries.filter((found) => found !== undefined));
}

export const tokenCount = z.int().nonnegative().default(0).catch(0);

/** An object of token counts, given its names for input, cache writes, cache reads and output. */
export function countsNamed(input: string, cacheWrite: string, cacheRead: string, output: string) {
  return z.looseObject({}).transform((counts) => ({
    input: tokenCount.parse(counts[input]),
    cache_write: tokenCount.parse(counts[cacheWrite]),
    cache_read: tokenCount.parse(counts[cacheRead]),
    output: tokenCount.parse(counts[output]),
  }));
}

/** One line of a stream; undefined if it is not JSON, or not of a kind that we read. */
export function parseLine<T extends z.ZodType>(schema: T, text: string): z.output<T> | undefined {
  const object = parseObject(text);
  return object && schema.safeParse(object).data;
}
