import type { SprintDraft } from '../model/replies.ts';
import { describeCycle, orderByDependency } from './dependency-order.ts';

/** What keeps a drafted sprint off the board, a sentence each, for Robin to fix. */
export function draftFaults({ features }: SprintDraft, knownIds: string[]): string[] {
  if (features.length === 0) return ['The sprint has no features.'];
  const byKey = new Map(features.map((feature) => [feature.key, feature]));
  const known = new Set(knownIds);
  const faults = new Set<string>();
  for (const feature of features) {
    const { key, title, acceptance_criteria, dependencies } = feature;
    if (title.trim() === '') faults.add(`Feature "${key}" has no title.`);
    if (!acceptance_criteria.some((text) => text.trim())) faults.add(`Feature "${key}" has no acceptance criteria.`);
    if (byKey.get(key) !== feature) faults.add(`More than one feature has the key "${key}".`);
    for (const need of dependencies.filter((name) => !byKey.has(name) && !known.has(name))) {
      faults.add(
        `Feature "${key}" depends on "${need}", which is neither a key in this sprint nor an id on the board.`,
      );
    }
  }
  const { cycles } = orderByDependency(features, ({ dependencies }) =>
    dependencies.flatMap((key) => byKey.get(key) ?? []),
  );
  for (const cycle of cycles)
    faults.add(`The dependencies form a cycle: ${describeCycle(cycle.map(({ key }) => key))}.`);
  return [...faults];
}
