import type { GateResult } from './gates.ts';

/** A fault outside the project's code, which no turn can fix. */
export interface Obstacle {
  title: string;
  /** The fix, then the evidence. */
  detail: string;
  /** The code may be the cause after all, so the user may hand it to Lucy. */
  isDoubtful: boolean;
}

/** A test that was red before any work. */
export interface KnownFailure {
  gate: string;
  name: string;
  file: string | null;
}

/** Set-up, the gates and a commit, tried on the project before any work. */
export interface Trial {
  /** `tried`: nobody has said yet what to do about the results. `recheck`: the user said to go on, whatever is red. */
  status: 'due' | 'tried' | 'recheck' | 'done';
  /** What was red, and has not been accepted. A commit that the hooks refused counts as a gate. */
  red: GateResult[];
  obstacle: Obstacle | null;
  accepted: KnownFailure[];
  /** The titles of the obstacles that the user has handed to Lucy. */
  overruled: string[];
  /** When Lucy was last asked to fix what is red. */
  since: number;
  /** Null until set-up has passed. `done` names the lanes that have been set up ahead of need. */
  readying: { setupLasts: boolean; done: string[] } | null;
}

export const RED_BEFORE_WORK = 'Gates are red before any work';
const TESTS_LISTED = 20;

export function newTrial(accepted: KnownFailure[] = []): Trial {
  return { status: 'due', red: [], obstacle: null, accepted, overruled: [], since: 0, readying: null };
}

/** Whether the gate is red for tests that have names, and ran all the others too. */
export function isAcceptable({ passed, exitCode, failingTests = [], stoppedEarly }: GateResult): boolean {
  return !passed && exitCode !== null && failingTests.length > 0 && !stoppedEarly;
}

export function failuresOf({ name: gate, failingTests = [] }: GateResult): KnownFailure[] {
  return failingTests.map(({ name, file }) => ({ gate, name, file }));
}

export function isAmong(failure: KnownFailure, others: KnownFailure[]): boolean {
  return others.some(({ gate, name, file }) => gate === failure.gate && name === failure.name && file === failure.file);
}

/** Tests may share a name, so each accepted failure excuses only one. */
function sortFailures(result: GateResult, accepted: KnownFailure[]): Record<'known' | 'fresh', KnownFailure[]> {
  const unused = [...accepted];
  const known: KnownFailure[] = [];
  const fresh: KnownFailure[] = [];
  for (const failure of failuresOf(result)) {
    const position = unused.findIndex((other) => isAmong(failure, [other]));
    if (position < 0) fresh.push(failure);
    else known.push(...unused.splice(position, 1));
  }
  return { known, fresh };
}

/** The failures that accepting these gates would add to those already accepted. */
export function toAccept({ red, accepted }: Trial): KnownFailure[] {
  return red.filter(isAcceptable).flatMap((gate) => sortFailures(gate, accepted).fresh);
}

/** A gate whose failures are all accepted has passed. It keeps its exit code and their names. */
export function excuse(result: GateResult, accepted: KnownFailure[]): GateResult {
  const { known, fresh } = sortFailures(result, accepted);
  if (known.length === 0) return result;
  if (isAcceptable(result) && fresh.length === 0) return { ...result, passed: true, output: '' };
  const repeats = fresh.filter((failure) => isAmong(failure, known));
  const notes = [
    result.stoppedEarly
      ? whyNotAcceptable(result)
      : `These failed before any work, and do not count: ${nameTests(known)}`,
    ...(repeats.length > 0
      ? [`More tests or subtests of these names fail now, and do count: ${nameTests(repeats)}`]
      : []),
  ];
  return { ...result, output: [result.output, ...notes].join('\n\n') };
}

export function whyNotAcceptable({ name }: GateResult): string {
  return (
    `The failures of gate ${name} cannot be accepted, because other tests or commands in it may not have run. ` +
    'That needs a runner that goes on after a failure, and a gate of its own for each command.'
  );
}

/** The tests that failed in gates that passed. */
export function acceptedIn(gates: GateResult[]): KnownFailure[] {
  return gates.filter(({ passed }) => passed).flatMap(failuresOf);
}

export function nameTests(tests: { name: string }[]): string {
  const distinct = [...new Set(tests.map(({ name }) => `"${name}"`))];
  const rest = distinct.length - TESTS_LISTED;
  return [...distinct.slice(0, TESTS_LISTED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(', ');
}
