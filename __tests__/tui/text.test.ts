import fc from 'fast-check';
import { expect, test } from 'vitest';
import { span, textOf, truncate, widthOf, wrap } from '../../source/tui/text/line.ts';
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

test('a cut row is never wider than its room, whatever it holds', () => {
  const isWithin = (text, room) => widthOf(truncate(text, room)) <= room;
  fc.assert(fc.property(line, width, isWithin), { seed: 1 });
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
