import type { KeyAction } from '../keys.ts';
import { memoLast } from '../memo-last.ts';
import type { PanelContent } from '../panels/panel.tsx';
import { clamp, highlight, type Line, matches, type Size, span, textOf, wrapAll } from '../text/line.ts';

/** Scrollable text: a diff, a plan, a feature's details or the help. */
export interface Page {
  title: string;
  lines: Line[];
  top: number;
}

const rowsOf = memoLast(wrapAll);
const isHeading = (row: Line) => row[0]?.role === 'heading';

/** The pager may rest past its last full screen, so that a jump to a heading or a match puts it on top. */
export function scrollPage({ lines, top }: Page, action: KeyAction, query: string, room: Size): number {
  const rows = rowsOf(lines, room.width);
  const end = Math.max(0, rows.length - room.height);
  const by = (distance: number) => clamp(top + distance, 0, Math.max(end, top));
  const isMatch = (row: Line) => query !== '' && matches(row, query);
  const after = (test: (row: Line) => boolean, from: number) => rows.findIndex((row, at) => at >= from && test(row));
  const before = (test: (row: Line) => boolean, from: number) =>
    rows.findLastIndex((row, at) => at < from && test(row));
  const found = (...places: number[]) => places.find((place) => place !== -1) ?? top;
  const moves: Partial<Record<KeyAction, () => number>> = {
    down: () => by(1),
    up: () => by(-1),
    pageDown: () => by(room.height - 1),
    pageUp: () => by(1 - room.height),
    top: () => 0,
    bottom: () => end,
    nextSection: () => found(after(isHeading, top + 1)),
    previousSection: () => found(before(isHeading, top), 0),
    search: () => found(after(isMatch, top), after(isMatch, 0)),
    nextMatch: () => found(after(isMatch, top + 1), after(isMatch, 0)),
    previousMatch: () => found(before(isMatch, top), before(isMatch, rows.length)),
  };
  return moves[action]?.() ?? top;
}

export function pageContent({ title, lines, top }: Page, query: string, room: Size): PanelContent {
  const rows = rowsOf(lines, room.width);
  const start = clamp(top, 0, rows.length - 1);
  const end = Math.min(rows.length, start + room.height);
  const section = start > 0 ? rows.slice(0, start + 1).findLast(isHeading) : undefined;
  return {
    title: [span(title, 'strong'), ...(section ? [span(` · ${textOf(section)}`, 'muted')] : [])],
    note: end - start < rows.length ? [span(`${start + 1}-${end} of ${rows.length}`, 'muted')] : [],
    lines: rows.slice(start, end).map((row) => highlight(row, query)),
  };
}
