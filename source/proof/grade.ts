import { explainDenial } from '../checks/obstacles.ts';
import type { Denial } from '../model/gates.ts';
import type { Break, Proof } from '../model/proof.ts';
import { TURN_OFF } from '../sandbox/machine.ts';
import { plural } from '../text/quantities.ts';

/** With fewer, that none was noticed may be chance. */
const ENOUGH_TO_DOUBT = 3;

/** How the new tests fare on the old source. */
export type WithoutChange =
  | { outcome: 'assertion' | 'reproduced_crash'; test: string }
  | { outcome: 'other_failure' | 'cannot_run' | 'pass' | 'none_ran' | 'unread' };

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
export const PARTLY_READ = unproven(
  'A gate fails without the change, but the results of the new tests cannot be read from it. Give each test runner a gate of its own, and have it print TAP or write JUnit XML.',
  'unreadable_results',
);

export const NOT_REPEATABLE = unproven(
  'The tests fail when they are run again with nothing broken, so their failing on a break would say nothing.',
);
export const COPY_DESTROYED = unproven(
  "Without the change, or with a break in it, the tests deleted their own copy's dependencies, so no more could be measured. Your files were out of their reach.",
  'sandbox',
);
const ALLOW_SERVICES = 'If broken code may reach it, and so could empty the wrong one, set `proof.services: true`.';

/** For tests that pass as a gate, and not in the proof's tighter sandbox. */
export function refusedBySandbox(denial: Denial | null, hasNetwork: boolean): Grade {
  if (denial) return unproven(explainDenial('the proof', denial, false), 'sandbox');
  const reason = hasNetwork
    ? "The tests pass as a gate but not in the proof's sandbox, where they can write only to their own copy and $TMPDIR. List what else they need under `access.write`."
    : `The tests pass as a gate but not in the proof's sandbox, so they seem to need a service, such as a database. ${ALLOW_SERVICES}`;
  return unproven(reason, 'sandbox');
}

/** `sign` is the file or the variable that names the service. */
export function mayReachService(sign: string): Grade {
  const reason = `${sign} names a service, such as a database, and this kernel cannot keep broken code from it.`;
  return unproven(`${reason} ${ALLOW_SERVICES}`, 'sandbox');
}

export function noSandbox(lack: string): Grade {
  const reason = `This machine has no sandbox (${lack}), so no code was broken. To break it with all your rights: ${TURN_OFF}`;
  return unproven(reason, 'sandbox');
}

function unproven(reason: string, noAnswer: Proof['noAnswer'] = null): Grade {
  return { grade: 'unproven', reason, noAnswer };
}

function proven(reason: string): Grade {
  return { grade: 'proven', reason, noAnswer: null };
}

/** Where the breaks are the only evidence, a crash says nothing either way, since an empty test crashes too. */
export function countBreaks(without: WithoutChange, breaks: TriedBreak[]): Counts {
  const counted = 'test' in without ? breaks : breaks.filter(({ outcome }) => outcome !== 'crash');
  return {
    tried: counted.length,
    noticed: counted.filter(({ outcome }) => outcome !== 'unnoticed').length,
    skipped: 0,
  };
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
