import { project } from './project.ts';

export const testFile = (...tests) =>
  [
    "const assert = require('node:assert/strict');",
    "const { test } = require('node:test');",
    "const { price } = require('../src/price.js');",
    ...tests,
    '',
  ].join('\n');

export const priceFile = (body) => `exports.price = (count) => {\n  ${body}\n};\n`;

export const OLD_TEST = "test('ten cost 100', () => assert.equal(price(10), 100));";
/** A discount from twenty up, which the old test does not meet. */
export const DISCOUNT = { 'src/price.js': priceFile('return count >= 20 ? count * 9 : count * 10;') };
export const GOOD_TEST = {
  'test/bulk.test.js': testFile("test('bulk', () => assert.deepEqual([19, 20].map(price), [190, 180]));"),
};
export const HOLLOW_TEST = { 'test/bulk.test.js': testFile("test('bulk', () => void price(20));") };
/** A new function, at line 4, whose test calls it and asserts nothing. */
export const UNTESTED = {
  'src/price.js': `${priceFile('return count * 10;')}exports.isBulk = (count) => count >= 20;\n`,
  'test/bulk.test.js': testFile("test('bulk', () => void require('../src/price.js').isBulk(20));"),
};

/**
 * A project with real node:test tests, and a Peter who approves anything. In each of `rounds`, Lucy writes those files,
 * or deletes one that is null, and adds `reply` to hers. Past the last she changes nothing.
 */
export function shopSettings(rounds, { config = {}, files = {}, script = {}, ...rest } = {}) {
  return {
    ...rest,
    config: { gates: [{ name: 'test', run: 'echo >> ~/runs; node --test' }], ...config },
    files: {
      'src/price.js': priceFile('return count * 10;'),
      'test/price.test.js': testFile(OLD_TEST),
      '../rounds.json': rounds,
      ...files,
    },
    script: {
      lucy({ round }, { folder, read, write, sh }) {
        const { reply, ...edits } = JSON.parse(read(`${folder}/rounds.json`))[round - 1] ?? {};
        for (const [file, text] of Object.entries(edits)) text === null ? sh(`rm ${file}`) : write(file, text);
        return { outcome: 'done', summary: 'Built', ...reply };
      },
      ...script,
    },
  };
}

export const shop = (rounds, settings = {}) => project(shopSettings(rounds, settings));

export const kindsIn = ({ attention }) => attention.map(({ kind }) => kind);
