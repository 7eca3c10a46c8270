import type { Range } from './languages/language.ts';

/** Text to put round a range. Ranges may nest, but not cross. Of two on the same range, the first is the outer. */
export interface Wrap extends Range {
  open: string;
  close: string;
  /** The range's own text is left out. */
  isDropped?: boolean;
}

export function lineStartsOf(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
}

/** Lines count from 1. */
export function lineAt({ lineStarts }: { lineStarts: number[] }, offset: number): number {
  let [low, high] = [1, lineStarts.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((lineStarts[middle - 1] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function replaced(text: string, edits: (Range & { text: string })[]): string {
  const lastFirst = edits.toSorted((one, other) => other.from - one.from);
  return lastFirst.reduce((result, edit) => result.slice(0, edit.from) + edit.text + result.slice(edit.to), text);
}

export function wrapped(text: string, wraps: Wrap[]): string {
  const parts: string[] = [];
  const open: Wrap[] = [];
  let position = 0;
  const advance = (end: number) => {
    for (let inner = open.at(-1); inner && inner.to <= end; inner = open.at(-1)) {
      parts.push(inner.isDropped ? '' : text.slice(position, inner.to), inner.close);
      position = Math.max(position, inner.to);
      open.pop();
    }
    parts.push(text.slice(position, end));
    position = Math.max(position, end);
  };
  for (const wrap of wraps.toSorted((one, other) => one.from - other.from || other.to - one.to)) {
    advance(wrap.from);
    parts.push(wrap.open);
    open.push(wrap);
  }
  advance(Infinity);
  return parts.join('');
}
