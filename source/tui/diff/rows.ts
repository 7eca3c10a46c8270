import { type LineMark, MARK_MEANINGS, MARK_SIGNS } from '../../model/gaps.ts';
import type { CodeLine } from '../../model/steering.ts';
import { plural } from '../../text/quantities.ts';
import {
  breakPoints,
  changeCounts,
  type Line,
  linesOf,
  muted,
  slice,
  span,
  textOf,
  wrap,
  wrapAll,
} from '../text/line.ts';
import type { ThemeRole } from '../theme.ts';
import type { DiffFile, DiffLine } from './parse.ts';

/** A place in a change. With no `line` it is a whole file, and with no `path` the whole change. */
export interface Spot {
  path: string | null;
  line: number | null;
}

/** Something said about the change. */
export interface Note extends Spot {
  text: string;
  role: ThemeRole;
}

export interface DiffRow {
  /** The line's number, or as many spaces. */
  gutter: string;
  text: string;
  isHeading: boolean;
  path: string | null;
  /** What a comment on this row is about. */
  place: CodeLine | null;
  /** The file or line that the row shows. It stays the same object when the rows are made again. */
  source: DiffFile | DiffLine | null;
  draw(): Line;
}

const SIGNS: Partial<Record<string, ThemeRole>> = { '+': 'added', '-': 'removed' };

/** What the proof found of each line, by its path and its number. */
export type Marks = Map<string, Map<number, LineMark>>;

const MARK_ROLES: Record<LineMark, ThemeRole> = { run: 'good', not_run: 'bad', unnoticed_break: 'warning' };

const markSpan = (mark: LineMark | undefined) => (mark ? span(`${MARK_SIGNS[mark]} `, MARK_ROLES[mark]) : span('  '));

const LEGEND = (['run', 'not_run', 'unnoticed_break'] as const).map((mark) => [
  markSpan(mark),
  muted(`${MARK_MEANINGS[mark]}  `),
]);

/** The notes on the whole change, a list of its files, and then each file under a heading. */
export function diffRows(files: DiffFile[], notes: Note[], width: number, marks?: Marks): DiffRow[] {
  const general = notes.filter(({ path }) => !files.some((file) => file.path === path));
  const list = files.map(({ path, ...counts }) => [span(`  ${path}  `), ...changeCounts(counts)]);
  const legend = textOf(LEGEND.flat()).length <= width ? [LEGEND.flat()] : wrapAll(LEGEND, width);
  const head = [
    noteLines(general, width),
    files.length === 0 ? [[muted('No changes.')]] : [],
    files.length > 1 ? wrapAll([[span(plural(files.length, 'file'), 'strong')], ...list], width) : [],
    marks?.size ? legend : [],
  ].flatMap((lines) => (lines.length > 0 ? [...lines, []] : []));
  const bodies = files.flatMap((file) =>
    fileRows(
      file,
      notes.filter(({ path }) => path === file.path),
      width,
      marks?.get(file.path),
    ),
  );
  return [...head.map((line) => plainRow(line, null)), ...bodies].slice(0, -1);
}

export function findStart(rows: DiffRow[], start: Spot | null): number {
  if (!start?.path) return 0;
  const atLine = rows.findIndex(
    ({ place, source }) => place?.path === start.path && place.line === start.line && !isRemoved(source),
  );
  return atLine === -1
    ? Math.max(
        0,
        rows.findIndex(({ path }) => path === start.path),
      )
    : atLine;
}

/** Where a row is, among rows that were made anew. */
export function findAgain(rows: DiffRow[], row: DiffRow | undefined): number {
  const same = rows.findIndex(({ source }) => source === row?.source);
  return same === -1 ? findStart(rows, { path: row?.path ?? null, line: row?.place?.line ?? null }) : same;
}

export function showsLine({ hunks }: DiffFile, number: number | null): boolean {
  return hunks.some((hunk) => hunk.some((line) => line.number === number && line.sign !== '-'));
}

const isRemoved = (source: DiffRow['source']) => source !== null && 'sign' in source && source.sign === '-';

function plainRow(line: Line, file: DiffFile | null): DiffRow {
  const { path = null } = file ?? {};
  return { gutter: '', text: textOf(line), isHeading: false, path, place: null, source: file, draw: () => line };
}

function fileRows(file: DiffFile, notes: Note[], width: number, marks?: Map<number, LineMark>): DiffRow[] {
  const { path, remarks, hunks } = file;
  const digits = String(hunks.flat().reduce((most, line) => Math.max(most, line.shownNumber), 99)).length;
  const heading = wrap([span(path, 'heading'), span('  '), ...changeCounts(file)], width);
  const onFile = notes.filter(({ line }) => !showsLine(file, line));
  const preface = [...wrapAll(linesOf(remarks.join('\n'), 'muted'), width), ...noteLines(onFile, width)];
  const gap = plainRow([muted('…'.padStart(digits))], file);
  return [
    ...heading.map((line, index) => ({ ...plainRow(line, file), isHeading: index === 0 })),
    ...preface.map((line) => plainRow(line, file)),
    ...hunks.flatMap((hunk, index) => [
      ...(index > 0 ? [gap] : []),
      ...hunk.flatMap((line) => lineRows(line, { path, notes, marks }, digits, width - digits - 1)),
    ]),
    plainRow([], file),
  ];
}

interface Annotations {
  path: string;
  notes: Note[];
  marks: Map<number, LineMark> | undefined;
}

function lineRows(line: DiffLine, { path, notes, marks }: Annotations, digits: number, width: number): DiffRow[] {
  const { sign, number, shownNumber, text } = line;
  const common = {
    gutter: ' '.repeat(digits + 1),
    isHeading: false,
    path,
    place: { path, line: number },
    source: line,
  };
  const markOn = (row: number) => (marks ? [markSpan(row === 0 && sign !== '-' ? marks.get(number) : undefined)] : []);
  const code = breakPoints(text, width - (marks ? 4 : 2)).map((start, index, starts) => ({
    ...common,
    ...(index === 0 && { gutter: `${String(shownNumber).padStart(digits)} ` }),
    text: index === 0 ? text : '',
    draw: () => [...markOn(index), span(sign, SIGNS[sign]), span(' '), ...slice(line.draw(), start, starts[index + 1])],
  }));
  const own = notes.filter((note) => note.line === number && sign !== '-');
  return [...code, ...noteLines(own, width).map((row) => ({ ...common, text: textOf(row), draw: () => row }))];
}

function noteLines(notes: Note[], width: number): Line[] {
  return notes.flatMap(({ text, role }) =>
    wrapAll(linesOf(text, role), width - 2).map((row) => [span('│ ', role), ...row]),
  );
}
