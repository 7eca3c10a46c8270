import { expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';

const SHOP = {
  'package.json': { type: 'module' },
  'src/price.js': 'export const price = (count) => count * 10;\n',
  'test/old.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { price } from '../src/price.js';
test('one costs ten', () => assert.equal(price(1), 10));\n`,
};
const DISCOUNT = { 'src/price.js': 'export const price = (count) => count * (count > 2 ? 9 : 10);\n' };

test("Playwright's tests are read beside those of another runner, whatever its reporter", async () => {
  const spec = (imported, ...lines) =>
    [
      `import { expect, test } from '@playwright/test';`,
      `import { ${imported} } from '../src/price.js';`,
      ...lines,
    ].join('\n');
  const shop = projectWith('npmRunners', {
    ...SHOP,
    'playwright.config.js': `export default { testDir: 'e2e', reporter: 'null', outputDir: 'local' };\n`,
    'e2e/old.spec.js': spec('price', `test('none is free', () => expect(price(0)).toBe(0));`),
    ...gates('node --test test/old.test.js && node_modules/.bin/playwright test'),
  });
  const { proof } = await shop.prove({
    ...DISCOUNT,
    'e2e/bulk.spec.js': spec(
      'price',
      `test.describe('bulk', () => { test('is cheaper', () => expect([price(2), price(3)]).toEqual([20, 27])); });`,
    ),
  });
  expect(proof).toMatchObject({ grade: 'proven', fails_without_change: true });
  expect(proof.reason).toContain('"bulk > is cheaper" fails by an assertion');

  const unloaded = await shop.prove({ 'e2e/bulk.spec.js': spec('tax', `test('taxes', () => tax());`) });
  expect(unloaded.gates[0].output).toMatch(/did not build or load.*\n.*does not provide an export named 'tax'/);
});

test('a second runner that cannot be read is said to be so, and is read once it writes a report', async () => {
  const check = (onFailure) => `import { writeFileSync } from 'node:fs';
import { price } from '../src/price.js';
if (price(2) !== 20 || price(3) !== 27) { ${onFailure}; process.exit(1); }\n`;
  const shop = projectWith('node', {
    ...SHOP,
    '.gitignore': '*.tap\n',
    'e2e/check.js': '',
    ...gates('node --test test/old.test.js && node e2e/check.js'),
  });
  const silent = await shop.prove({ ...DISCOUNT, 'e2e/check.js': check('') });
  expect(silent.proof).toMatchObject({ grade: 'unproven', fails_without_change: null });
  expect(silent.proof.reason).toContain('cannot be read');

  const { proof } = await shop.prove({
    'e2e/check.js': check(`writeFileSync('e2e.tap', '1..1\\nnot ok 1 - bulk\\n')`),
  });
  expect(proof.reason).toContain('"bulk" fails by an assertion');
});

test('the gate that is detected for CMake proves a test which the change adds to the top CMakeLists.txt', async () => {
  const lists = (...names) =>
    [
      'cmake_minimum_required(VERSION 3.10)\nproject(shop C)\nenable_testing()',
      ...names.map((name) => `add_executable(${name} tests/${name}.c price.c)\nadd_test(NAME ${name} COMMAND ${name})`),
    ].join('\n');
  const asserting = (claim) => `#include <assert.h>\nint price(int);\nint main(void) { assert(${claim}); }\n`;
  const shop = projectWith('cmake', {
    '.gitignore': 'build\n',
    'CMakeLists.txt': lists('one'),
    'price.c': 'int price(int count) { return count * 10; }\n',
    'tests/one.c': asserting('price(1) == 10'),
  });
  const { proof } = await shop.prove({
    'CMakeLists.txt': lists('one', 'bulk'),
    'price.c': 'int price(int count) { return count * (count > 2 ? 9 : 10); }\n',
    'tests/bulk.c': asserting('price(3) == 27'),
  });
  expect(proof).toMatchObject({ grade: 'proven', fails_without_change: true, old_tests_broken: [] });
  expect(proof.reason).toContain('"bulk" fails by an assertion');
});

test('the lines of a language that is not parsed come from the LCOV that its gate writes', async () => {
  // The script's own trace says which of its lines ran.
  const check = (...claims) => `bash -c 'PS4="@\\$LINENO "; set -x; . ./price.sh' price 3 2> trace.log > price.log
{ echo SF:price.sh; for line in 1 2 3 4; do echo "DA:$line,$(grep -c "^@@$line " trace.log)"; done; echo end_of_record; } > lcov.info
echo 1..${claims.length}
${claims.map((claim) => `if ${claim}; then echo 'ok - price'; else echo 'not ok - price'; exit 1; fi`).join('\n')}\n`;
  const shop = projectWith('node', {
    '.gitignore': '*.log\nlcov.info\n',
    'price.sh': 'echo $(($1 * 10))\n',
    'tests/run.sh': check('test -s price.log'),
    ...gates('sh tests/run.sh'),
  });
  const { proof } = await shop.prove({
    'price.sh': 'echo $(($1 * 9))\nif [ "$1" -gt 99 ]; then\n  echo bulk\n  echo free shipping; fi\n',
    'tests/run.sh': check('test -s price.log', 'grep -qx 27 price.log'),
  });
  expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: true, lines: { changed: 4, run: 2 } });
});
