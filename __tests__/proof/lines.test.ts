import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';

const testing = (body) =>
  `import assert from 'node:assert/strict';\nimport fs from 'node:fs';\nimport { execFileSync } from 'node:child_process';\nimport { test } from 'node:test';\nimport vm from 'node:vm';\ntest('new', async () => {\n  ${body};\n});\n`;
const LOANS = `const loans = await import('../src/loans.js')`;
const IS_LATE = 'export const isLate = (days) => days > 14;\n';
const FEE = `
export function fee(days) {
  if (!isLate(days)) return 0;
  return days * 20;
}
`;
const LATE_TEST = testing(`${LOANS}; assert.deepEqual([14, 15].map(loans.isLate), [false, true])`);
const library = (more = {}) =>
  projectWith('node', {
    ...gates('node --test'),
    'package.json': { type: 'module' },
    'src/loans.js': IS_LATE.replace('14', '15'),
    ...more,
  });

test('one tested line beside an untested function is unproven, unless comments excuse its lines', async () => {
  const place = library();
  const { proof } = await place.prove({ 'src/loans.js': IS_LATE + FEE, 'test/a.test.js': LATE_TEST });
  expect(proof).toMatchObject({
    grade: 'unproven',
    reason: expect.stringContaining('No test enters the function at src/loans.js:3'),
    lines: { changed: 3, run: 1 },
    breaks: { tried: 2, noticed: 2, skipped: 0 },
  });
  const excused = `${IS_LATE}// proof-ignore: only the old app calls it\nexport const fee = () => 0;\n`;
  const result = await place.prove({ 'src/loans.js': excused });
  expect(result.proof).toMatchObject({ grade: 'proven', lines: { changed: 1, run: 1 } });
});

test('a part of a condition that no test depends on is named, and one that each test does is not', async () => {
  const waived = `export function isWaived({ isChild, isStaff }) {\n  if (\n    isChild ||\n    isStaff\n  ) return true;\n  return false;\n}\n`;
  const { proof, attention } = await library().prove({
    'src/loans.js': waived,
    'test/a.test.js': testing(`${LOANS}; assert.deepEqual([{ isChild: true }, {}].map(loans.isWaived), [true, false])`),
  });
  expect(proof).toMatchObject({ grade: 'proven', breaks: { skipped: 0 } });
  expect(attention).toMatchObject([{ line: 4, text: expect.stringMatching(/`isStaff`.*`false`/) }]);
});

test('a test that searches the source as text runs none of it', async () => {
  const search = testing(`assert.match(fs.readFileSync('src/loans.js', 'utf8'), /\\(days\\) => days > 14;/)`);
  const { proof } = await library().prove({ 'src/loans.js': IS_LATE, 'test/a.test.js': search });
  expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: true, lines: { changed: 1, run: 0 } });
});

test('a test that forbids words in the source does not find them in the probes', async () => {
  const search = `assert.doesNotMatch(fs.readFileSync('src/loans.js', 'utf8'), /\\bfs\\.|process|globalThis|throw /)`;
  const place = library({ 'test/words.test.js': testing(search) });
  const { proof } = await place.prove({ 'src/loans.js': IS_LATE, 'test/a.test.js': LATE_TEST });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 1, run: 1 } });
});

test('a #! script with no environment and code in a bare vm are traced and broken', async () => {
  const place = library();
  place.write({ 'bin/double': `#!/usr/bin/env node\nprocess.stdout.write(String(process.argv[2] * 2))\n` });
  chmodSync(place.path('bin/double'), 0o755);
  const { proof } = await place.prove({
    'src/ab-test.js': 'function half(n) {\n  return n / 2\n}\n',
    'test/a.test.js':
      testing(`assert.equal(String(execFileSync(process.execPath, ['bin/double', '3'], { env: {} })), '6');
  assert.equal(vm.runInNewContext(fs.readFileSync('src/ab-test.js', 'utf8') + ';half(8)'), 4)`),
  });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 2, run: 2 }, breaks: { tried: 3, noticed: 3 } });
});

test('switches pass a strict type check', async () => {
  const place = library({
    ...gates('tsc && node --test'),
    'tsconfig.json': { compilerOptions: { strict: true, outDir: 'dist', rootDir: 'src', types: [] }, include: ['src'] },
    'src/size.ts': 'export {};\n',
  });
  symlinkSync(join(import.meta.dirname, '../../node_modules/.bin/tsc'), join(place.bin, 'tsc'));
  const { proof } = await place.prove({
    'src/size.ts': `const isNone = (text: unknown): text is null => text === null;\nexport function size(text: string | null): number {\n  if (isNone(text)) return 0;\n  return text.length;\n}\n`,
    'test/a.test.js': testing(`assert.deepEqual([null, 'ab'].map((await import('../dist/size.js')).size), [0, 2])`),
  });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 3, run: 3 }, breaks: { tried: 6, skipped: 0 } });
});

test("Jest's threshold of coverage neither fails the control nor notices a break", async () => {
  const place = projectWith('npmRunners', {
    ...gates('node_modules/.bin/jest --coverage --coverageDirectory=local'),
    'package.json': { jest: { coverageThreshold: { global: { branches: 100 } } } },
  });
  const { proof } = await place.prove({
    'src/tax.js': 'exports.tax = (n) => n + 2;\n',
    'test/tax.test.js': `test('tax', () => { require('../src/tax.js').tax(1); });\n`,
  });
  expect(proof).toMatchObject({ grade: 'unproven', lines: { changed: 1, run: 1 }, breaks: { tried: 3, noticed: 0 } });
});

test('what one run leaves in an ignored folder does not fail the next', async () => {
  const once = `if (process.env.TMPDIR.includes('harness-proof')) { fs.mkdirSync('local'); }`;
  const hollow = testing(`${once} ${LOANS}; loans.isLate(3); assert.ok(loans.isNew)`);
  const { proof } = await library().prove({
    'src/loans.js': `${IS_LATE}export const isNew = {};\n`,
    'test/a.test.js': hollow,
  });
  expect(proof).toMatchObject({ grade: 'unproven', lines: { changed: 2, run: 2 }, breaks: { tried: 3, noticed: 0 } });
});

test('source that cannot take probes gets plain edits, and that is said', async () => {
  const copied = testing(`${LOANS}; assert.deepEqual([14, 15].map((0, eval)(String(loans.isLate))), [false, true])`);
  const { proof, attention } = await library().prove({ 'src/loans.js': IS_LATE, 'test/a.test.js': copied });
  expect(proof).toMatchObject({ grade: 'proven', lines: null, breaks: { tried: 3, noticed: 3 } });
  expect(attention).toMatchObject([{ path: 'src/loans.js' }]);
});

test.each([
  ['export function f() {\n  return 1;\n}\n', 'export function f() {\n  return\n  1;\n}\n'],
  ['export function f(a) {\n  if (a) f();\n}\n', 'export function f(a) {\n  if (a); f();\n}\n'],
])('layout that changes what %j does is a change of source, with lines that no test runs', async (before, after) => {
  const old = testing('assert.ok(true)');
  const { proof } = await library({ 'src/f.js': before, 'test/a.test.js': old }).prove({ 'src/f.js': after });
  expect(proof).toMatchObject({ grade: 'unproven', reason: 'The change adds or edits no test.', lines: { run: 0 } });
});
