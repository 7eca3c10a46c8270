import { describeSkipped, gapsOf, reasonWithLines } from '../../model/gaps.ts';
import type { Proof } from '../../model/proof.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { firstOf, plural } from '../../text/quantities.ts';

const TESTS_LISTED = 20;
const GAPS_OF_A_KIND = 10;
const EXCUSES_LISTED = 50;
const LONGEST_TEXT = 600;

const GRADES: Record<Proof['grade'], string> = {
  proven: 'The change is tested.',
  unproven: 'The change is not shown to be tested.',
  exempt: 'No test was required.',
};

export function describeGrade(proof: Proof): string {
  return `${GRADES[proof.grade]} ${reasonWithLines(proof)}`;
}

/** The grade, each measurement that was made, and each thing that they found: a line each. */
export function describeProof(proof: Proof): string[] {
  const { failsWithoutChange, breaks } = proof;
  return [
    describeGrade(proof),
    failsWithoutChange !== null && `A new test fails without the change: ${failsWithoutChange ? 'yes' : 'no'}.`,
    breaks.tried > 0 && `Tests failed on ${breaks.noticed} of ${plural(breaks.tried, 'break')} in the changed lines.`,
    ...findingsOf(proof),
  ].filter((line) => typeof line === 'string');
}

/** For a reviewer, or someone who is watching. The grade's reason gives the gist of the measurements. */
export function summariseProof(proof: Proof): string {
  return [describeGrade(proof), ...findingsOf(proof)].join('\n');
}

export function describeExcuses({ excuses }: Proof): string[] {
  const lines = excuses.map(
    ({ path, line, reason }) =>
      `${path}:${line}: A comment takes this line out of the proof: ${brief(reason) || 'it gives no reason'}`,
  );
  return firstOf(lines, EXCUSES_LISTED);
}

const brief = (text: string, limit = LONGEST_TEXT) => oneLine(clip(text, limit));

function findingsOf(proof: Proof): string[] {
  const { oldTestsBroken } = proof;
  return [
    ...[describeSkipped(proof) ?? []].flat(),
    ...oldTestsBroken
      .slice(0, TESTS_LISTED)
      .map(({ name, message }) => `The old test "${name}" fails on the new code: ${brief(message, 300)}`),
    ...(oldTestsBroken.length > TESTS_LISTED ? [`In all, ${oldTestsBroken.length} old tests fail.`] : []),
    ...gapsOf(proof, GAPS_OF_A_KIND).map(({ path, line, text }) => `${path}:${line}: ${brief(text)}`),
    ...describeExcuses(proof),
  ];
}
