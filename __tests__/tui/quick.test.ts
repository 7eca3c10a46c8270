// Each stand-in must give what the real thing gives.
import * as real from '@alcalzone/ansi-tokenize';
import fc from 'fast-check';
import realWidth from 'string-width';
import { expect, test } from 'vitest';
import * as quick from '../../source/tui/quick/ansi-tokenize.ts';
import { isSimple, speedUpSegmenter } from '../../source/tui/quick/segmenter.ts';
import quickWidth from '../../source/tui/quick/string-width.ts';

const realSegment = Intl.Segmenter.prototype.segment;
const simple = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(isSimple);
const codes = fc.constantFrom('\x1b[1m', '\x1b[2m', '\x1b[22m', '\x1b[36m', '\x1b[38;2;1;2;3m', '\x1b[39m', '\x1b[0m');
const visible = fc.nat(simple.length - 1).map((index) => simple[index].replace('\x1b', ''));
const row = fc
  .array(fc.oneof(codes, visible, fc.constantFrom(...'│╭✓a '), fc.string({ unit: 'grapheme', maxLength: 1 })))
  .map((pieces) => pieces.join(''));

function same(one, other) {
  fc.assert(
    fc.property(row, (text) => void expect(one(text)).toEqual(other(text))),
    { seed: 1, numRuns: 2000 },
  );
}

test('widths', () => same(quickWidth, realWidth));

test('a row that is taken apart and put together again', () => {
  const through = (library) => (text) =>
    library.styledCharsToString(library.styledCharsFromTokens(library.tokenize(text)));
  same(through(quick), through(real));
});

test('no character that is taken for simple joins its neighbour', () => {
  const segmenter = new Intl.Segmenter();
  const joins = (character) => [...realSegment.call(segmenter, `a${character}${character}가`)].length !== 4;
  expect(simple.filter(joins)).toEqual([]);
});

test.for(['grapheme', 'word'])('segments by %s', (granularity) => {
  speedUpSegmenter();
  const segmenter = new Intl.Segmenter(undefined, { granularity });
  const read = (segments) => [...segments, segments.containing(1), segments.containing(-1)];
  same(
    (text) => read(segmenter.segment(text)),
    (text) => read(realSegment.call(segmenter, text)),
  );
});
