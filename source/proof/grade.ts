import type { Break, Proof } from '../model/proof.ts';
import { plural } from '../text/quantities.ts';

/** With fewer, that none was noticed may be chance. */
const ENOUGH_TO_DOUBT = 3;

/** How the new tests fare on the old source. */
export type WithoutChange =
  | { outcome: 'assertion' | 'reproduced_crash'; test: string }
  | { outcome: 'other_failure' | 'cannot_run' | 'pass' | 'none_ran' };

export interface TriedBreak extends Break {
  /** `crash` covers a hang too. */
  outcome: 'assertion' | 'crash' | 'unnoticed';
}

export type Grade = Pick<Proof, 'grade' | 'reason' | 'noAnswer'>;
type Counts = Proof['breaks'];

export const EXEMPT: Grade = { grade: 'exempt', reason: 'No source code changed.', noAnswer: null };
export const NO_TEST_GATE = unproven('No gate runs tests. If one does, give it `tests: true`.', 'no_test_gate');
export const IN_PLACE = unproven('With --vcs off there is no lane in which to measure the tests.', 'in_place');
export const NO_NEW_TEST = unproven('The change adds or edits no test.');
export const UNREADABLE = unproven(
  'The test results cannot be read one by one. Have the runner print TAP or write JUnit XML.',
  'unreadable_results',
);

function unproven(reason: string, noAnswer: Proof['noAnswer'] = null): Grade {
  return { grade: 'unproven', reason, noAnswer };
}

function proven(reason: string): Grade {
  return { grade: 'proven', reason, noAnswer: null };
}

/** Where the breaks are the only evidence, a crash says nothing either way, since an empty test crashes too. */
export function countBreaks(without: WithoutChange, breaks: TriedBreak[]): Counts {
  const counted = 'test' in without ? breaks : breaks.filter(({ outcome }) => outcome !== 'crash');
  return { tried: counted.length, noticed: counted.filter(({ outcome }) => outcome !== 'unnoticed').length };
}

export function gradeOf(without: WithoutChange, { tried, noticed }: Counts, ranOutOfTime: boolean): Grade {
  const share = `${noticed} of ${plural(tried, 'break')}`;
  if ('test' in without) {
    const how = without.outcome === 'assertion' ? 'fails by an assertion' : 'reproduces a crash';
    const fails = `The test "${without.test}" ${how} without the change`;
    if (tried >= ENOUGH_TO_DOUBT && noticed === 0)
      return unproven(`${fails}, but the new tests noticed none of ${tried} breaks in it.`);
    return proven(tried > 0 ? `${fails}, and the new tests noticed ${share} in it.` : `${fails}.`);
  }
  if (without.outcome === 'none_ran') return unproven('The gates ran no test. Check that they find the new ones.');
  if (without.outcome === 'pass') return unproven('The new and changed tests pass without the change too.');

  const weak =
    without.outcome === 'cannot_run'
      ? 'The new tests cannot be run without the change'
      : 'Without the change the new tests only crash or do not build';
  if (noticed > 0 && noticed * 2 >= tried)
    return proven(`The new tests need the change, and their assertions noticed ${share} in it.`);
  if (ranOutOfTime) return unproven(`${weak}, and the time for breaks ran out. Raise proof.seconds.`, 'out_of_time');
  if (tried === 0) return unproven(`${weak}, as empty tests would, and no break in it could show more.`);
  return unproven(`${weak}, and their assertions noticed ${noticed > 0 ? 'only ' : ''}${share} in it.`);
}
