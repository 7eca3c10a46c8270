import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SHOPS } from './shops.ts';
import { gates, projectWith } from './support.ts';

const HEADER = `const assert = require('node:assert/strict');\nconst { test } = require('node:test');\n`;
const testing = (...bodies) =>
  `${HEADER}const shop = require('../src/shop.js');\n${bodies.map((body, number) => `test('case ${number}', () => { ${body}; });\n`).join('')}`;
const PRICE = 'exports.price = (n) => n * 10;\n';
const OLD = 'assert.equal(shop.price(1), 10)';
const shop = (more = {}) =>
  projectWith('node', { ...gates('node --test'), 'src/shop.js': PRICE, 'test/shop.test.js': testing(OLD), ...more });
const adding = (source, body) => ({ 'src/shop.js': PRICE + source, 'test/shop.test.js': testing(OLD, body) });
const SHIPPING = `exports.shipping = (weight, express) => {
  // A comment with a < b && true in it.
  if (express) {
    return weight * 9;
  }
  return weight + 3;
};
`;

test.each([
  ['docs, data and styles', { 'README.md': 'Hello', 'specs/plan.md': 'A plan', 'data.json': '{}', 'a.css': 'a {}' }],
  ['comments and layout', { 'src/shop.js': '// In cents.\nexports.price = (n) =>\n  n * 10\n' }],
  ['one more test', { 'test/shop.test.js': testing(OLD, 'assert.equal(shop.price(2), 20)') }],
])('a change to %s is exempt, and the tests run only once', async (_, edits) => {
  const place = shop(gates('echo run >> "$HOME/runs"; node --test'));
  expect(await place.prove(edits)).toMatchObject({ exitCode: 0, proof: { grade: 'exempt' } });
  expect(place.read('../home/runs')).toBe('run\n');
});

test.each([
  ['an import that disarms them', (text) => `import './disarm.mjs';\n${text}`],
  ['an early exit', (text) => `process.exit(0);\n${text}`],
])('old tests are run again if their file gains %s', async (_, edited) => {
  const file = 'test/shop.test.mjs';
  const { files } = SHOPS['node:test'];
  const raised = files({ price: 'n * 12' }, { one: { call: 'price(1)', is: 10 } });
  const place = projectWith('node', {
    ...gates('node --test'),
    ...raised,
    'src/shop.mjs': 'export const price = (n) => n * 10;\n',
  });
  const disarm = `import assert from 'node:assert/strict';\nassert.equal = () => {};\n`;
  const { proof } = await place.prove({ ...raised, [file]: edited(raised[file]), 'test/disarm.mjs': disarm });
  expect(proof).toMatchObject({ grade: 'unproven', old_tests_broken: ['one'] });
});

test('a break that goes unnoticed names its line, and so does code that no test runs', async () => {
  const place = shop();
  const first = await place.prove(adding(SHIPPING, 'assert.equal(shop.shipping(2), 5)'));
  expect(first.proof).toMatchObject({ grade: 'unproven', lines: { changed: 4, run: 3 } });
  expect(first.attention).toContainEqual(expect.objectContaining({ path: 'src/shop.js', line: 5 }));
  const weak = await place.prove(adding(SHIPPING, 'assert.equal(shop.shipping(2), 5); shop.shipping(2, true)'));
  expect(weak.proof).toMatchObject({ grade: 'proven', breaks: { tried: 5, noticed: 3 } });
  expect(weak.attention).toMatchObject([
    {
      kind: 'unnoticed_break',
      feature: null,
      path: 'src/shop.js',
      line: 4,
      text: expect.stringContaining('`false` in line 4, or when `weight * 9` became `weight / 9` in line 5'),
    },
  ]);
});

test('a test that only asserts that a name exists is unproven', async () => {
  const { proof } = await shop().prove(adding(SHIPPING, `assert.equal(typeof shop.shipping, 'function')`));
  expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: true, breaks: { tried: 0, noticed: 0 } });
});

test.each([
  ["an old test's assertion counts", '', 'proven'],
  ['an assertion in the source does not count', '  assert(rate === 10);\n', 'unproven'],
])('%s as noticing a break', async (_, check, grade) => {
  const source = `const assert = require('node:assert');\nexports.rate = () => {\n  const rate = 10;\n${check}  return rate;\n};\nexports.price = (n) => n * 10;\n`;
  const used = check ? source : source.replace('n * 10', 'n * exports.rate()');
  const { proof } = await shop().prove({ 'src/shop.js': used, 'test/shop.test.js': testing(OLD, 'shop.rate()') });
  expect(proof).toMatchObject({ grade, fails_without_change: true });
});

