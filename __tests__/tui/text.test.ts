import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines } from '../../source/tui/text/diff-lines.ts';
import { span, spread, textOf, widthOf, wrap } from '../../source/tui/text/line.ts';
import { markdownLines } from '../../source/tui/text/markdown.ts';

const piece = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom(' ', '表格', '🎉', '👨‍👩‍👧', '- ', '\t', '\x1b[2J'),
);
const line = fc.array(
  fc.array(piece).map((pieces) => span(pieces.join(''))),
  { maxLength: 3 },
);
const width = fc.integer({ min: 10, max: 60 });

test('a spread row is never wider than its room, whatever it holds', () => {
  const isWithin = (left, right, room) => widthOf(spread(left, right, room)) <= room;
  fc.assert(fc.property(line, line, width, isWithin), { seed: 1 });
});

test('wrapping loses nothing but spaces', () => {
  const squeezed = (lines) => lines.map(textOf).join('').replace(/\s/g, '');
  const keepsAll = (text, room) => expect(squeezed(wrap(text, room))).toBe(squeezed([text]));
  fc.assert(
    fc.property(line, width, (text, room) => void keepsAll(text, room)),
    { seed: 1 },
  );
});

test('a minified file of one long line is wrapped whole', () => {
  const text = 'a🎉'.repeat(80_000);
  expect(
    wrap([span(text)], 80)
      .map(textOf)
      .join(''),
  ).toBe(text);
});

test('a wrapped item hangs under its bullet', () => {
  expect(wrap([span('• 表格 one two three')], 12).map(textOf)).toEqual(['• 表格 one', '  two three']);
});

test('Markdown becomes roles, and code stays as written', () => {
  const lines = markdownLines('# Plan\n- **Bold** `code`\n```js\n# *raw*\n```');
  expect(lines.map(textOf)).toEqual(['Plan', '• Bold code', '│ # *raw*']);
  expect(lines.flat()).toEqual(
    expect.arrayContaining([span('Plan', 'heading'), span('Bold', 'strong'), span('code', 'code')]),
  );
});

test('a diff is listed by file, and a removed line that looks like a header stays a removed line', () => {
  const patch = (name) => `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n--- old\n+new\n`;
  const lines = diffLines(patch('a.sql') + patch('b.sql'));
  expect(lines.slice(0, 3).map(textOf)).toEqual(['2 files', '  a.sql  +1 −1', '  b.sql  +1 −1']);
  expect(lines).toContainEqual([span('--- old', 'removed')]);
});
