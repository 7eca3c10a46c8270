import { memo, useMemo, useState } from 'react';
import type { CodeLine } from '../../model/steering.ts';
import type { DiffFile } from '../diff/parse.ts';
import { type DiffRow, diffRows, findAgain, findStart, type Marks, type Note, type Spot } from '../diff/rows.ts';
import { usePanelKeys } from '../input/panel-keys.ts';
import { scrollKeys, useNearestMatch } from '../input/scroll-keys.ts';
import { highlight, span, windowAround } from '../text/line.ts';
import type { ReaderProps } from './pager.tsx';
import { edgeOf, inside, Panel, Rows } from './panel.tsx';
import { Span, StyledRow } from './text.tsx';

interface DiffViewProps extends ReaderProps {
  title: string;
  files: DiffFile[];
  notes: Note[];
  marks?: Marks | undefined;
  /** Where the cursor starts; the top if null. */
  start: Spot | null;
  onComment?(place: CodeLine | null): void;
  onAsk?(place: CodeLine | null): void;
}

/** A diff with line numbers, a cursor, and each note under the line that it is about. */
export function DiffView(props: DiffViewProps) {
  const { title, files, notes, marks, start, size, query, isFocused, onComment, onAsk } = props;
  const { width, height } = inside(size);
  const rows = useMemo(() => diffRows(files, notes, width - 1, marks), [files, notes, width, marks]);
  const [cursor, setCursor] = useCursor(rows, start);
  const { path, place = null } = rows[cursor] ?? {};

  usePanelKeys('reader', {
    ...scrollKeys({ rows, at: cursor, last: rows.length - 1, height, query, go: setCursor }),
    comment: () => onComment?.(place),
    ask: () => onAsk?.(place),
  });
  useNearestMatch(rows, query, cursor, setCursor);

  const top = windowAround(cursor, rows.length, height);
  return (
    <Panel
      title={
        <Span as="strong">
          {title}
          {path && <Span as="muted"> · {path}</Span>}
        </Span>
      }
      note={rows.length > height && `${cursor + 1} of ${rows.length}`}
      edge={edgeOf(isFocused)}
      flexGrow={1}
      flexShrink={1}
    >
      <Rows>
        {rows.slice(top, top + height).map((row, index) => (
          <DiffLine key={top + index} row={row} hasCursor={top + index === cursor} query={query} />
        ))}
      </Rows>
    </Panel>
  );
}

/** The cursor stays on its line when a note or a new width changes the rows around it. */
function useCursor(rows: DiffRow[], start: Spot | null): [number, (index: number) => void] {
  const [cursor, setCursor] = useState(() => ({ rows, index: findStart(rows, start) }));
  const index = useMemo(
    () => (cursor.rows === rows ? cursor.index : findAgain(rows, cursor.rows[cursor.index])),
    [cursor, rows],
  );
  return [index, (next) => setCursor({ rows, index: next })];
}

const DiffLine = memo(({ row, hasCursor, query }: { row: DiffRow; hasCursor: boolean; query: string }) => {
  const gutter = hasCursor ? span(`▸${row.gutter}`, 'selected') : span(` ${row.gutter}`, 'muted');
  return <StyledRow line={[gutter, ...highlight(row.draw(), query)]} />;
});
