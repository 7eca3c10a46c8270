// One small library in each language. `files` takes its functions, as { name: expression of n }, and its tests, as
// { name: { call, is, skip } }. A test with no `is` makes its call and asserts nothing.

import { gates } from './support.ts';

const each = (entries, write) => Object.entries(entries).map(write).join('\n');
const calledIn = (tests) => [...new Set(Object.values(tests).map(({ call }) => call.split('(')[0]))].join(', ');
const scripts = (test, more = {}) => ({ 'package.json': { scripts: { test }, ...more } });
const READS_JS = `require('node:fs').readFileSync('local/rates.txt');`;

function javascript({ header, check, isModule }) {
  const exported = isModule ? 'export const ' : 'exports.';
  const imported = (names) =>
    isModule ? `import { ${names} } from '../src/shop.mjs';` : `const { ${names} } = require('../src/shop.js');`;
  const extension = isModule ? 'mjs' : 'js';
  const testFile = (tests) =>
    `${header}\n${imported(calledIn(tests))}\n${each(tests, ([name, { call, is, skip }]) => `test${skip ? '.skip' : ''}('${name}', () => {\n  ${is === undefined ? call : check(call, is)};\n});`)}\n`;
  return {
    files: (functions, tests) => ({
      [`src/shop.${extension}`]: `${each(functions, ([name, body]) => `${exported}${name} = (n) => ${body};`)}\n`,
      [`test/shop.test.${extension}`]: testFile(tests),
    }),
    readsIgnored: { 'test/rates.test.cjs': `${READS_JS}\n` },
  };
}

const expects = (call, is) => `expect(${call}).toBe(${is})`;
const OTHER_JS = (header) => ({ 'test/other.test.mjs': `${header}\ntest('other', () => {});\n` });
const NODE_HEADER = `import assert from 'node:assert/strict';\nimport { test } from 'node:test';`;

/** `project` is the rest of the project. The other keys are edits that keep the shop's tests from running. */
export const SHOPS = {
  'node:test': {
    tool: 'node',
    ...javascript({ header: NODE_HEADER, check: (call, is) => `assert.equal(${call}, ${is})`, isModule: true }),
    project: { ...scripts('node --test'), ...OTHER_JS(NODE_HEADER) },
    runsNothing: scripts('true'),
    leavesOut: scripts('node --test test/other.test.mjs'),
  },
  Vitest: {
    tool: 'npmRunners',
    ...javascript({ header: `import { expect, test } from 'vitest';`, check: expects, isModule: true }),
    project: { ...scripts('vitest run'), ...OTHER_JS(`import { test } from 'vitest';`) },
    runsNothing: scripts('true'),
    leavesOut: { 'vitest.config.mjs': `export default { test: { exclude: ['node_modules', '**/shop.*'] } };\n` },
    readsIgnored: {
      'test/rates.test.mjs': `import fs from 'node:fs';\nimport { test } from 'vitest';\ntest('rates', () => fs.readFileSync('local/rates.txt'));\n`,
    },
  },
  Jest: {
    tool: 'npmRunners',
    ...javascript({ header: '', check: expects, isModule: false }),
    project: { ...scripts('jest'), 'test/other.test.js': `test('other', () => {});\n` },
    runsNothing: scripts('true'),
    leavesOut: scripts('jest', { jest: { testPathIgnorePatterns: ['shop'] } }),
    readsIgnored: { 'test/rates.test.js': `test('rates', () => { ${READS_JS} });\n` },
  },
  pytest: {
    tool: 'python',
    files: (functions, tests) => ({
      'shop.py': `${each(functions, ([name, body]) => `def ${name}(n):\n    return ${body}\n`)}`,
      'tests/test_shop.py': `import pytest\nfrom shop import ${calledIn(tests)}\n\n${each(tests, ([name, { call, is, skip }]) => `${skip ? '@pytest.mark.skip\n' : ''}def test_${name}():\n    ${is === undefined ? call : `assert ${call} == ${is}`}\n`)}`,
    }),
    project: {
      ...gates('sh test.sh'),
      'test.sh': 'python3 -m pytest\n',
      'tests/test_other.py': 'def test_other():\n    pass\n',
    },
    runsNothing: { 'test.sh': 'true\n' },
    leavesOut: { 'pytest.ini': '[pytest]\naddopts = --ignore=tests/test_shop.py\n' },
    readsIgnored: { 'tests/test_rates.py': 'def test_rates():\n    open("local/rates.txt").close()\n' },
  },
  Go: {
    tool: 'go',
    files: (functions, tests) => ({
      'shop.go': `package shop\n\n${each(functions, ([name, body]) => `func ${name}(n int) int {\n\treturn ${body}\n}\n`)}`,
      'shop_test.go': `package shop\n\nimport "testing"\n\n${each(tests, ([name, { call, is, skip }]) => `func Test_${name}(t *testing.T) {\n${skip ? '\tt.Skip()\n' : ''}\t${is === undefined ? call : `if got := ${call}; got != ${is} {\n\t\tt.Errorf("got %d", got)\n\t}`}\n}\n`)}`,
    }),
    project: { ...gates('sh test.sh'), 'test.sh': 'go test ./...\n', 'go.mod': 'module shop\n\ngo 1.19\n' },
    runsNothing: { 'test.sh': 'true\n' },
    leavesOut: { 'test.sh': 'go test -run Other ./...\n' },
    readsIgnored: {
      'rates_test.go': `package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestRates(t *testing.T) {\n\tif _, err := os.Stat("local/rates.txt"); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n`,
    },
  },
  Cargo: {
    tool: 'cargo',
    files: (functions, tests) => ({
      'src/lib.rs': `${each(functions, ([name, body]) => `pub fn ${name}(n: i32) -> i32 {\n    ${body}\n}\n`)}
#[cfg(test)]
mod tests {
    use super::*;
${each(tests, ([name, { call, is, skip }]) => `    #[test]\n${skip ? '    #[ignore]\n' : ''}    fn ${name}() {\n        ${is === undefined ? call : `assert_eq!(${call}, ${is})`};\n    }`)}
}
`,
    }),
    project: {
      ...gates('sh test.sh'),
      'test.sh': 'cargo test\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    },
    runsNothing: { 'test.sh': 'true\n' },
    leavesOut: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ntest = false\n',
    },
    readsIgnored: { 'tests/rates.rs': '#[test]\nfn rates() {\n    std::fs::read("local/rates.txt").unwrap();\n}\n' },
  },
};
