import { KEYS } from '../keys.ts';
import { memoLast } from '../store/memo-last.ts';
import { type Line, muted, span, widthOf } from '../text/line.ts';

const COLUMN = 48;

function groupsOf(isBrief: boolean): Line[][] {
  return Object.entries(KEYS).map(([heading, bindings]) => [
    [span(heading, 'heading')],
    ...Object.values(bindings).map(({ keys, hint, does }) => [
      span(keys.join(' '), 'key'),
      span(' '.repeat(11 - keys.join(' ').length)),
      span(isBrief ? hint : does),
    ]),
    [],
  ]);
}

/** The groups of keys, in as many columns as fit. */
export const helpLines = memoLast((width: number): Line[] => {
  const groups = groupsOf(width < COLUMN);
  const count = Math.max(1, Math.floor(width / COLUMN));
  const perColumn = Math.ceil(groups.length / count);
  const columns = groups.flatMap((_, index) =>
    index % perColumn === 0 ? [groups.slice(index, index + perColumn).flat()] : [],
  );
  const height = Math.max(...columns.map(({ length }) => length)) - 1;
  return Array.from({ length: height }, (_, row) =>
    columns.flatMap((column, index) =>
      index < columns.length - 1 ? padded(column[row] ?? [], Math.floor(width / count)) : (column[row] ?? []),
    ),
  );
});

const padded = (line: Line, width: number): Line => [...line, span(' '.repeat(Math.max(0, width - widthOf(line))))];

/** Each line fits beside the board at 80 columns. */
export const WELCOME: Line[] = [
  [span('From an idea to tested, committed code.', 'strong')],
  [],
  [muted('plan  '), span('Jeff', 'jeff'), span(' asks what you want.')],
  [span('      '), span('Robin', 'robin'), span(' plans, and '), span('Neo', 'neo'), span(' objects.')],
  [span('      You approve the plan.')],
  [muted('code  '), span('Lucy', 'lucy'), span(' writes each feature.')],
  [span('      The gates run, and '), span('Peter', 'peter'), span(' reviews.')],
  [span('      It lands as a commit.')],
  [muted('test  '), span('Amy', 'amy'), span(' tries it as a user would.')],
];
