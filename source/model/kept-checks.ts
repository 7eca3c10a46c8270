// Amy proposes a check, and the harness runs it and keeps what it gave. `status` loads this, so it loads no schema.

import type { z } from 'zod';
import { type Attention, note } from './attention.ts';
import type { Reply } from './replies.ts';
import type { checkResultSchema, startFailureSchema } from './schemas.ts';

/** Any more than this are not run. */
export const MOST_CHECKS = 30;

export type AmyCheck = Reply<'amy'>['checks'][number];
export type CheckResult = z.infer<typeof checkResultSchema>;
export type StartFailure = z.infer<typeof startFailureSchema>;

/** A check that is about to be run. */
export interface DueCheck extends AmyCheck {
  /** What the check that this one corrects had expected, if that was something else. */
  firstExpected: string | null;
}

export interface KeptCheck extends DueCheck, CheckResult {
  /** The key of the receipt that holds it. Null if its feature has none. */
  key: string | null;
  /** The code that it ran on. */
  commit: string;
}

interface Outcome {
  /** Amy could correct a check that had this outcome. */
  isHers: boolean;
  describe(check: KeptCheck): string;
}

const OUTCOMES: Record<CheckResult['outcome'], Outcome> = {
  held: { isHers: false, describe: (check) => `${subjectOf(check)} gave "${check.expect}"${endingOf(check)}` },
  missing: {
    isHers: true,
    describe: (check) => `${subjectOf(check)} did not give "${check.expect}"${endingOf(check)}`,
  },
  unfinished: {
    isHers: true,
    describe: (check) => `${subjectOf(check)} did not ${check.page ? 'load' : 'run to its end'}${endingOf(check)}`,
  },
  no_expect: { isHers: true, describe: (check) => `${subjectOf(check)} expects no text, so it shows nothing` },
  malformed: { isHers: true, describe: () => "it needs either a command, or a path on the app's own address" },
  no_start: { isHers: false, describe: () => 'a page needs a `start` command in harness.yaml' },
  no_app: { isHers: false, describe: () => 'the app did not start' },
  no_browser: { isHers: false, describe: () => 'a page needs Chrome or Chromium, and neither was found' },
  browser_failed: { isHers: false, describe: ({ output }) => `the browser did not start (${lastLineOf(output)})` },
  no_setup: { isHers: false, describe: () => 'set-up failed' },
  unclean: { isHers: false, describe: () => 'Amy changed files, and with --vcs off there is no clean copy' },
};

function subjectOf({ run, page }: AmyCheck): string {
  return page ? `the page ${page}` : `\`${run}\``;
}

function lastLineOf(output: string): string {
  return output.slice(output.lastIndexOf('\n') + 1);
}

function endingOf({ exitCode, status }: CheckResult): string {
  if (status !== null && status >= 400) return ` (HTTP ${status})`;
  return exitCode ? ` (exit ${exitCode})` : '';
}

export function resultOf(outcome: CheckResult['outcome'], seen: Partial<CheckResult> = {}): CheckResult {
  const nothing = { exitCode: null, status: null, output: '', consoleErrors: [], pictures: [], picturesLeftOut: 0 };
  return { ...nothing, seconds: 0, ...seen, outcome };
}

export function hasHeld({ outcome }: CheckResult): boolean {
  return outcome === 'held';
}

export function countHeld(results: CheckResult[]): string {
  return `Amy's checks: ${results.filter(hasHeld).length} of ${results.length} held`;
}

export function isForAmyToCorrect({ outcome }: CheckResult): boolean {
  return OUTCOMES[outcome].isHers;
}

export function describeCheck(check: KeptCheck): string {
  const { title, outcome, firstExpected } = check;
  const correction = firstExpected === null ? '' : ` Amy had first expected "${firstExpected}".`;
  return `${title}: ${OUTCOMES[outcome].describe(check)}.${correction}`;
}

export function checkAttention(checks: KeptCheck[], feature: string | null): Attention[] {
  return checks.filter((check) => !hasHeld(check)).map((check) => note('not_tried', feature, describeCheck(check)));
}

export function describeStartFailure({ run, hasExited, output }: StartFailure): string {
  const what = hasExited ? 'ended before it listened' : 'did not listen in time';
  return `The app did not start: \`${run}\` ${what} on $PORT.${output && ` It printed:\n${output}`}`;
}

export function isSameCheck(one: AmyCheck, other: AmyCheck): boolean {
  return isOnSameCriterion(one, other) && (['run', 'page', 'expect'] as const).every((key) => one[key] === other[key]);
}

export function isOnSameCriterion(one: Pick<AmyCheck, 'feature' | 'index'>, other: typeof one): boolean {
  return one.feature === other.feature && one.index === other.index;
}

/**
 * The checks to run after a reply. An earlier one runs again unless it has been corrected, so that Amy cannot lose one
 * by leaving it out, and a fix cannot break one unseen.
 */
export function checksDue(earlier: KeptCheck[], given: AmyCheck[]): DueCheck[] {
  const distinct = given.filter((check, at) => given.findIndex((other) => isSameCheck(check, other)) === at);
  const left = earlier.filter((old) => !distinct.some((check) => isSameCheck(old, check)));
  const due = distinct.map((check) => {
    const same = earlier.find((old) => isSameCheck(old, check));
    if (same) return { ...check, firstExpected: same.firstExpected };
    const wrong = left.filter((old) => !hasHeld(old) && isOnSameCriterion(old, check));
    const corrected = wrong.find(({ title }) => title === check.title) ?? wrong[0];
    if (corrected) left.splice(left.indexOf(corrected), 1);
    const hasNewExpectation = corrected?.outcome === 'missing' && corrected.expect !== check.expect;
    return { ...check, firstExpected: hasNewExpectation ? corrected.expect : null };
  });
  return [...left, ...due];
}

export function checkJson(check: KeptCheck) {
  const { index, title, run, page, expect, outcome, status, output, pictures, seconds, commit } = check;
  return {
    index,
    title,
    run,
    page,
    expect,
    first_expected: check.firstExpected,
    held: hasHeld(check),
    outcome,
    exit_code: check.exitCode,
    http_status: status,
    output,
    console_errors: check.consoleErrors,
    pictures,
    pictures_left_out: check.picturesLeftOut,
    seconds,
    commit,
  };
}
