// Each runner's fast path must give the answers that a run for each break gives.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';

const ALONE = /Trying (\d+) breaks?, with one run/;
const BIN = 'node_modules/.bin';
const RUNNERS = {
  Vitest: { run: `${BIN}/vitest run`, isModule: true, header: `import { test, beforeAll, beforeEach } from 'vitest';` },
  Jest: { run: `${BIN}/jest`, header: '' },
  Mocha: { run: `${BIN}/mocha --check-leaks --global shared`, header: 'const [test, beforeAll] = [it, before];' },
  'Mocha on modules': { run: `${BIN}/mocha`, isModule: true, header: 'const [test, beforeAll] = [it, before];' },
  'node:test': {
    run: 'node --test',
    isModule: true,
    header: `import { test, before as beforeAll, beforeEach } from 'node:test';`,
  },
};

/** `lines` are the source, whose functions the tests get as `shop`. Gives what became of each line's breaks. */
async function prove({ run, header, isModule }, lines, tests, files = {}) {
  const place = projectWith('npmRunners', {
    ...gates(run),
    'package.json': isModule ? { type: 'module' } : {},
    'src/spin.js': `${isModule ? 'export const spin' : 'exports.spin'} = (isStuck) => { while (isStuck); };\n`,
    ...files,
  });
  place.env.HARNESS_PROOF_RECORD = join(place.base, 'record.json');
  const load = (name, from) =>
    isModule ? `import * as ${name} from '${from}';` : `const ${name} = require('${from}');`;
  const names = lines.flatMap((line) => /^(?:function|const) (\w+)/.exec(line)?.[1] ?? []);
  const imports = (from) => `${load('fs', 'node:fs')} ${load('other', `${from}/spin.js`)}`;
  const result = await place.prove({
    'src/shop.js': `${lines.join('\n')}\n${isModule ? 'export' : 'module.exports ='} { ${names} };\n${imports('.')}\n`,
    'test/shop.test.js': [
      header,
      imports('../src'),
      load('assert', 'node:assert'),
      load('shop', '../src/shop.js'),
      tests,
    ].join('\n'),
  });
  const { breaks } = JSON.parse(readFileSync(place.env.HARNESS_PROOF_RECORD, 'utf8'));
  const outcomes = lines.map((_, index) =>
    [...new Set(breaks.filter(({ line }) => line === index + 1).map(({ outcome }) => outcome))].sort().join(' '),
  );
  return { ...result, outcomes, runsAlone: Number(ALONE.exec(result.progress)?.[1] ?? 0) };
}

describe.each(Object.entries(RUNNERS))('%s', (_, runner) => {
  test('tries breaks at import, in hooks, behind caches and in endless loops without another run', async () => {
    const table = [
      ['const RATE = 20;', 'assertion'],
      ['const UNUSED = 30;', 'unnoticed'],
      ['function opening() { return 9; }', 'assertion'],
      ['function each(n) { return n + 1; }', 'assertion'],
      ['let cached;', ''],
      ['function slow() { return (cached ??= compute()); }', 'assertion'],
      ['function compute() { return 6 * 7; }', 'assertion'],
      ['function hollow(n) { return n * 2; }', 'unnoticed'],
      ['function share() { globalThis.shared = shared0; }', 'assertion'],
      ['const shared0 = {};', ''],
      ['function drain(list) { for (;;) { if (list.pop() === undefined) break; } }', 'crash unnoticed'],
      ['function named() { return {}; }', 'crash'],
    ];
    const { outcomes, runsAlone, proof } = await prove(
      runner,
      table.map(([line]) => line),
      `let opens, next;
      beforeAll(() => { opens = shop.opening(); });
      beforeEach(() => { next = shop.each(1); });
      test('fills the cache', () => { shop.slow(); shop.hollow(2); });
      test('waits', () => new Promise((done) => setTimeout(done, 110)));
      test('reads the cache', () => { assert.equal(shop.slow(), 42); });
      test('constants', () => { assert.deepEqual([shop.RATE, opens, next], [20, 9, 2]); });
      test('shares', () => { shop.share(); assert.ok(globalThis.shared); });
      test('drains', () => { shop.drain([1]); shop.named().length; });`,
    );
    expect(outcomes).toEqual(table.map(([, outcome]) => outcome));
    expect({ runsAlone, grade: proof.grade }).toEqual({ runsAlone: 0, grade: 'proven' });
  });

  test('is not fooled by a file that an earlier play wrote, or by an exit', async () => {
    const { outcomes } = await prove(
      runner,
      [
        'function save(file, text) { fs.writeFileSync(file, text); }',
        'function check(isBad) { return isBad ? process.exit(1) : isBad; }',
        'function last(n) { return n + 1; }',
      ],
      `const file = process.env.TMPDIR.includes('harness-proof') ? 'by-proof' : 'by-gate';
      test('saves', () => { shop.save(file, ''); assert.ok(fs.existsSync(file)); });
      test('checks', () => { shop.check(false); assert.equal(shop.last(1), 2); });`,
    );
    expect(outcomes).toEqual(['assertion', 'crash unnoticed', 'assertion']);
  });
});

