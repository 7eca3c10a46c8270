// What `measureProof` in proof/measure.ts finds. Paths are relative to the project's folder.

import { z } from 'zod';

export const PROOF_MODES = ['retry', 'require', 'record', 'off'] as const;

const brokenTestSchema = z.object({ name: z.string(), file: z.string().nullable(), message: z.string() });
export type BrokenTest = z.infer<typeof brokenTestSchema>;

/** The code `from` was replaced with `to`. */
const breakSchema = z.object({ path: z.string(), line: z.number(), from: z.string(), to: z.string() });
export type Break = z.infer<typeof breakSchema>;

export const proofSchema = z.object({
  grade: z.enum(['proven', 'unproven', 'exempt']),
  /** Whole sentences. */
  reason: z.string(),
  /** Set when the grade is `unproven` for a cause that better tests would not remove. */
  noAnswer: z.enum(['no_test_gate', 'unreadable_results', 'out_of_time', 'in_place', 'sandbox']).nullable(),
  /** Whether a new or changed test fails, in any way, on the old source. Null if that was not measured. */
  failsWithoutChange: z.boolean().nullable(),
  oldTestsBroken: z.array(brokenTestSchema),
  breaks: z.object({ tried: z.number(), noticed: z.number() }),
  unnoticedBreaks: z.array(breakSchema),
  seconds: z.number(),
});
export type Proof = z.infer<typeof proofSchema>;

/** The proof as `report --json` and `prove --json` print it. */
export function proofJson({ grade, reason, failsWithoutChange, oldTestsBroken, breaks, seconds }: Proof) {
  return {
    grade,
    reason,
    fails_without_change: failsWithoutChange,
    old_tests_broken: oldTestsBroken.map(({ name }) => name),
    breaks,
    seconds,
  };
}
