import type { GateResult } from './gates.ts';
import type { DueCheck, KeptCheck, StartFailure } from './kept-checks.ts';
import type { Reply } from './replies.ts';

export type TestFailure = Reply<'amy'>['failures'][number];

export interface Iteration {
  /** The id of the pull request that was tested, or null for the target. */
  pull: number | null;
  gates: GateResult[];
  summary: string | null;
  /** The failures that Amy reported, and one for each red gate. */
  failures: TestFailure[];
  notTried: string[];
  checks: KeptCheck[];
  startFailure: StartFailure | null;
  /** The checks that went back to Amy, which happens once in an iteration. */
  sentBack: KeptCheck[];
}

export interface TestPhase {
  /** At `correction`, Amy has her checks back. */
  step: 'gates' | 'amy' | 'checks' | 'correction' | 'verdict' | 'fixing';
  /** Amy's finished turns. */
  turns: number;
  iterations: Iteration[];
  freeIterations: number;
  gates: GateResult[];
  /** What the `checks` step is to run. */
  due: DueCheck[];
  fixes: string[];
  /** Amy's observations, from every iteration. */
  observations: string[];
  /** After `--pr-each` no one tree holds the work, so these pull requests are tested in turn. Tested ones leave the list. */
  pulls: number[];
}

export function newTestPhase(pulls: number[] = []): TestPhase {
  const progress = { turns: 0, iterations: [], freeIterations: 0 };
  return { step: 'gates', ...progress, gates: [], due: [], fixes: [], observations: [], pulls };
}

/** The last iteration on the target, or on each pull request. */
export function latestIterations({ iterations }: TestPhase): Iteration[] {
  return [...new Map(iterations.map((iteration) => [iteration.pull, iteration])).values()];
}

export function isToBeFixed({ kind }: TestFailure): boolean {
  return kind === 'code' || kind === 'test';
}

export function failuresToFix(iteration: Iteration | undefined): TestFailure[] {
  return iteration?.failures.filter(isToBeFixed) ?? [];
}

/** How the latest iteration's failures compare with the ones before it, by title. */
export function compareIterations(iterations: Iteration[]) {
  const titles = iterations.map((iteration) => failuresToFix(iteration).map(({ title }) => title));
  const [now = [], before] = titles.toReversed();
  const appeared = now.filter((title) => !before?.includes(title));
  return {
    fixed: before?.filter((title) => !now.includes(title)) ?? [],
    persisting: now.filter((title) => before?.includes(title)),
    regressed: before ? appeared : [],
  };
}
