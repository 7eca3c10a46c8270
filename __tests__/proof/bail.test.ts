import { expect, test } from 'vitest';
import { runGate } from '../../source/checks/run-gate.ts';
import { isAcceptable } from '../../source/model/trial.ts';
import { projectWith } from './support.ts';

test.each([
  ['', true],
  ['this.bail(true);', false],
])('a red Mocha suite that begins with "%s" can be accepted: %s', async (setting, expected) => {
  const { root, env } = projectWith('npmRunners', {
    'test/a.js': `describe('cart', function () { ${setting} it('adds', () => { throw new Error('no'); }); it('b', () => {}); });\n`,
  });
  const gate = { name: 'test', run: 'node_modules/.bin/mocha', timeout_seconds: 600 };
  const result = await runGate(gate, { cwd: root, env, tree: '', signal: new AbortController().signal, onOutput() {} });
  expect(result.failingTests).toEqual([{ name: 'cart > adds', file: 'test/a.js' }]);
  expect(isAcceptable(result)).toBe(expected);
});
