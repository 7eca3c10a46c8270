import { useMemo, useState } from 'react';
import { type KeyHandlers, usePanelKeys } from '../input/panel-keys.ts';
import { scrollKeys, useNearestMatch } from '../input/scroll-keys.ts';
import { clamp, highlight, type Line, type Size, textOf, wrapAll } from '../text/line.ts';
import { edgeOf, inside, Panel } from './panel.tsx';
import { Span, StyledRows } from './text.tsx';

/** What every view of a long text is given. */
export interface ReaderProps {
  size: Size;
  query: string;
  isFocused: boolean;
}

interface PagerProps extends ReaderProps {
  title: string;
  lines: Line[];
  /** The keys that it handles, besides those that scroll. */
  keys?: KeyHandlers;
}

/** A document that scrolls. It may rest past its last full screen, so that a jump puts a heading or a match on top. */
export function Pager({ title, lines, keys, size, query, isFocused }: PagerProps) {
  const { width, height } = inside(size);
  const rows = useMemo(
    () => wrapAll(lines, width).map((line) => ({ line, text: textOf(line), isHeading: line[0]?.role === 'heading' })),
    [lines, width],
  );
  const [scrolled, setScrolled] = useState(0);
  const top = clamp(scrolled, 0, rows.length - 1);
  const end = Math.min(rows.length, top + height);

  const scrolling = scrollKeys({ rows, at: top, last: rows.length - height, height, query, go: setScrolled });
  usePanelKeys('reader', { ...scrolling, ...keys });
  useNearestMatch(rows, query, top, setScrolled);

  const section = top > 0 && rows.slice(0, top + 1).findLast(({ isHeading }) => isHeading);
  return (
    <Panel
      title={
        <Span as="strong">
          {title}
          {section && <Span as="muted"> · {section.text}</Span>}
        </Span>
      }
      note={end - top < rows.length && `${top + 1}-${end} of ${rows.length}`}
      edge={edgeOf(isFocused)}
      flexGrow={1}
      flexShrink={1}
    >
      <StyledRows lines={rows.slice(top, end).map(({ line }) => highlight(line, query))} />
    </Panel>
  );
}
