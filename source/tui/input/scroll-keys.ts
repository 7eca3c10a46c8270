import { useEffect, useEffectEvent } from 'react';
import { clamp } from '../text/line.ts';
import type { KeyHandlers } from './panel-keys.ts';

interface Position {
  at: number;
  last: number;
  /** The rows of one page. */
  height: number;
  go(index: number): void;
}

interface TextRow {
  text: string;
  isHeading: boolean;
}

export function moveKeys({ at, last, height, go }: Position): KeyHandlers {
  const by = (distance: number) => () => go(clamp(at + distance, 0, Math.max(last, at)));
  const page = Math.max(1, height - 1);
  return {
    down: by(1),
    up: by(-1),
    pageDown: by(page),
    pageUp: by(-page),
    top: () => go(0),
    bottom: () => go(Math.max(0, last)),
  };
}

/** Moves through a text by rows, by headings and by matches. */
export function scrollKeys({ rows, query, ...position }: Position & { rows: TextRow[]; query: string }): KeyHandlers {
  const { at, go } = position;
  const isHeading = (row: TextRow) => row.isHeading;
  return {
    ...moveKeys(position),
    nextSection: () => go(findFrom(rows, isHeading, at + 1) ?? at),
    previousSection: () => go(findBefore(rows, isHeading, at) ?? 0),
    nextMatch: () => go(findMatch(rows, query, at, 1)),
    previousMatch: () =>
      go(findBefore(rows, holding(query), at) ?? findBefore(rows, holding(query), rows.length) ?? at),
  };
}

/** Goes to the nearest match whenever the query changes. */
export function useNearestMatch(rows: TextRow[], query: string, at: number, go: Position['go']): void {
  const showMatch = useEffectEvent(() => go(findMatch(rows, query, at)));
  // With no query it must not move at all, or it would undo a key that came just after the first frame.
  useEffect(() => void (query && showMatch()), [query]);
}

/** The first match from `skip` rows past `at`, going round. With none, it stays at `at`. */
function findMatch(rows: TextRow[], query: string, at: number, skip = 0): number {
  return findFrom(rows, holding(query), at + skip) ?? findFrom(rows, holding(query), 0) ?? at;
}

function holding(query: string) {
  const wanted = query.toLowerCase();
  return ({ text }: TextRow) => wanted !== '' && text.toLowerCase().includes(wanted);
}

function findFrom(rows: TextRow[], test: (row: TextRow) => boolean, from: number): number | undefined {
  const found = rows.findIndex((row, index) => index >= from && test(row));
  return found === -1 ? undefined : found;
}

function findBefore(rows: TextRow[], test: (row: TextRow) => boolean, end: number): number | undefined {
  const found = rows.findLastIndex((row, index) => index < end && test(row));
  return found === -1 ? undefined : found;
}