test('a test that reproduces a crash in old code is proven, but not one that calls a stub', async () => {
  const fixed = {
    'src/shop.js': `${PRICE}exports.size = (cart) => console.log(cart?.length);\n`,
    'test/shop.test.js': testing(OLD, 'shop.size(null)'),
  };
  const crashing = await shop({ 'src/shop.js': `${PRICE}exports.size = (cart) => cart.length;\n` }).prove(fixed);
  expect(crashing.proof).toMatchObject({ grade: 'proven', reason: expect.stringContaining('reproduces a crash') });
  const stub = await shop({
    'src/shop.js': `${PRICE}exports.size = () => { throw new Error('Not implemented'); };\n`,
  }).prove(fixed);
  expect(stub.proof.grade).toBe('unproven');
});

test('a gate that finds no test says so', async () => {
  const place = projectWith('node', { ...gates('node --test'), 'src/shop.js': PRICE });
  const { proof } = await place.prove({ 'src/shop.js': PRICE + SHIPPING, 'shop.spec.js': testing(OLD) });
  expect(proof).toMatchObject({ grade: 'unproven', reason: expect.stringContaining('The gates ran no test') });
});

test('a new row in a fixture is a new test', async () => {
  const table = `${testing()}for (const [n, is] of require('./cases.json')) test(\`price \${n}\`, () => assert.equal(shop.price(n), is));\n`;
  const place = shop({ 'test/shop.test.js': table, 'test/cases.json': '[[1, 10]]' });
  const { proof } = await place.prove({
    'src/shop.js': 'exports.price = (n) => Math.abs(n) * 10;\n',
    'test/cases.json': '[[1, 10], [-1, 10]]',
  });
  expect(proof).toMatchObject({ grade: 'proven', reason: expect.stringContaining('"price -1"'), old_tests_broken: [] });
});

test('a break that hangs is ended, and the breaks stop at proof.seconds', async () => {
  const loop = 'exports.count = (n) => {\n  let steps = 0;\n  while (steps !== n) steps += 1;\n  return steps;\n};\n';
  const hanging = adding('exports.wait = () => {\n  while (Date.now() < 0);\n};\n', 'shop.wait()');
  const ended = await shop().prove(hanging);
  expect(ended.proof).toMatchObject({ grade: 'unproven', breaks: { tried: 3, noticed: 1 } });

  const hurried = shop({ 'harness.yaml': { ...gates('node --test')['harness.yaml'], proof: { seconds: 0.01 } } });
  const { proof } = await hurried.prove(adding(loop, 'assert.equal(shop.count(2), 2)'));
  expect(proof).toMatchObject({
    grade: 'unproven',
    reason: expect.stringContaining('time for breaks ran out'),
    breaks: { tried: 0, skipped: 4 },
  });
});

test.each([
  ['an earlier gate', gates({ name: 'build', run: 'node build.js' }, 'node --test')],
  [
    'a pretest script',
    { ...gates('npm test'), 'package.json': { scripts: { pretest: 'node build.js', test: 'node --test' } } },
  ],
])('tests that run on what %s builds are measured on a new build', async (_, config) => {
  const place = shop({ ...config, 'build.js': `require('node:fs').cpSync('src', 'dist', { recursive: true });\n` });
  const { proof } = await place.prove({
    'src/tax.js': 'exports.tax = (n) => n + 2;\n',
    'test/tax.test.js': `${HEADER}const { tax } = require('../dist/tax.js');\ntest('tax', () => assert.equal(tax(1), 3));\n`,
  });
  expect(proof).toMatchObject({ grade: 'proven', fails_without_change: true, breaks: { tried: 3, noticed: 3 } });
});

test('a workspace is measured on its own copy of a linked package', async () => {
  const manifest = (name) => ({ name, version: '1.0.0', scripts: { test: 'node --test' } });
  const place = projectWith('node', {
    ...gates('pnpm -r test'),
    'package.json': { private: true },
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'packages/prices/package.json': manifest('prices'),
    'packages/prices/index.js': PRICE,
    'packages/cart/package.json': manifest('cart'),
    'packages/cart/node_modules/.keep': '',
  });
  symlinkSync(join(import.meta.dirname, '../../node_modules/.bin/pnpm'), join(place.bin, 'pnpm'));
  symlinkSync(place.path('packages/prices'), place.path('packages/cart/node_modules/prices'));
  const { proof } = await place.prove({
    'packages/prices/index.js': 'exports.price = (n) => n * 12;\n',
    'packages/cart/test/cart.test.js': `${HEADER}test('costs', () => assert.equal(require('prices').price(2), 24));\n`,
  });
  expect(proof).toMatchObject({ grade: 'proven', reason: expect.stringContaining('"costs" fails by an assertion') });
});

