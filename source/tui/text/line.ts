import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { printable } from '../../text/printable.ts';
import type { ThemeRole } from '../theme.ts';
import { isPlain } from './glyphs.ts';

export interface LineSpan {
  text: string;
  role: ThemeRole;
}

/** One row of a document, before a theme has coloured it. */
export type Line = LineSpan[];

export interface Size {
  width: number;
  height: number;
}

// Terminals disagree on the width of composed emoji, and agree on that of their first code point.
const EMOJI_PARTS = /\u200d\p{Extended_Pictographic}|\ufe0f|\u20e3|\p{Emoji_Modifier}/gu;
const HANGING_INDENT = /^ *(?:(?:[•✓✗○?│+-]|\d+\.) +)?/;
/** On Node 20, finding graphemes takes time by the square of the length, so a long line is wrapped in pieces. */
const LONG_LINE = 2000;
const PIECE = new RegExp(`[^]{1,${LONG_LINE - 100}}\\S{0,99}`, 'gu');
const graphemes = new Intl.Segmenter();

/** Text for one row, which cannot act on the terminal. */
export function harmless(text: string): string {
  if (isPlain(text)) return text;
  return printable(text).replaceAll('\t', '  ').replaceAll('\n', ' ').replace(EMOJI_PARTS, '').normalize();
}

export function span(text: string, role: ThemeRole = 'text'): LineSpan {
  return { text: harmless(text), role };
}

export const muted = (text: string) => span(text, 'muted');

export function linesOf(text: string, role: ThemeRole = 'text', indent = ''): Line[] {
  const trimmed = text.trimEnd();
  return trimmed === '' ? [] : trimmed.split('\n').map((line) => [span(indent + line, role)]);
}

export function textOf(line: Line): string {
  return line.map(({ text }) => text).join('');
}

export function widthOf(line: Line): number {
  return line.reduce((width, { text }) => width + stringWidth(text), 0);
}

export function changeCounts({ added, removed }: { added: number; removed: number }): Line {
  return [span(`+${added}`, 'added'), span(' '), span(`−${removed}`, 'removed')];
}

/** The parts that are present, with a separator between them. */
export function joined(parts: (LineSpan | Line | false | null | undefined)[], separator = ' · '): Line {
  return parts
    .flatMap((part) => (part && [part].flat().length > 0 ? [span(separator, 'muted'), part] : []))
    .slice(1)
    .flat();
}

/** By position in `textOf(line)`. */
export function slice(line: Line, start: number, end = Number.POSITIVE_INFINITY): Line {
  let offset = 0;
  return line.flatMap(({ text, role }) => {
    const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return part === '' ? [] : [{ text: part, role }];
  });
}

export function truncate(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  let used = 0;
  for (const { segment, index } of graphemes.segment(textOf(line))) {
    used += stringWidth(segment);
    if (used >= width) return width > 0 ? [...slice(line, 0, index), span('…', 'muted')] : [];
  }
  return line;
}

/** Where each row of a line of code starts: after a space or a bracket near the last column, or else at it. */
export function breakPoints(text: string, width: number): number[] {
  const starts = [0];
  if (text.length <= width && isPlain(text)) return starts;
  let [index, used] = [0, 0];
  let gap = { index, used };
  for (const character of text) {
    const columns = character <= '~' ? 1 : stringWidth(character);
    if (used > 0 && used + columns > width) {
      const isNear = gap.used > Math.max(1, width / 2);
      starts.push(isNear ? gap.index : index);
      used = isNear ? used - gap.used : 0;
      gap = { index, used: 0 };
    }
    index += character.length;
    used += columns;
    if (' ([{'.includes(character)) gap = { index, used };
  }
  return starts;
}

/** Later rows hang under the text of the first, past its indent and bullet. */
export function wrap(line: Line, width: number): Line[] {
  const text = textOf(line);
  if (text.length > 2 * LONG_LINE) {
    const pieces = [...text.matchAll(PIECE)].map(({ index, 0: piece }) => slice(line, index, index + piece.length));
    return wrapAll(pieces, width);
  }
  if (widthOf(line) <= width) return [line];
  const indent = Math.min(HANGING_INDENT.exec(text)?.[0].length ?? 0, Math.floor(width / 2));
  let end = indent;
  return wrapAnsi(text.slice(indent), Math.max(2, width - indent), { hard: true })
    .split('\n')
    .map((row, index) => {
      const start = Math.max(end, text.indexOf(row, end));
      end = start + row.length;
      const rest = slice(line, start, end);
      return [...(index === 0 ? slice(line, 0, indent) : [span(' '.repeat(indent))]), ...rest];
    });
}

export function wrapAll(lines: Line[], width: number): Line[] {
  return lines.flatMap((line) => wrap(line, width));
}

export function matches(line: Line, query: string): boolean {
  return textOf(line).toLowerCase().includes(query.toLowerCase());
}

export function highlight(line: Line, query: string): Line {
  const start = query === '' ? -1 : textOf(line).toLowerCase().indexOf(query.toLowerCase());
  if (start === -1) return line;
  const end = start + query.length;
  const found = span(textOf(line).slice(start, end), 'match');
  return [...slice(line, 0, start), found, ...highlight(slice(line, end), query)];
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(highest, value));
}

/** The first of the `height` items to show, around one that must stay in sight. */
export function windowAround(index: number, count: number, height: number): number {
  return clamp(index - Math.floor(height / 2), 0, count - height);
}
