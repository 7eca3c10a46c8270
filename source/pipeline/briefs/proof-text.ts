import { describeBreak } from '../../model/attention.ts';
import type { Proof } from '../../model/proof.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { plural } from '../../text/quantities.ts';

const TESTS_LISTED = 20;

const GRADES: Record<Proof['grade'], string> = {
  proven: 'The change is tested.',
  unproven: 'The change is not shown to be tested.',
  exempt: 'No test was required.',
};

export function describeGrade({ grade, reason }: Proof): string {
  return `${GRADES[grade]} ${reason}`;
}

/** The grade, each measurement that was made, and each thing that they found: a line each. */
export function describeProof(proof: Proof): string[] {
  const { failsWithoutChange, breaks } = proof;
  return [
    describeGrade(proof),
    failsWithoutChange !== null && `A new test fails without the change: ${failsWithoutChange ? 'yes' : 'no'}.`,
    breaks.tried > 0 && `The tests noticed ${breaks.noticed} of ${plural(breaks.tried, 'break')} in the changed lines.`,
    ...findingsOf(proof),
  ].filter((line) => typeof line === 'string');
}

/** For a reviewer, or someone who is watching. The grade's reason gives the gist of the measurements. */
export function summariseProof(proof: Proof): string {
  return [describeGrade(proof), ...findingsOf(proof)].join('\n');
}

function findingsOf({ oldTestsBroken, unnoticedBreaks }: Proof): string[] {
  return [
    ...oldTestsBroken
      .slice(0, TESTS_LISTED)
      .map(({ name, message }) => `The old test "${name}" fails on the new code: ${oneLine(clip(message, 300))}`),
    ...(oldTestsBroken.length > TESTS_LISTED ? [`In all, ${oldTestsBroken.length} old tests fail.`] : []),
    ...unnoticedBreaks.map((made) => `Not noticed: at ${made.path}:${made.line}, ${describeBreak(made)}.`),
  ];
}
