// A concern is what the harness noticed in the work, and cannot tell right from wrong. Peter judges each.
// Two concerns are the same if their data is, so their wording can change without losing a judgement.

import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Evidence, Judgement } from './attempt.ts';
import { type Attention, brokenTestAttention, note } from './attention.ts';

const text = z.string();
const path = text;

/** The source compares against `literal`, or keys on it, and a new test gives it as input. */
export const specialCaseSchema = z.object({ path, line: z.number(), literal: text, test: text });
export type SpecialCase = z.infer<typeof specialCaseSchema>;

export const weakenedCheckSchema = z.discriminatedUnion('how', [
  z.object({ how: z.enum(['deleted', 'skips', 'settings', 'config_added', 'config_changed', 'gate_file']), path }),
  z.object({ how: z.literal('fewer_tests'), path, had: z.number(), has: z.number() }),
  z.object({ how: z.literal('script'), path, name: text, before: text.nullable(), after: text.nullable() }),
  // A version 1 journal holds only the sentence.
  z.object({ how: z.literal('recorded'), text }),
]);
export type WeakenedCheck = z.infer<typeof weakenedCheckSchema>;

export const concernSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('old_test_broken'), name: text, file: path.nullable() }),
  z.object({ kind: z.literal('weakened_check'), check: weakenedCheckSchema }),
  specialCaseSchema.extend({ kind: z.literal('special_case') }),
  z.object({ kind: z.literal('untested'), reason: text }),
]);
export type Concern = z.infer<typeof concernSchema>;

export function concernsOf(work: Pick<Evidence, 'proof' | 'lucy' | 'weakened' | 'specialCases'>): Concern[] {
  const reason = work.proof?.grade === 'unproven' && work.lucy?.untested_because;
  return [
    ...(reason ? [{ kind: 'untested' as const, reason }] : []),
    ...(work.proof?.oldTestsBroken ?? []).map(({ name, file }): Concern => ({ kind: 'old_test_broken', name, file })),
    ...work.weakened.map((check): Concern => ({ kind: 'weakened_check', check })),
    ...work.specialCases.map((specialCase): Concern => ({ kind: 'special_case', ...specialCase })),
  ];
}

export function judgementOf({ review }: Evidence, concern: Concern): Judgement | undefined {
  return review?.judgements.find((judgement) => isDeepStrictEqual(judgement.concern, concern));
}

/** The concerns that Peter has not called justified. Untested work has the proof's own entry. */
export function unclearedAttention(work: Evidence): Attention[] {
  return concernsOf(work)
    .filter((concern) => concern.kind !== 'untested' && !judgementOf(work, concern)?.justified)
    .map((concern) => concernAttention(concern, work.id));
}

export function concernAttention(concern: Concern, feature: string | null): Attention {
  if (concern.kind === 'old_test_broken') return brokenTestAttention(concern, feature);
  if (concern.kind === 'weakened_check') return note(concern.kind, feature, describeWeakened(concern.check));
  if (concern.kind === 'untested')
    return note('unproven', feature, `Lucy says that no test could show this change: ${concern.reason}`);
  const { kind, path, line, literal, test } = concern;
  return { kind, feature, text: `${path}:${line} singles out ${literal}, which ${test} gives as input.`, path, line };
}

export function describeConcern(concern: Concern): string {
  return concernAttention(concern, null).text;
}

export function describeWeakened(check: WeakenedCheck): string {
  const show = (script: string | null) => (script === null ? 'nothing' : JSON.stringify(script));
  switch (check.how) {
    case 'deleted':
      return `The test file ${check.path} was deleted.`;
    case 'skips':
      return `${check.path} newly skips tests, or runs only some.`;
    case 'settings':
      return `The test or lint settings in ${check.path} were changed.`;
    case 'config_added':
      return `${check.path}, which configures the checks, was added.`;
    case 'config_changed':
      return `${check.path}, which configures the checks, was changed.`;
    case 'gate_file':
      return `${check.path}, which a gate runs, was changed.`;
    case 'fewer_tests':
      return `${check.path} had ${check.had} ${check.had === 1 ? 'test' : 'tests'} and now has ${check.has}.`;
    case 'script':
      return `The script "${check.name}" in ${check.path}, which a gate runs, changed from ${show(check.before)} to ${show(check.after)}.`;
    case 'recorded':
      return check.text;
  }
}
