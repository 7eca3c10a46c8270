// Which work a report is about. It comes from the journal alone, so archived sprints are still there.

import { UsageError } from '../errors.ts';
import type { Evidence } from '../model/attempt.ts';
import { listWork, workOn } from '../model/features.ts';
import type { History, Run } from '../model/state.ts';

export const NO_RECEIPTS = 'There are no receipts yet.';

export interface ReportScope {
  /** Empty if one feature was named. */
  sprints: string[];
  features: Evidence[];
  /** Their run, if what concerns it as a whole belongs in the report too. */
  run: Run | null;
}

/** `id` names a feature or a sprint. Without it, the report is about the sprints of the latest work. */
export function scopeOf(history: History, id?: string): ReportScope {
  const { run, attempts } = history.state;
  const started = listWork(history).filter(({ key, stage }) => stage === 'landed' || attempts[key]?.work);
  const named = (same: (name: string) => boolean) => started.findLast((work) => same(work.id) || same(work.key));
  const match = named((name) => name === id) ?? named((name) => name.toLowerCase() === id?.toLowerCase());
  const feature = match && workOn(history, match.key);
  if (feature) return { sprints: [], features: [feature], run: null };

  const latest = started.filter((work) => work.run === run?.id);
  const sprints = id
    ? [id]
    : [...new Set((latest.length > 0 ? latest : started.slice(-1)).map(({ sprint }) => sprint))];
  const features = started
    .filter(({ sprint }) => sprints.includes(sprint))
    .flatMap(({ key }) => workOn(history, key) ?? []);
  if (id && features.length === 0)
    throw new UsageError(`There is no receipt for ${id}: harness has not worked on a feature or sprint of that id.`);
  return { sprints, features, run: !id || latest.some(({ sprint }) => sprint === id) ? run : null };
}

/** Amy may have tried features that the user ticked, which have no receipts. */
export function isEmpty({ features, run }: ReportScope): boolean {
  return features.length === 0 && !run?.test.iterations.length;
}
