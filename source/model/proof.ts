// What `measureProof` in proof/measure.ts finds. Paths are relative to the project's folder.

import { z } from 'zod';
import { totalLines } from './gaps.ts';

export const PROOF_MODES = ['retry', 'require', 'record', 'off'] as const;

const brokenTestSchema = z.object({ name: z.string(), file: z.string().nullable(), message: z.string() });
export type BrokenTest = z.infer<typeof brokenTestSchema>;

/** The code `from` was replaced with `to`. */
const breakSchema = z.object({ path: z.string(), line: z.number(), from: z.string(), to: z.string() });
export type Break = z.infer<typeof breakSchema>;

/** The changed lines of one file that can be executed, in order, by whether a test runs them. */
const fileLinesSchema = z.object({ path: z.string(), run: z.array(z.number()), notRun: z.array(z.number()) });
export type FileLines = z.infer<typeof fileLinesSchema>;

/** Something in a changed file that the proof left out. `line` is the first that it concerns. */
const omissionSchema = z.object({
  path: z.string(),
  line: z.number(),
  /** `language`: nothing of the file was measured. `lines`: its lines could not be traced. The others are about breaks. */
  why: z.enum(['language', 'lines', 'out_of_time', 'not_compiled', 'too_many']),
  /** How many breaks were left out. */
  breaks: z.number(),
});
export type Omission = z.infer<typeof omissionSchema>;

/** A comment in the code that takes a changed line out of the proof. */
const excuseSchema = z.object({ path: z.string(), line: z.number(), reason: z.string() });
export type Excuse = z.infer<typeof excuseSchema>;

export const proofSchema = z.object({
  grade: z.enum(['proven', 'unproven', 'exempt']),
  /** Whole sentences. */
  reason: z.string(),
  /** Set when the grade is `unproven` for a cause that better tests would not remove. */
  noAnswer: z.enum(['no_test_gate', 'unreadable_results', 'out_of_time', 'in_place', 'sandbox']).nullable(),
  /** Whether a new or changed test fails, in any way, on the old source. Null if that was not measured. */
  failsWithoutChange: z.boolean().nullable(),
  oldTestsBroken: z.array(brokenTestSchema),
  /** Null if no lines were measured. */
  lines: z.array(fileLinesSchema).nullable(),
  breaks: z.object({ tried: z.number(), noticed: z.number(), skipped: z.number() }),
  unnoticedBreaks: z.array(breakSchema),
  omissions: z.array(omissionSchema),
  excuses: z.array(excuseSchema),
  seconds: z.number(),
});
export type Proof = z.infer<typeof proofSchema>;

/** Another proof for the landed feature `key`. `endedAt` tells its receipt from a later one. */
export const remeasuredSchema = z.object({ key: z.string(), endedAt: z.number(), proof: proofSchema });
export type Remeasured = z.infer<typeof remeasuredSchema>;

/** What a proof holds when no test was run. */
export const NOTHING_MEASURED: Omit<Proof, 'grade' | 'reason' | 'noAnswer'> = {
  failsWithoutChange: null,
  oldTestsBroken: [],
  lines: null,
  breaks: { tried: 0, noticed: 0, skipped: 0 },
  unnoticedBreaks: [],
  omissions: [],
  excuses: [],
  seconds: 0,
};

/** The proof as `report --json` and `prove --json` print it. */
export function proofJson({ grade, reason, failsWithoutChange, oldTestsBroken, lines, breaks, seconds }: Proof) {
  return {
    grade,
    reason,
    fails_without_change: failsWithoutChange,
    old_tests_broken: oldTestsBroken.map(({ name }) => name),
    lines: lines && totalLines(lines),
    breaks,
    seconds,
  };
}
