import { expect, test } from 'vitest';
import { parseDiff } from '../../source/tui/diff/parse.ts';
import { diffRows, findStart } from '../../source/tui/diff/rows.ts';
import { span, textOf } from '../../source/tui/text/line.ts';

const patch = (name, ...lines) =>
  [`diff --git a/${name} b/${name}`, `--- a/${name}`, `+++ b/${name}`, ...lines, ''].join('\n');
const shown = (rows) => rows.map((row) => row.gutter + textOf(row.draw()));
const CHANGE = parseDiff(patch('a.js', '@@ -9,3 +9,3 @@', ' // Ten', '-const n = 1;', "+const n = 'two';", ' end();'));

test('a diff is listed by file, and a removed line that looks like a header stays a removed line', () => {
  const one = (name) => patch(name, '@@ -1 +1 @@', '--- old', '+new');
  const rows = shown(diffRows(parseDiff(one('a.sql') + one('b.sql')), [], 60));
  expect(rows.slice(0, 3)).toEqual(['2 files', '  a.sql  +1 −1', '  b.sql  +1 −1']);
  expect(rows).toContain(' 1 - -- old');
});

test('lines have their numbers, and a note stands under the new line that it names', () => {
  const note = (path, line, text) => ({ path, line, text, role: 'warning' });
  const notes = [note('a.js', 10, 'On ten'), note('a.js', null, 'On the file'), note(null, null, 'On all')];
  const rows = diffRows(CHANGE, notes, 60);
  expect(shown(rows)).toEqual([
    '│ On all',
    '',
    'a.js  +1 −1',
    '│ On the file',
    ' 9   // Ten',
    '10 - const n = 1;',
    "10 + const n = 'two';",
    '   │ On ten',
    '11   end();',
  ]);
  expect(findStart(rows, { path: 'a.js', line: 10 })).toBe(6);
});

test('code is coloured by its language', () => {
  expect(diffRows(CHANGE, [], 60).flatMap((row) => row.draw())).toEqual(
    expect.arrayContaining([span('// Ten', 'comment'), span('const', 'keyword'), span("'two'", 'string')]),
  );
});

test('a long line is broken whole, and each piece takes a comment for that line', () => {
  const code = `call(${'表, '.repeat(40)});`;
  const rows = diffRows(parseDiff(patch('a.js', '@@ -0,0 +1 @@', `+${code}`)), [], 30).slice(1);
  expect(rows.map((row) => textOf(row.draw()).slice(2)).join('')).toBe(code);
  expect(new Set(rows.map(({ place }) => place.line))).toEqual(new Set([1]));
});

test('a long line is broken between words where one ends near the edge', () => {
  const code = 'const entries = parseLedger(readFileSync(process.argv[2]));';
  const rows = diffRows(parseDiff(patch('a.js', '@@ -0,0 +1 @@', `+${code}`)), [], 36).slice(1);
  expect(rows.map((row) => textOf(row.draw()).slice(2))).toEqual([
    'const entries = parseLedger(',
    'readFileSync(process.argv[2]));',
  ]);
});
