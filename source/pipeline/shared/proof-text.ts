import { describeBreak } from '../../model/attention.ts';
import type { Proof } from '../../model/proof.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { plural } from '../../text/quantities.ts';

const TESTS_LISTED = 20;

export function describeGrade({ grade, reason }: Proof): string {
  return `The change is ${grade}. ${reason}`;
}

/** The grade, then a line for each measurement that was made and for each thing that it found. */
export function describeProof(proof: Proof): string[] {
  const { failsWithoutChange, oldTestsBroken, breaks, unnoticedBreaks } = proof;
  return [
    describeGrade(proof),
    failsWithoutChange !== null && `Without the change, the new tests ${failsWithoutChange ? 'fail' : 'still pass'}.`,
    ...oldTestsBroken
      .slice(0, TESTS_LISTED)
      .map(({ name, message }) => `The old test "${name}" fails on the new code: ${oneLine(clip(message, 300))}`),
    oldTestsBroken.length > TESTS_LISTED && `In all, ${oldTestsBroken.length} old tests fail on the new code.`,
    breaks.tried > 0 && `The tests noticed ${breaks.noticed} of ${plural(breaks.tried, 'break')} in the changed lines.`,
    ...unnoticedBreaks.map((made) => `Not noticed: at ${made.path}:${made.line}, ${describeBreak(made)}.`),
  ].filter((line) => typeof line === 'string');
}