test('a test that cannot run twice notices nothing by failing the second time', async () => {
  const { outcomes, runsAlone } = await prove(
    RUNNERS.Mocha,
    ['function hollow(n) { return n * 2; }'],
    `test('once', () => { shop.hollow(1); assert.ok(!process.hasRun); process.hasRun = true; });`,
  );
  expect({ outcomes, runsAlone }).toEqual({ outcomes: ['unnoticed'], runsAlone: 3 });
});

test('a loop that passes no probe costs one more control, and the other breaks keep their answers', async () => {
  const { outcomes, runsAlone } = await prove(
    RUNNERS.Mocha,
    ['function first(n) { return n + 1; }', 'const IS_STUCK = false;', 'function hollow(n) { return n * 2; }'],
    `test('spins', () => { assert.equal(shop.first(1), 2); other.spin(shop.IS_STUCK); shop.hollow(1); });`,
  );
  expect({ outcomes, runsAlone }).toEqual({ outcomes: ['assertion', 'crash', 'unnoticed'], runsAlone: 0 });
});

test('a break that fills the memory of the runner is ended early', async () => {
  const { outcomes, runsAlone } = await prove(
    RUNNERS.Mocha,
    ['const IS_GREEDY = false;'],
    `test('holds', () => {
      const held = [];
      while (shop.IS_GREEDY && held.length < 100) held.push(Buffer.alloc(20e6, 1));
    }).timeout(0);`,
  );
  expect({ outcomes, runsAlone }).toEqual({ outcomes: ['crash'], runsAlone: 0 });
});

test.each([
  ['Vitest', { run: `${BIN}/vitest run --pool=threads`, header: `import { test, expect, vi } from 'vitest';` }, 'vi'],
  ['Jest', {}, 'jest'],
])('%s keeps its snapshots, mocks and fake timers from one play to the next', async (name, settings, tool) => {
  const { outcomes, runsAlone } = await prove(
    { ...RUNNERS[name], ...settings },
    [
      'function twice(n) { return n * 2; }',
      'function hollow(n) { return n * 3; }',
      'function go(n) { other.spin(n); }',
    ],
    `${tool}.mock('../src/spin.js', () => ({ spin: ${tool}.fn() }));
    test('twice', () => { expect(shop.twice(4)).toMatchInlineSnapshot(\`8\`); shop.hollow(1); });
    test('goes', () => { ${tool}.useFakeTimers(); shop.go(true); expect(other.spin).toHaveBeenCalledTimes(1); });`,
  );
  expect({ outcomes, runsAlone }).toEqual({ outcomes: ['assertion', 'unnoticed', 'assertion'], runsAlone: 0 });
});
