// What the test phase tests: the target, or after `--pr-each` one pull request at a time.

import type { Board, Feature } from '../../model/board.ts';
import { statusOf, workInRun } from '../../model/features.ts';
import { asAmended } from '../../model/meaning.ts';
import type { Pull } from '../../model/pulls.ts';
import { type History, runOf, type State } from '../../model/state.ts';

export function pullUnderTest(state: State): Pull | undefined {
  const [id] = runOf(state).test.pulls;
  return state.pulls.find((pull) => pull.id === id);
}

export function featuresUnderTest(history: History, board: Board): Feature[] {
  const keys = pullUnderTest(history.state)?.features.map(({ key }) => key);
  const features = keys ? board.features.filter(({ key }) => keys.includes(key)) : featuresOfSprints(history, board);
  return features.map((feature) => asAmended(feature, history.receipts.get(feature.key)));
}

/** The sprints that this run worked on, else the one in which a feature last landed, else the last with any done. */
function featuresOfSprints(history: History, board: Board): Feature[] {
  const landedAt = new Map(history.receipts.list().map(({ key, endedAt }) => [key, endedAt ?? 0]));
  const byLanding = (one: Feature, other: Feature) => (landedAt.get(one.key) ?? 0) - (landedAt.get(other.key) ?? 0);
  const completed = board.features.filter((feature) => statusOf(feature, history.state) === 'completed');
  const inRun = new Set(workInRun(history).map(({ key }) => key));
  const worked = board.features.filter(({ key }) => inRun.has(key));
  const sprints = new Set(
    (worked.length > 0 ? worked : completed.sort(byLanding).slice(-1)).map(({ sprint }) => sprint),
  );
  return board.features.filter(({ sprint }) => sprints.has(sprint));
}
