import { z } from 'zod';
import { isRecord } from '../tasks/json/fields.ts';
import { lenientObject, respell, word } from './lenient-object.ts';

const MAX_REPLACEMENTS = 1000;

// Unlike `.default()`, this leaves no trace in the schema that models are sent.
const orElse = <T extends z.ZodType>(fallback: unknown, schema: T) =>
  z.preprocess((value) => value ?? fallback, schema);

const replacementKeys = {
  oldText: z.string(),
  newText: z.string(),
  expectedOccurrences: orElse(1, z.number().int().positive()),
};
const replacement = lenientObject(replacementKeys);

const operationKeys = {
  kind: word('write', 'replace', 'delete'),
  path: z.string(),
  content: orElse(null, z.string().nullable()),
  expectedSha256: z.preprocess((value) => value || null, z.string().trim().toLowerCase().nullable()),
  replacements: orElse([], z.array(replacement).max(MAX_REPLACEMENTS)),
};

/** Takes a single replacement written inline as a list of one. */
const operation = z.preprocess((given, context) => {
  const value = respell(given, [...Object.keys(operationKeys), ...Object.keys(replacementKeys)]);
  if (!isRecord(value) || !(value.oldText || value.newText)) return value;
  if (Array.isArray(value.replacements) && value.replacements.length > 0) {
    context.addIssue('Give either `replacements` or `oldText` and `newText`, not both');
  }
  return { ...value, replacements: [value] };
}, z.object(operationKeys));

export const planSchema = lenientObject({
  schemaVersion: orElse(1, z.literal(1, 'This version of harness reads only schemaVersion 1')),
  goal: orElse('', z.string()),
  summary: orElse('', z.string()),
  operations: z.array(operation),
});

export type EditPlan = z.infer<typeof planSchema>;
export type Operation = EditPlan['operations'][number];
export type Replacement = z.infer<typeof replacement>;

/** The plan as protocol 1 writes it: each operation holds only the keys that it uses. */
export function storedPlan(plan: EditPlan): unknown {
  const operations = plan.operations.map(({ kind, path, content, expectedSha256, replacements }) => ({
    kind,
    path,
    ...(content !== null && { content }),
    ...(expectedSha256 !== null && { expectedSha256 }),
    ...(replacements.length > 0 && { replacements }),
  }));
  return { ...plan, operations };
}
