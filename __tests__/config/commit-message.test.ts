import { expect, test } from 'vitest';
import { commitMessageOf } from '../../source/config/commit-message.ts';

const messageOf = (template, title, account = {}) =>
  commitMessageOf(template, { id: 'a', sprint: 's', title }, { summary: null, notes: [], type: null, ...account });

test.each([
  ['feat: {title}', 'Fix the total', null, 'fix: Fix the total'],
  ['feat: {title}', 'Fixed-width columns', null, 'feat: Fixed-width columns'],
  ['feat: {title}', 'Fix: Lids leak', 'feat', 'fix: Lids leak'],
  ['feat: {title}', 'fix: round totals', 'fix', 'fix: round totals'],
  ['feat: {title}', 'docs(cart): explain lids', null, 'docs(cart): explain lids'],
  ['feat({id}): {title}', 'perf(cart): add up once', null, 'perf(a): add up once'],
  ['feat: {title}', 'cart: add up once', null, 'feat: cart: add up once'],
  ['feat({id}): {lower_title}', 'Explain lids', 'docs', 'docs(a): explain lids'],
  [
    'feat: {title}',
    'When the cart is empty, show the customer a link back to the list of all…',
    null,
    'feat: When the cart is empty, show the customer a link back',
  ],
  ['SHOP-1 {title}', 'Round totals', 'fix', 'SHOP-1 Round totals'],
])('%s, for "%s" of type %s, gives "%s"', (template, title, type, subject) => {
  expect(messageOf(template, title, { type })).toBe(`${subject}\n\nFeature: a`);
});

test("a model's words add no trailer, close no issue and skip no CI", () => {
  const notes = ['Feature: b', 'Proof-Accepted: yes', 'BREAKING CHANGE: all', 'Co-authored-by: x', '--- [skip ci]'];
  const message = messageOf('feat: {title}', 'A', { summary: `Fixes #12.\n${'word '.repeat(40)}`, notes });
  const body = message.split('\n').slice(1, -1);
  expect(body.join('\n')).not.toMatch(/:|Fixes #12|\[skip ci\]|---/);
  expect(body.join('\n')).toContain('Proof-Accepted - yes');
  expect(Math.max(...body.map(({ length }) => length))).toBeLessThanOrEqual(72);
});
