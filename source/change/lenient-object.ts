import { z } from 'zod';
import { isRecord } from '../tasks/json/fields.ts';

/** Protocol 1 comes from .NET, whose programs write keys in either letter case, and null for what is left out. */
export function lenientObject<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => respell(value, Object.keys(shape)), z.object(shape));
}

export function respell(value: unknown, keys: string[]): unknown {
  if (!isRecord(value)) return value;
  const spelling = (key: string) => keys.find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, entry]) => (entry === null ? [] : [[spelling(key), entry]])),
  );
}

export function word<const Words extends [string, ...string[]]>(...words: Words) {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(words));
}
