import { explainDenial } from '../checks/obstacles.ts';
import { totalLines } from '../model/gaps.ts';
import type { Denial } from '../model/gates.ts';
import type { Proof } from '../model/proof.ts';
import { TURN_OFF } from '../sandbox/machine.ts';
import { nameSome, plural } from '../text/quantities.ts';
import type { BreakFindings } from './breaks.ts';

const PERCENT_TO_RUN = 80;
/** When the time runs out, fewer breaks than this do not speak for those that were left out. */
const SMALLEST_SAMPLE = 4;
const MOST_NAMED = 3;

/** How the new tests fare on the old source. */
export type WithoutChange =
  | { outcome: 'assertion' | 'reproduced_crash'; test: string }
  | { outcome: 'other_failure' | 'cannot_run' | 'pass' | 'none_ran' | 'unread' };

export type Grade = Pick<Proof, 'grade' | 'reason' | 'noAnswer'>;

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

export function gradeOf(without: WithoutChange, findings: BreakFindings): Grade {
  if (without.outcome === 'none_ran') return unproven('The gates ran no test. Check that they find the new ones.');
  if (without.outcome === 'pass') return unproven('The new and changed tests pass without the change too.');
  const gap = gapInLines(findings);
  return gap ? unproven(gap) : gradeByBreaks(without, findings);
}

function gradeByBreaks(without: WithoutChange, { tried, omissions }: BreakFindings): Grade {
  const count = (wanted: string) => tried.filter(({ outcome }) => outcome === wanted).length;
  // A break that crashes the tests says nothing either way, since an empty test crashes too.
  const [noticed, telling] = [count('assertion'), count('assertion') + count('unnoticed')];
  const share = `${noticed} of ${plural(telling, 'break')}${count('crash') > 0 ? ' that did not crash them' : ''}`;
  const late = omissions.reduce((sum, { why, breaks }) => sum + (why === 'out_of_time' ? breaks : 0), 0);
  const lateness = late > 0 ? ' The time for breaks ran out. Raise proof.seconds.' : '';
  const fails = describeFailure(without);
  if (noticed > 0 && noticed * 2 >= telling) {
    const found = `${fails}, and the tests' assertions noticed ${share}`;
    const isEnough = telling >= SMALLEST_SAMPLE || noticed * 2 >= telling + late;
    return isEnough
      ? proven(`${found}.${lateness}`)
      : unproven(`${found}, too few to judge by.${lateness}`, 'out_of_time');
  }
  if (telling > 0) {
    const couldTurn = (noticed + late) * 2 >= telling + late;
    const reason = `${fails}, but the tests' assertions noticed ${noticed > 0 ? 'only ' : ''}${share}.${lateness}`;
    return unproven(reason, couldTurn ? 'out_of_time' : null);
  }
  if (late > 0) return unproven(`${fails}.${lateness}`, 'out_of_time');
  if ('test' in without) return proven(`${fails}.`);
  return unproven(`${fails}, but so would empty tests, and no break in it could show more.`);
}

function describeFailure(without: WithoutChange): string {
  if (!('test' in without)) return 'The new tests need the change';
  const how = without.outcome === 'assertion' ? 'fails by an assertion' : 'reproduces a crash';
  return `The test "${without.test}" ${how} without the change`;
}

function gapInLines({ lines, notEntered }: BreakFindings): string | null {
  const { changed, run } = totalLines(lines ?? []);
  const places = notEntered.map(({ path, line }) => `${path}:${line}`);
  const gaps = [
    run * 100 < changed * PERCENT_TO_RUN && `Less than ${PERCENT_TO_RUN}% of the change is run by a test.`,
    places.length > 0 &&
      `No test enters the function${places.length > 1 ? 's' : ''} at ${nameSome(places, MOST_NAMED)}.`,
  ];
  return gaps.filter(Boolean).join(' ') || null;
}
