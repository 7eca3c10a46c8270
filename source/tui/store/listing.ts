import type { Board, Feature, Sprint } from '../../model/board.ts';
import { completedKeys, plannedOrder, statusOf, unfinishedFeatures } from '../../model/features.ts';
import { EMPTY_STATE, type State } from '../../model/state.ts';
import type { Steering } from '../../model/steering.ts';
import { memoLast } from './memo-last.ts';

const SHORT_ID = 8;
const PLANNED_SHOWN = 12;

type BoardRow = { feature: Feature } | { sprint: Sprint; done: number; total: number };

/** The board in the form that frames need. It is worked out once for each change, so a key costs the same on any board. */
export function listingOf({ board, state, filter }: { board: Board | null; state: State; filter: string }) {
  return list(board, state.attempts, state.steering, state.pulls, filter);
}

const list = memoLast(
  (board: Board | null, attempts: State['attempts'], steering: Steering, pulls: State['pulls'], filter: string) => {
    const state = { ...EMPTY_STATE, attempts, steering, pulls };
    const features = board?.features ?? [];
    const completed = board ? completedKeys(board, state) : new Set<string>();
    const unfinished = board ? unfinishedFeatures(board, state) : [];
    const planned = board ? plannedOrder(board, state, PLANNED_SHOWN) : [];
    const wanted = filter.toLowerCase();
    const isWanted = (feature: Feature) =>
      `${feature.id} ${feature.title} ${statusOf(feature, state)}`.toLowerCase().includes(wanted);

    const sprints = board?.sprints ?? [];
    const members = new Map(sprints.map(({ id }): [string, Feature[]] => [id, []]));
    for (const feature of features) members.get(feature.sprint)?.push(feature);
    const rowsOf = (some: Feature[]) => (filter ? some.filter(isWanted) : some).map((feature) => ({ feature }));
    const rows: BoardRow[] =
      sprints.length < 2
        ? rowsOf(features)
        : sprints.flatMap((sprint) => {
            const all = members.get(sprint.id) ?? [];
            const [own, done] = [rowsOf(all), all.filter(({ key }) => completed.has(key)).length];
            return filter && own.length === 0 ? [] : [{ sprint, done, total: all.length }, ...own];
          });
    const shown = rows.flatMap((row) => ('feature' in row ? [row.feature] : []));

    return {
      ...namesOf(board),
      rows,
      shown,
      /** These give a feature's index in `shown` and in `rows`, by its key. */
      positions: new Map(shown.map(({ key }, index) => [key, index])),
      rowPositions: new Map(rows.map((row, index) => ['feature' in row ? row.feature.key : '', index])),
      completed,
      total: features.filter(({ key, cancelled }) => !cancelled || completed.has(key)).length,
      unfinished,
      blocked: unfinished.filter((feature) => statusOf(feature, state) === 'blocked'),
      planned,
      next: planned[0] ?? unfinished[0],
      sprint: sprints.find(({ id }) => id === unfinished[0]?.sprint) ?? sprints.at(-1),
    };
  },
);

const namesOf = memoLast((board: Board | null) => {
  const features = board?.features ?? [];
  const endOf = (id: string) => (id.length > SHORT_ID && /[^-_/]+$/.exec(id)?.[0]) || id;
  const endsDiffer = new Set(features.map(({ sprint, id }) => `${sprint}/${endOf(id)}`)).size === features.length;
  const shortIds = new Map(features.map(({ key, id }) => [key, endsDiffer ? endOf(id) : id]));
  const longest = (ids: string[]) => ids.reduce((most, id) => Math.max(most, id.length), 0);
  return {
    byKey: new Map(features.map((feature) => [feature.key, feature])),
    /** The end of each id, where that is enough to tell it from the others in its sprint. */
    shortIds,
    idWidths: { whole: longest(features.map(({ id }) => id)), short: longest([...shortIds.values()]) },
  };
});
