import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { FileError } from '../errors.ts';
import { type Fields, parseFields } from '../tasks/json/fields.ts';
import { readText } from '../text/read-text.ts';
import { type EditPlan, planSchema } from './edit-plan.ts';
import { type Manifest, manifestKeys, manifestSchema } from './manifest.ts';
import { Refusal } from './refusal.ts';

export const PLAN_MEGABYTES = 20;
const MANIFEST_MEGABYTES = 1;
/** Each faulty value costs far more memory than its text, so their number is bounded too. */
const MAX_VALUES = 100_000;
const FAULTS_SHOWN = 10;

export function readPlan(file: string): EditPlan {
  return refusing(() => validate(planSchema, fieldsOf(file, textOf(file, PLAN_MEGABYTES)), file));
}

export function parsePlan(origin: string, text: string): EditPlan {
  return refusing(() => validate(planSchema, fieldsOf(origin, text), origin));
}

/** Keys that we do not know are allowed, but named, since a misspelt one leaves its rule at the default. */
export function readManifest(file: string): { manifest: Manifest; warnings: string[] } {
  return refusing(() => {
    const fields = fieldsOf(file, textOf(file, MANIFEST_MEGABYTES));
    const known = [...Object.keys(manifestKeys), 'schemaVersion', '$schema'].map((key) => key.toLowerCase());
    const unknown = fields.keys().filter((key) => !known.includes(key.toLowerCase()));
    const warning = `${file}: ignored ${unknown.join(', ')}. The keys are ${Object.keys(manifestKeys).join(', ')}.`;
    return { manifest: validate(manifestSchema, fields, file), warnings: unknown.length > 0 ? [warning] : [] };
  });
}

export function saveJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** In protocol 1 a bad plan or manifest is a refusal, which exits 1, where other bad files exit 2. */
function refusing<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof FileError ? new Refusal(error.message) : error;
  }
}

function textOf(file: string, megabytes: number): string {
  const text = readText(file, megabytes);
  if (text === null) throw new Refusal(`${file}: there is no such file.`);
  return text;
}

function fieldsOf(origin: string, text: string): Fields {
  if (text.trim() === '') throw new Refusal(`${origin}: this is empty, where a JSON object was expected.`);
  const fields = parseFields(origin, text);
  if (countValues(fields.value) <= MAX_VALUES) return fields;
  throw new Refusal(`${origin}: this holds more than the limit of ${MAX_VALUES} values. Split it.`);
}

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  return (Array.isArray(value) ? value : Object.values(value)).reduce((sum, inner) => sum + countValues(inner), 1);
}

function validate<T>(schema: z.ZodType<T>, fields: Fields, origin: string): T {
  const result = schema.safeParse(fields.value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, FAULTS_SHOWN).map(({ path, message }) => {
    const place = path.reduce<Fields>(
      (parent, step) => (typeof step === 'number' ? elementOf(parent, step) : parent.child(String(step))),
      fields,
    );
    const found = place.value === undefined ? '' : ` (found ${JSON.stringify(place.value).slice(0, 40)})`;
    const fault = message.replace('Invalid input: ', '').replace('received undefined', 'and it is missing');
    return `${origin}:${place.line()}: ${z.core.toDotPath(path) || 'the top level'}: ${fault}${found}.`;
  });
  throw new Refusal(...faults);
}

/** An inline replacement is reported as the first of a list that the file does not have. */
function elementOf(list: Fields, index: number): Fields {
  return list.elements()[index] ?? list;
}