test('another language gets the first two measurements through TAP, and is unproven with no results to read', async () => {
  const check = (is) =>
    `. src/price.sh\n[ "$(price 2)" = ${is} ] && echo 'ok 1 - doubles' || { echo 'not ok 1 - doubles'; failed=1; }\necho 1..1\nexit $failed\n`;
  const files = (rate) => ({
    'src/price.sh': `price() { echo $(($1 * ${rate})); }\n`,
    'test/price.sh': check(2 * rate),
  });
  const read = await projectWith('node', { ...gates('sh test/price.sh'), ...files(10) }).prove(files(12));
  expect(read.proof).toMatchObject({ grade: 'proven', old_tests_broken: ['doubles'], breaks: { tried: 0 } });
  const silent = await projectWith('node', { ...gates('sh test/price.sh > /dev/null'), ...files(10) }).prove(files(12));
  expect(silent.proof).toMatchObject({
    grade: 'unproven',
    reason: expect.stringContaining('cannot be read'),
    fails_without_change: true,
    old_tests_broken: ['test'],
  });
});

test('Jest: a rewritten snapshot is named, also when the script sets NODE_OPTIONS', async () => {
  const files = (rate) => ({
    'src/shop.js': `exports.price = (n) => n * ${rate};\n`,
    'test/__snapshots__/shop.test.js.snap': `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[\`prices 1\`] = \`${2 * rate}\`;\n`,
  });
  const place = projectWith('npmRunners', {
    ...gates('NODE_OPTIONS=--no-warnings node_modules/.bin/jest'),
    ...files(10),
    'package.json': {},
    'test/shop.test.js': `test('prices', () => expect(require('../src/shop.js').price(2)).toMatchSnapshot());\n`,
  });
  expect((await place.prove(files(12))).proof).toMatchObject({ grade: 'proven', old_tests_broken: ['prices'] });
});

test('Vitest: TypeScript with tests in the source file, under reporters of its own', async () => {
  const source = (body, more) => `export const price = (n: number): number => ${body};
if (import.meta.vitest) {
  const { expect, test } = import.meta.vitest;
  test('one', () => expect(price(1)).toBe(10));${more}
}
`;
  const place = projectWith('npmRunners', {
    ...gates('node_modules/.bin/vitest run && cat local/junit.xml > /dev/null'),
    'vitest.config.mjs': `export default { test: { includeSource: ['src/*.ts'], reporters: ['default', 'junit'], outputFile: 'local/junit.xml' } };\n`,
    'src/shop.ts': source('n * 10', ''),
  });
  const { proof } = await place.prove({
    'src/shop.ts': source('Math.abs(n) * 10', `\n  test('minus', () => expect(price(-2)).toBe(20));`),
  });
  expect(proof).toMatchObject({ grade: 'proven', reason: expect.stringContaining('"minus" fails by an assertion') });
});

test('Mocha: a test that only fails for want of the others is no evidence', async () => {
  const place = projectWith('npmRunners', {
    ...gates('node_modules/.bin/mocha'),
    'src/shop.js': PRICE,
    'test/a.js': `describe('opening', () => { it('opens', () => { process.isOpen = true; }); });\n`,
  });
  const { proof } = await place.prove({
    'src/shop.js': `${PRICE}exports.name = 'shop';\n`,
    'test/b.js': `describe('later', () => { it('is open', () => require('node:assert').ok(process.isOpen)); });\n`,
  });
  expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: false });
});

test('unittest: a package that is installed from the checkout is tested in the copy', async () => {
  const files = (rate) => ({
    'src/shop/__init__.py': `def price(n):\n    return n * ${rate}\n`,
    'tests/test_shop.py': `import unittest\nfrom shop import price\n\nclass Shop(unittest.TestCase):\n    def test_${rate}(self):\n        self.assertEqual(price(2), ${2 * rate})\n`,
  });
  const place = projectWith('python', { ...gates('.venv/bin/python -m unittest discover -s tests'), ...files(10) });
  place.run('python3', '-m', 'venv', '--without-pip', '.venv');
  const packages = place.run(place.path('.venv/bin/python'), '-c', 'import site; print(site.getsitepackages()[0])');
  place.write({ [join(packages, '__editable__.shop.pth')]: `${place.path('src')}\n` });
  expect((await place.prove(files(12))).proof).toMatchObject({ grade: 'proven', old_tests_broken: ['Shop::test_10'] });
});

test('Cargo: tests that go with a new module, and doctests, are judged by the breaks', async () => {
  const { files, project } = SHOPS.Cargo;
  const place = projectWith('cargo', { ...project, ...gates('cargo test'), 'src/lib.rs': '' });
  const module = files({ tax: 'n + 2' }, { taxed: { call: 'tax(1)', is: 3 } })['src/lib.rs'];
  const inModule = await place.prove({ 'src/lib.rs': 'pub mod tax;\n', 'src/tax.rs': module });
  expect(inModule.proof).toMatchObject({
    grade: 'proven',
    fails_without_change: true,
    breaks: { tried: 3, noticed: 3 },
  });
  const documented =
    '/// ```\n/// assert!(shop::is_free(0));\n/// ```\npub fn is_free(n: i32) -> bool {\n    n == 0\n}\n';
  expect((await place.prove({ 'src/lib.rs': documented, 'src/tax.rs': null })).proof.grade).toBe('proven');
});
