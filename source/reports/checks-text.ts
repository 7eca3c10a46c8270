// What Amy tried and what she could not. Each caller makes the text safe for its own medium.

import type { Evidence } from '../model/attempt.ts';
import { describeCheck, hasHeld, type KeptCheck } from '../model/kept-checks.ts';
import type { Run } from '../model/state.ts';
import { latestIterations } from '../model/test-phase.ts';
import { fenced, joinParts } from '../text/markdown.ts';
import { clip, oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';

const LONGEST_OUTPUT = 600;

export const NOT_TRIED_HEADING = 'What was not tried, or did not hold';
export const TRIED_HEADING = 'What was tried';

export function checksInRun(run: Run | null): KeptCheck[] {
  return run ? latestIterations(run.test).flatMap(({ checks }) => checks) : [];
}

/** The features' checks, and those of the run that belong to no receipt. */
export function checksOfWork(features: Evidence[], run: Run | null): KeptCheck[] {
  return [...features.flatMap(({ checks }) => checks), ...checksInRun(run).filter(({ key }) => key === null)];
}

export function describePicturesLeftOut(count: number): string {
  return `${plural(count, 'file')} left out: too large, too many, or no plain picture.`;
}

export function checkLine(check: KeptCheck): string {
  const { feature, index, consoleErrors, picturesLeftOut } = check;
  const subject = feature && `${feature}${index === null ? '' : `, criterion ${index}`}:`;
  return [
    hasHeld(check) ? '✓' : '✗',
    subject,
    describeCheck(check),
    consoleErrors.length > 0 && `Errors in its console: ${consoleErrors.join('; ')}`,
    picturesLeftOut > 0 && describePicturesLeftOut(picturesLeftOut),
  ]
    .filter(Boolean)
    .join(' ');
}

export function checksWithOutput(checks: KeptCheck[]): string {
  const describe = (check: KeptCheck) => [
    oneLine(checkLine(check)),
    fenced(clip(check.output, LONGEST_OUTPUT)),
    ...check.pictures.map((file) => `Picture: \`${file}\``),
  ];
  return joinParts(...checks.map((check) => describe(check).filter(Boolean).join('\n')));
}
