import leven from 'leven';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { configSchema } from './schema.ts';

export type KeyPath = readonly PropertyKey[];
export type Settings = Record<string, unknown>;

export function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function dotted(path: KeyPath): string {
  return path.map(String).join('.');
}

export function valueAt(settings: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined),
    settings,
  );
}

/** `map` is also given the key that the text is under, and the item before it in a list. */
export function mapTexts(
  value: unknown,
  map: (text: string, key: string, previous: unknown) => string,
  key = '',
  previous?: unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, map, key, value[index - 1]));
  if (isSettings(value))
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapTexts(inner, map, name)]));
  return typeof value === 'string' ? map(value, key, previous) : value;
}

export function nest(path: readonly string[], value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

/** What may stand at this path; undefined for an unknown key. */
export function schemaAt(path: KeyPath): z.core.$ZodType | undefined {
  return path.reduce<z.core.$ZodType | undefined>((schema, key) => unwrap(childOf(schema, String(key))), configSchema);
}

/** The keys that may stand under this path; empty where the user picks the names. */
export function keysAt(path: KeyPath): string[] {
  const schema = schemaAt(path);
  if (schema instanceof z.ZodObject) return Object.keys(schema.shape);
  return schema instanceof z.ZodRecord && schema.keyType instanceof z.ZodEnum ? schema.keyType.options.map(String) : [];
}

/** A value typed on a command line or in a variable: YAML, unless the key takes text. Empty or `null` unsets. */
export function typedValue(path: KeyPath, text: string): unknown {
  if (text === '' || text === 'null') return null;
  if (schemaAt(path) instanceof z.ZodString) return text;
  const document = parseDocument(text);
  return document.errors.length === 0 ? document.toJS() : text;
}

/** A fix that names the likeliest of the choices, or lists them all when none is near. */
export function suggest(word: string, choices: string[]): string {
  const distance = (choice: string) => leven(word.slice(0, 100).toLowerCase(), choice.toLowerCase());
  const nearest = choices.toSorted((one, other) => distance(one) - distance(other))[0];
  const isNear = nearest !== undefined && distance(nearest) <= Math.max(2, word.length / 3);
  const likeliest = isNear ? nearest : choices.find((choice) => choice.includes(word) || word.includes(choice));
  return likeliest ? `Change it to "${likeliest}"` : `Use one of ${choices.join(', ')}`;
}

function childOf(schema: z.core.$ZodType | undefined, key: string): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined;
  if (schema instanceof z.ZodRecord) return z.safeParse(schema.keyType, key).success ? schema.valueType : undefined;
  return schema instanceof z.ZodArray && /^\d+$/.test(key) ? schema.element : undefined;
}

function unwrap(schema: z.core.$ZodType | undefined): z.core.$ZodType | undefined {
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return isWrapper ? unwrap(schema.unwrap()) : schema;
}
