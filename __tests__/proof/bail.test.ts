import { expect, test } from 'vitest';
import { isAcceptable } from '../../source/model/trial.ts';
import { runGateAt } from '../support/exec.ts';
import { projectWith } from './support.ts';

test.each([
  ['', true],
  ['this.bail(true);', false],
])('a red Mocha suite that begins with "%s" can be accepted: %s', async (setting, expected) => {
  const place = projectWith('npmRunners', {
    'test/a.js': `describe('cart', function () { ${setting} it('adds', () => { throw new Error('no'); }); it('b', () => {}); });\n`,
  });
  const gate = { name: 'test', run: 'node_modules/.bin/mocha', timeout_seconds: 600 };
  const result = await runGateAt(place, gate);
  expect(result.failingTests).toEqual([{ name: 'cart > adds', file: 'test/a.js' }]);
  expect(isAcceptable(result)).toBe(expected);
});
