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
}

export const RED_BEFORE_WORK = 'Gates are red before any work';
const TESTS_LISTED = 20;

export function newTrial(accepted: KnownFailure[] = []): Trial {
  return { status: 'due', red: [], obstacle: null, accepted, overruled: [], since: 0 };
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

/** A gate whose failures are all accepted has passed. It keeps its exit code and their names. */
export function excuse(result: GateResult, accepted: KnownFailure[]): GateResult {
  const failures = failuresOf(result);
  const known = failures.filter((failure) => isAmong(failure, accepted));
  if (known.length === 0) return result;
  if (isAcceptable(result) && known.length === failures.length) return { ...result, passed: true, output: '' };
  return {
    ...result,
    output: `${result.output}\n\nThese failed before any work, and do not count: ${nameTests(known)}`,
  };
}

/** The tests that failed in gates that passed. */
export function acceptedIn(gates: GateResult[]): KnownFailure[] {
  return gates.filter(({ passed }) => passed).flatMap(failuresOf);
}

export function nameTests(tests: { name: string }[]): string {
  const names = tests.slice(0, TESTS_LISTED).map(({ name }) => `"${name}"`);
  return [...names, ...(tests.length > TESTS_LISTED ? [`and ${tests.length - TESTS_LISTED} more`] : [])].join(', ');
}
