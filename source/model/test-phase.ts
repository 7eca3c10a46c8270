import type { GateResult } from './gates.ts';
import type { Reply } from './replies.ts';

export type TestFailure = Reply<'amy'>['failures'][number];

export interface Iteration {
  gates: GateResult[];
  summary: string | null;
  /** Amy's, and one for each red gate. */
  failures: TestFailure[];
}

export interface TestPhase {
  step: 'gates' | 'amy' | 'verdict' | 'fixing';
  iterations: Iteration[];
  freeIterations: number;
  gates: GateResult[];
  fixes: string[];
  /** Amy's, from every iteration. */
  observations: string[];
}

export function newTestPhase(): TestPhase {
  return { step: 'gates', iterations: [], freeIterations: 0, gates: [], fixes: [], observations: [] };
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
