// The fixtures are what the real runners printed for one small project. Of its tests, one passes, one fails by an
// assertion, one crashes in the source and one is skipped. Another file does not build or load.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runAndRead } from '../../source/checks/run-gate.ts';
import { execAt, runGateAt } from '../support/exec.ts';
import { scratch } from '../support/scratch.ts';

const recorded = (name, place) =>
  readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8').replaceAll('/project', place.root);
const gate = (run) => ({ name: 'test', run, timeout_seconds: 600 });
const runAndReadAt = (place, run) =>
  execAt(place)({ kind: 'check' }, (launcher) => runAndRead(gate(run), { launcher }));
const summary = ({ kind, name, frames: [top] }) =>
  `${kind}: ${name}${kind === 'build' || !top ? '' : ` at ${top.path}:${top.line}`}`;

/** Has a gate print a recording, or copy it to a file. */
async function read(name, { to = '/dev/stdout', saved = (text) => text } = {}) {
  const place = scratch();
  place.write({ '../recorded': saved(recorded(name, place)) });
  const { results } = await runAndReadAt(
    place,
    `mkdir -p target/reports; cat ../recorded ${to === '/dev/stdout' ? '' : `> ${to}`}; exit 1`,
  );
  return results;
}

const NODE = [
  'assertion: cart > adds # up at test/cart.test.js:7',
  'crash: cart > takes holes at src/cart.js:1',
  'build: test/tax.test.js',
];
const JEST = [
  'assertion: cart > adds up at test/cart.test.js:5',
  'crash: cart > takes holes at src/cart.js:1',
  'build: test/tax.test.js',
];
const PYTHON = [
  'assertion: TestCart::test_adds_up at tests/test_cart.py:9',
  'crash: TestCart::test_takes_holes at cart.py:2',
];
const GO = ['assertion: TestCart/adds_up at cart_test.go:8', 'crash: TestHoles/nil at cart.go:4', 'build: shop/sub'];
const inPackage = (name) => NODE.slice(0, 2).map((line) => line.replace(' at ', ` at packages/${name}/`));

test.each([
  ['node-20.txt', 1, NODE],
  ['node-24.txt', 1, NODE],
  ['jest.txt', 1, JEST],
  ['vitest.txt', 1, JEST],
  ['mocha.txt', 1, ['assertion: cart > adds up at test/cart.test.js:6', JEST[1]]],
  ['pytest.txt', 1, [...PYTHON, 'build: tests/test_tax.py']],
  ['pytest.xml', 1, [...PYTHON, 'build: tests/test_tax.py']],
  ['unittest.txt', 1, [...PYTHON, 'build: test_tax']],
  ['go.txt', 1, GO],
  ['go-verbose.txt', 1, GO],
  ['go-json.txt', 1, GO],
  [
    'cargo.txt',
    1,
    [
      'assertion: tests::adds_up at src/lib.rs:14',
      'crash: tests::takes_holes at src/lib.rs:5',
      'assertion: src/lib.rs - total (line 1) at src/lib.rs:1',
    ],
  ],
  [
    'nextest.txt',
    1,
    [
      'assertion: tests::adds_up at src/lib.rs:10',
      'crash: tests::takes_nothing at src/lib.rs:2',
      'crash: tests::aborts',
    ],
  ],
  [
    'bun.txt',
    1,
    [
      'assertion: cart > adds up at cart.test.js:7',
      'assertion: uses assert at cart.test.js:14',
      'crash: cart > takes nothing at cart.js:2',
      'crash: hangs',
      'build: tax.test.js',
    ],
  ],
  [
    'deno.txt',
    1,
    ['assertion: adds up at cart_test.js:5', 'crash: cart > takes nothing at cart.js:2', 'build: tax_test.js'],
  ],
  [
    'ctest.txt',
    1,
    [
      ...['assertion: adds at cart_test.c:6', 'assertion: returns', 'assertion: regex'],
      ...['crash: crashes', 'crash: aborts', 'crash: missing', 'crash: hangs', 'build: unbuilt'],
    ],
  ],
  ['perl.txt', 1, ['assertion: adds up at t/cart.t:3']],
  ['pnpm.txt', 2, [...inPackage('a'), ...inPackage('b')]],
])('%s is read test by test, with any line endings', async (name, passed, failures) => {
  const results = await read(name);
  expect(results.failures.map(summary).sort()).toEqual(failures.toSorted());
  expect(results.passed).toBe(passed);
  expect(await read(name, { saved: (text) => text.replaceAll('\n', '\r\n') })).toMatchObject({
    passed,
    failures: { length: failures.length },
  });
});

