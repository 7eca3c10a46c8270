// The short cuts may save time, and nothing else.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as real from '@alcalzone/ansi-tokenize';
import headless from '@xterm/headless';
import { build } from 'esbuild';
import fc from 'fast-check';
import realWidth from 'string-width';
import { expect, test } from 'vitest';
import realUpdate from '../../node_modules/ink/build/line-update.js';
import { shortCuts } from '../../scripts/short-cuts.mjs';
import * as quick from '../../source/tui/short-cuts/ansi-tokenize.ts';
import quickUpdate from '../../source/tui/short-cuts/line-update.ts';
import { isSimple } from '../../source/tui/short-cuts/plain-text.ts';
import quickWidth from '../../source/tui/short-cuts/string-width.ts';
import { scratch } from '../support/scratch.ts';

const simple = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(isSimple);
const codes = fc.constantFrom('\x1b[1m', '\x1b[2m', '\x1b[22m', '\x1b[36m', '\x1b[38;2;1;2;3m', '\x1b[39m', '\x1b[0m');
const visible = fc.nat(simple.length - 1).map((index) => simple[index]);
const odd = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 1 }), fc.constantFrom('🎉', 'e\u0301', '👨‍👩‍👧'));
const rowOf = (...pieces) => fc.array(fc.oneof(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
const usual = [codes, fc.constantFrom(...'│╭✓表ab  ')];
const row = fc.oneof(rowOf(...usual), rowOf(...usual, visible), rowOf(...usual, visible, odd));

function same(one, other, input = row, numRuns = 2000) {
  fc.assert(
    fc.property(input, (value) => void expect(one(value)).toEqual(other(value))),
    { seed: 1, numRuns },
  );
}

test.each([undefined, { countAnsiEscapeCodes: true }, { ambiguousIsNarrow: false }])('widths with %j', (options) => {
  same(
    (text) => quickWidth(text, options),
    (text) => realWidth(text, options),
  );
});

test('a row that is taken apart', () => {
  const through = (library) => (text) => library.styledCharsFromTokens(library.tokenize(text));
  same(through(quick), through(real));
});

test('no character that is taken for simple joins its neighbour', () => {
  const segmenter = new Intl.Segmenter();
  const joins = (character) => [...segmenter.segment(`a${character}${character}가`)].length !== 4;
  expect(simple.filter(joins)).toEqual([]);
});

test('a row that is written over another leaves the same cells in a terminal', async () => {
  const columns = 130;
  const terminal = new headless.Terminal({ cols: columns, rows: 1, allowProposedApi: true });
  async function cellsAfter(update, previous, next) {
    await new Promise((done) => terminal.write(`\x1bc${previous}${update(previous, next, columns)}`, done));
    const line = terminal.buffer.active.getLine(0);
    const looks = (cell) => [cell.getChars(), cell.getFgColor(), cell.isBold(), cell.isDim()].join();
    return Array.from({ length: columns }, (_, column) => looks(line.getCell(column)));
  }
  // Ink closes each row's styles.
  const asInkWrites = (text) => real.styledCharsToString(real.styledCharsFromTokens(real.tokenize(text)));
  const part = rowOf(...usual);
  const property = fc.asyncProperty(part, part, part, async (start, ...ends) => {
    const rows = ends.slice(0, 2).map((end) => asInkWrites(start + end));
    expect(await cellsAfter(quickUpdate, ...rows)).toEqual(await cellsAfter(realUpdate, ...rows));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

const DRAW = `
  import { Box, Text, renderToString } from 'ink';
  import { createElement } from 'react';
  const element = ({ text, children, ...props }) =>
    children ? createElement(Box, props, ...children.map(element)) : createElement(Text, props, text);
  export const draw = ({ tree, columns }) => renderToString(element(tree), { columns });`;

/** Ink, bundled as the build bundles it. */
async function inkWith(plugins) {
  const outfile = scratch().path('ink.mjs');
  const { metafile } = await build({
    stdin: { contents: DRAW, resolveDir: join(import.meta.dirname, '../..') },
    ...{ outfile, plugins, bundle: true, metafile: true, format: 'esm', platform: 'node' },
    define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
    alias: { 'react-devtools-core': createRequire(import.meta.url).resolve('react') },
    banner: { js: "import { createRequire as from } from 'node:module'; const require = from(import.meta.url);" },
  });
  return { ...(await import(outfile)), files: Object.keys(metafile.inputs).join() };
}

const cells = (max) => fc.integer({ min: 1, max });
const text = fc.record({ text: row, wrap: fc.constantFrom('wrap', 'hard', 'truncate', 'truncate-start') });
const { box } = fc.letrec((tie) => ({
  box: fc.record(
    {
      children: fc.array(fc.oneof({ maxDepth: 3 }, text, tie('box')), { minLength: 1, maxLength: 3 }),
      width: cells(30),
      height: cells(6),
      flexDirection: fc.constantFrom('row', 'column'),
      flexShrink: fc.nat(1),
      overflow: fc.constant('hidden'),
      borderStyle: fc.constant('round'),
      position: fc.constant('absolute'),
      left: fc.nat(12),
      top: fc.nat(3),
    },
    { requiredKeys: ['children'] },
  ),
}));

test('frames are identical with and without them, clipped and overlaid boxes included', async () => {
  const [plain, shortened] = [await inkWith([]), await inkWith([shortCuts])];
  expect([plain, shortened].map(({ files }) => files.includes('short-cuts/'))).toEqual([false, true]);
  const tree = fc.array(box, { minLength: 1, maxLength: 3 }).map((children) => ({ height: 10, children }));
  same(shortened.draw, plain.draw, fc.record({ tree, columns: cells(60) }), 200);
});
