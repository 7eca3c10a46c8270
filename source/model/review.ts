import { type Finding, isSerious } from './replies.ts';
import type { FeatureRecord, Iteration, TestFailure, TrackedFinding } from './state.ts';

export type Verdict = 'verified' | 'unverified' | 'overridden';

export function verdictOf({ approval, gates, review }: FeatureRecord): Verdict {
  if (approval === 'overridden') return 'overridden';
  const gated = gates.some(({ name }) => name !== 'setup');
  return gated && review?.criteria.every(({ met }) => met) ? 'verified' : 'unverified';
}

export function openFindings(record: FeatureRecord): TrackedFinding[] {
  return record.findings.filter(({ closed }) => !closed);
}

export function describeFinding({ severity, title, detail, path }: Finding): string {
  return `- [${severity}] ${title}${path ? ` (${path})` : ''}${detail ? `: ${detail}` : ''}`;
}

/** What in Peter's review holds the feature back. */
export function describeObjections(record: FeatureRecord): string {
  const unmet = (record.review?.criteria ?? []).flatMap(({ text, met, evidence }, position) =>
    met === false ? [`- Criterion ${position + 1} is not met: ${text}${evidence ? ` (${evidence})` : ''}`] : [],
  );
  return [...openFindings(record).filter(isSerious).map(describeFinding), ...unmet].join('\n');
}

export function failuresToFix(iteration: Iteration | undefined): TestFailure[] {
  return iteration?.failures.filter(({ kind }) => kind === 'code' || kind === 'test') ?? [];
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