test.each([
  ['as it is', (text) => text],
  ['with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('JUnit XML that a gate writes is found, %s', async (_, saved) => {
  const { passed, failures } = await read('node-junit.txt', { to: 'target/reports/TEST-cart.xml', saved });
  expect(passed).toBe(1);
  expect(failures.slice(0, 2).map(({ kind, name }) => `${kind}: ${name}`)).toEqual([
    'assertion: adds # up',
    'crash: takes holes',
  ]);
});

test('a TAP file is found whatever the case of its name, and trailing spaces are no matter', async () => {
  const results = await read('perl.txt', { to: 'CART.TAP', saved: (text) => text.replaceAll('\n', '  \n') });
  expect(results).toMatchObject({ passed: 1, failures: [{ name: 'adds up' }] });
});

test('a test that takes tape down has crashed, and a crash after its summary is no test’s', async () => {
  const { passed, failures } = await read('tape-crash.txt');
  expect([passed, failures.map(summary)]).toEqual([2, ['crash: takes nothing at half.js:1']]);
  expect(failures[0]).toMatchObject({ message: expect.stringMatching(/^TypeError: Cannot read/), endsRun: true });

  const saved = (text) => text.replace(/^ok 2.*\n/m, '$&\n1..2\n# tests 2\n# pass  2\n\n# ok\n');
  expect(await read('tape-crash.txt', { saved })).toMatchObject({ passed: 2, failures: [] });
});

test('a report that was already there, or half of one, is not read', async () => {
  const place = scratch();
  place.write({ 'old.xml': recorded('pytest.xml', place) });
  const { results } = await runAndReadAt(place, `sleep 0.05; sed 's/<.testsuite>.*//' old.xml > half.xml`);
  expect(results).toBeNull();
});

test('a digest holds the failures and not the passing tests around them, and names the log', async () => {
  const place = scratch();
  const noise = 'a passing test with much to say\n'.repeat(1000);
  place.write({ log: noise + recorded('jest.txt', place) + noise });
  const { output, failingTests } = await runGateAt(place, gate('cat log; exit 1'), { log: '/logs/7' });
  expect(output).toBe(`3 tests failed:

✗ cart > adds up (test/cart.test.js:5)
    expect(received).toBe(expected) // Object.is equality
    Expected: 3
    Received: 2

✗ cart > takes holes (src/cart.js:1, from test/cart.test.js:6)
    TypeError: Cannot read properties of null (reading 'price')

✗ test/tax.test.js did not build or load (test/tax.test.js:1)
    Cannot find module '../src/tax.js' from 'test/tax.test.js'

The whole log is in /logs/7`);
  expect(failingTests[0]).toEqual({ name: 'cart > adds up', file: 'test/cart.test.js' });
});

test("a digest holds the compiler's first errors, and is bounded", async () => {
  const place = scratch();
  const noise = 'warning: unused\n'.repeat(1000);
  const many = Array.from(
    { length: 3000 },
    (_, number) => `not ok ${number} - case ${number}\n# ${'long '.repeat(300)}\n`,
  );
  place.write({ rustc: noise + recorded('rustc.txt', place) + noise, tap: `1..3000\n${many.join('')}` });
  expect((await runGateAt(place, gate('cat rustc; exit 1'))).output).toMatch(
    /^error\[E0425\]: cannot find function `tax`.*\n +--> src\/lib.rs:16/,
  );
  const { output } = await runGateAt(place, gate('cat tap; exit 1'));
  expect(output).toMatch(/^3000 tests failed:\n\n✗ case 0\n[\s\S]*And 2980 more\.$/);
  expect(output.length).toBeLessThan(6000);
});

test('a gate that cannot load our probe is run again without it, and stays green', async () => {
  const place = scratch({ 'a.js': '' });
  const permission = process.versions.node.startsWith('20.') ? '--experimental-permission' : '--permission';
  const result = await runGateAt(place, gate(`node ${permission} --allow-fs-read="$PWD/*" a.js`));
  expect(result).toMatchObject({ passed: true });
});
