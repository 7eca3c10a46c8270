import { parseDocument } from 'yaml';
import { z } from 'zod';

const LONGEST_FILE = 500_000;

/** What a YAML file holds. Undefined if it is broken, which is for its own tool to explain, or absurdly large. */
export function parseYamlLoosely(text: string): unknown {
  if (text.length > LONGEST_FILE) return undefined;
  const document = parseDocument(text, { merge: true, uniqueKeys: false });
  try {
    return document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: 5000 });
  } catch {
    return undefined;
  }
}

// Other tools' files are read as far as they make sense: a part of the wrong type counts as empty.
export const looseText = z.union([z.string(), z.number(), z.boolean()]).transform(String).catch('');
export const looseTable = <T extends z.ZodType>(value: T) => z.record(z.string(), value).catch({});
/** One text, or lists of them at any depth. */
export const looseTexts = z
  .preprocess((value) => [value].flat(10), z.array(looseText))
  .catch([])
  .transform((texts) => texts.filter(Boolean));
