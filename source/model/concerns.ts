import { z } from 'zod';
import type { Evidence, Judgement } from './attempt.ts';
import { type Attention, attentionFromProof } from './attention.ts';

/** The source compares against `literal`, or keys on it, and a new test gives it as input. */
export const specialCaseSchema = z.object({
  path: z.string(),
  line: z.number(),
  literal: z.string(),
  test: z.string(),
});
export type SpecialCase = z.infer<typeof specialCaseSchema>;

export function specialCaseAttention({ path, line, literal, test }: SpecialCase, feature: string | null): Attention {
  const text = `${path}:${line} singles out ${literal}, which ${test} gives as input.`;
  return { kind: 'special_case', feature, text, path, line };
}

/** What the harness noticed in the work, and cannot tell right from wrong. Peter judges each. */
export function concernsOf({ id, proof, weakened, specialCases }: Evidence): Attention[] {
  return [
    ...(proof ? attentionFromProof(proof, id) : []).filter(({ kind }) => kind === 'old_test_broken'),
    ...weakened.map((text): Attention => ({ kind: 'weakened_check', feature: id, text, path: null, line: null })),
    ...specialCases.map((specialCase) => specialCaseAttention(specialCase, id)),
  ];
}

export function judgementOf({ review }: Evidence, { text }: Attention): Judgement | undefined {
  return review?.judgements.find(({ concern }) => concern === text);
}
