import { KEYS } from '../keys.ts';
import { memoLast } from '../memo-last.ts';
import { type Line, span, spread } from '../text/line.ts';

const COLUMN = 48;

const GROUPS: Line[][] = Object.entries(KEYS).map(([heading, bindings]) => [
  [span(heading, 'heading')],
  ...Object.values(bindings).map(({ keys, does }) => [span(keys.join(' ').padEnd(11), 'key'), span(does)]),
  [],
]);

/** The groups of keys, in as many columns as fit. */
export const helpLines = memoLast((width: number): Line[] => {
  const perColumn = Math.ceil(GROUPS.length / Math.max(1, Math.floor(width / COLUMN)));
  const columns = GROUPS.flatMap((_, index) =>
    index % perColumn === 0 ? [GROUPS.slice(index, index + perColumn).flat()] : [],
  );
  const height = Math.max(...columns.map(({ length }) => length)) - 1;
  return Array.from({ length: height }, (_, row) =>
    columns.flatMap((column, index) =>
      index < columns.length - 1 ? spread(column[row] ?? [], [], COLUMN) : (column[row] ?? []),
    ),
  );
});
