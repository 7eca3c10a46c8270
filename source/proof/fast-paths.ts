// A fast path tries many breaks with one build and one start of a test runner. What it leaves open gets a run of its own.

import type { Failure } from '../checks/results/test-results.ts';
import type { Gate } from '../model/gates.ts';
import type { Launcher } from '../processes/launcher.ts';
import { cargoTest } from './cargo-test.ts';
import type { FileTest } from './change.ts';
import { goTest } from './go-test.ts';
import { nodeFastPath } from './node/fast-path.ts';
import type { FilePlan, PlannedBreak } from './plan.ts';
import { pytest } from './pytest.ts';
import type { AdjustGate, TestRun } from './run-tests.ts';
import type { Hits } from './trace.ts';

export const FAST_PATHS: FastPath[] = [nodeFastPath, goTest, cargoTest, pytest];

export interface FastPath {
  /** Its hits go to the log `hits-NAME`. */
  name: string;
  /** Called with the switched source in place, before the control. Null if the project is not for this runner. */
  join(trial: BreakTrial): FastRun | null;
}

export interface BreakTrial {
  /** The project's folder in the lane. */
  directory: string;
  /** The trace folder, which also takes a fast path's own files. It is emptied before each control. */
  folder: string;
  gates: Gate[];
  files: FilePlan[];
  /** Those that are switches, in the order to try them. */
  breaks: PlannedBreak[];
  /** These tests are the likeliest to notice a break. */
  newTests: FileTest[];
  /** The time for all breaks together. */
  seconds: number;
  /** How long the tests took as a gate. */
  usualSeconds: number;
  signal: AbortSignal;
  onProgress(sentence: string): void;
  /** Runs a command in the proof's sandbox, and then takes back what it wrote outside the trace folder. */
  exec<T>(command: (launcher: Launcher) => Promise<T>): Promise<T>;
  /** Runs the test gates again in the same way, as after a break that killed the runner. */
  runTests(adjust: AdjustGate, seconds: number): Promise<TestRun>;
}

export interface FastRun {
  /** Changes each gate of the control. The tests' own results must stay as they are with nothing broken. */
  adjust?: AdjustGate;
  /** Called after a green control. A break that it leaves out is undecided. `deadline` is by `performance.now()`. */
  finish(control: { run: TestRun; hits: Hits; deadline: number }): Promise<Map<number, BreakResult>>;
  /** Called after a red control. If a break took the runner down, it gives the results that stand, with that one's. */
  salvage?(): Map<number, BreakResult>;
}

export interface BreakResult {
  /** `crash` covers a hang too. `unnoticed` means that every test which this fast path saw reach the break passed. */
  outcome: 'assertion' | 'crash' | 'unnoticed' | 'not_compiled' | 'undecided';
  /** The tests that failed, where they are known. A new test among them saves a run. */
  failures?: Pick<Failure, 'name' | 'file' | 'frames'>[];
}

/** One runner is enough to notice a break, but it is unnoticed only if all that reached it say so. */
export function agreedResult(
  id: number,
  watchers: Set<string>,
  answers: Map<string, Map<number, BreakResult>>,
): BreakResult {
  const given = [...answers.values()].flatMap((results) => results.get(id) ?? []);
  const [decisive] = ['assertion', 'crash', 'not_compiled'].flatMap((kind) =>
    given.filter(({ outcome }) => outcome === kind),
  );
  const isUnnoticed = [...watchers].every((name) => answers.get(name)?.get(id)?.outcome === 'unnoticed');
  return decisive ?? { outcome: isUnnoticed ? 'unnoticed' : 'undecided' };
}
