import { describe, expect, test } from 'vitest';
import { Output } from '../../source/checks/output.ts';
import { readResults } from '../../source/checks/results/read-results.ts';
import { mayHideFailures } from '../../source/checks/results/stopped-early.ts';
import { excuse, failuresOf, isAcceptable, newTrial, toAccept } from '../../source/model/trial.ts';
import { runGateAt } from '../support/exec.ts';
import { scratch } from '../support/scratch.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const WORKSPACE = {
  'package.json': manifest({}, { workspaces: ['packages/*'] }),
  'packages/a/package.json': manifest({ test: 'node --test' }, { name: 'a' }),
  'packages/b/package.json': manifest({ test: 'node --test' }, { name: 'b' }),
};

function hides(run, files = {}, printed = '') {
  const output = new Output();
  const { root } = scratch(files);
  output.add(printed.replaceAll('ROOT', root));
  const failure = { name: 'old', file: 'packages/a/a.test.js', kind: 'assertion', message: '', frames: [] };
  return mayHideFailures({ run, cwd: root, env: {} }, [failure], output);
}

test.each([
  ['pnpm -r test', WORKSPACE],
  ['yarn workspaces run test', WORKSPACE],
  ['turbo run test', WORKSPACE],
  ['npm test -w a && npm test -w b', WORKSPACE],
  ['npm test --workspaces && eslint .', WORKSPACE],
  ['pnpm -r --no-bail test', WORKSPACE, 'ROOT/packages/a:\n ERROR  a@ test\n\nROOT/packages/b:\n ERROR  b@ test\n'],
  ['node --test a && node --test b'],
  ['node a.test.js && node --test b'],
  ['pytest; mypy .'],
  ['node --test && test ! -e core'],
  ['node --test && ! grep -r TODO src'],
  ['for d in a b; do (cd $d && pytest) || exit 1; done'],
  ['npm test', { 'package.json': manifest({ test: 'jest', posttest: 'eslint .' }) }],
  ['make test', { Makefile: 'test: unit slow\nunit:\n\tpytest unit\nslow:\n\tpytest slow\n' }],
  ['sh all.sh', { 'all.sh': 'set -e\ngo test ./a\ngo test ./b\n' }],
  ['npm test', { 'package.json': manifest({ test: 'mocha' }), '.mocharc.yml': 'bail: true\n' }],
  ['npm test', { 'package.json': manifest({ test: 'nyc mocha' }, { mocha: { bail: true } }) }],
  ['npm -s test', { 'package.json': manifest({ test: 'mocha -b' }) }],
  ['cd web && npx mocha --config ci.json', { 'web/ci.json': '{"bail": true}' }],
  ['npx jest', { 'jest.config.js': 'module.exports = { bail: 1 };' }],
  ['npx vitest run', { 'vite.config.ts': "test: { include: ['a/**/*.ts'], bail: process.env.CI ? 1 : 0 }" }],
  ['npx playwright test', { 'playwright.config.ts': 'export default { maxFailures: 3 };' }],
  ['python3 -m unittest -f'],
  ['pytest', {}, '!!!! xdist.dsession.Interrupted: stopping after 1 failures !!!!'],
  ['./gradlew test', { 'settings.gradle': "include 'a', 'b'" }],
])('%s may hide failures (%#)', (run, files, printed) => {
  expect(hides(run, files, printed)).toBe(true);
});

test.each([
  ['pnpm -r --no-bail test', WORKSPACE, 'ROOT/packages/a:\n ERROR  a@ test\n'],
  ['npm test --workspaces', WORKSPACE],
  ['pnpm --filter a test', WORKSPACE],
  ['npm test', { 'package.json': manifest({ pretest: 'tsc', test: 'node gen.js && node --test' }) }],
  ['make test', { Makefile: 'test: build\n\tgo test ./...\nbuild:\n\tgo build ./...\n' }],
  ['cd api && pytest && echo done'],
  ['test -d out || mkdir out; pytest'],
  ['npx jest --bail=0', { 'jest.config.js': 'module.exports = {\n  // bail: 1,\n};' }],
  ['npx mocha', { '.mocharc.json': '{"bail": false}', 'package.json': manifest({}, { dependencies: { bail: '2' } }) }],
  ['npx vitest run', { 'playwright.config.ts': 'export default { maxFailures: 3 };' }],
  ['./gradlew test --continue', { 'settings.gradle': "include 'a', 'b'" }],
])('%s hides none (%#)', (run, files, printed) => {
  expect(hides(run, files, printed)).toBe(false);
});

describe('an accepted failure excuses one test', () => {
  const red = (printed) => ({
    ...{ name: 'test', passed: false, exitCode: 1, output: '' },
    failingTests: readResults(printed, import.meta.dirname, null, true).failures,
  });
  const subtests = (...cases) =>
    `${cases.map((one) => `${'='.repeat(70)}\nFAIL: test_tax (a.Cart.test_tax) (${one})\n${'-'.repeat(70)}\nAssertionError\n\n`).join('')}${'-'.repeat(70)}\nRan 1 test in 0.001s\n`;
  const junit = (count) =>
    `<testsuite name="pytest"><testcase name="test_tax">${'<failure message="assert 0"/>'.repeat(count)}</testcase></testsuite>`;
  const jest = 'FAIL a.test.js\n  ● adds\n\n    Error\n\n';
  const jestTotals = 'Test Suites: 1 failed, 1 total\n';

  test.each([
    ['three subtests', subtests('i=1'), subtests('i=1', 'i=2', 'i=3'), false],
    ['another subtest', subtests('i=1'), subtests('i=2'), false],
    ['fewer subtests', subtests('i=1', 'i=2'), subtests('i=2'), true],
    ['a subtest whose object has moved', subtests('o=<A at 0x1f>'), subtests('o=<A at 0x2e>'), true],
    ['three subtests under pytest', junit(1), junit(3), false],
    ["Jest's summary", jest + jestTotals, `${jest}Summary of all failing tests\n${jest}${jestTotals}`, true],
  ])('%s', (_, before, after, passed) => {
    expect(excuse(red(after), failuresOf(red(before))).passed).toBe(passed);
  });

  test('accepting again adds only what is new', () => {
    const trial = { ...newTrial(failuresOf(red(junit(1)))), red: [red(junit(3))] };
    expect(toAccept(trial)).toHaveLength(2);
  });

  test('a second test of the same title is red, and is named', async () => {
    const failing = "require('node:test')('adds', () => { throw new Error('no'); });\n";
    const place = scratch();
    const run = (text) => {
      place.write({ 'a.test.js': text });
      return runGateAt(place, { name: 'test', run: 'node --test', timeout_seconds: 600 });
    };
    const before = await run(failing);
    expect(isAcceptable(before)).toBe(true);
    expect(excuse(await run(failing + failing), failuresOf(before))).toMatchObject({
      passed: false,
      output: expect.stringContaining('and do count: "adds"'),
    });
  });
});
