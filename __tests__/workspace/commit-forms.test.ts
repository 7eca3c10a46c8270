import { expect, test } from 'vitest';
import { formsFor } from '../../source/workspace/lanes/commit-forms.ts';
import { scratch } from '../support/scratch.ts';

const firstWording = (files, header) => formsFor(scratch(files).root)[0](`${header}\n\nFeature: T1`);

test.each([
  ['feat: Add a cart.', 'feat: add a cart'],
  ['fix(cart)!: CSV export keeps IDs', 'fix(cart)!: csv export keeps IDs'],
  ['feat: `Cart` is empty', 'feat: `cart` is empty'],
  ['SHOP-1 Add a cart', 'SHOP-1 Add a cart'],
])('with commitlint and no hook, %s becomes %s', (header, fitted) => {
  expect(firstWording({ '.commitlintrc.json': {} }, header)).toBe(`${fitted}\n\nFeature: T1`);
});

test('a long title is cut at a word, and kept whole in the body', () => {
  const title = 'Keep the cart between visits '.repeat(5).trim();
  const [header, body, trailer] = firstWording({ 'package.json': { commitlint: {} } }, `feat: ${title}`).split('\n\n');
  expect(header).toMatch(/^feat: keep the cart.{60,81}$/);
  expect(body.replaceAll('\n', ' ')).toBe(title);
  expect(trailer).toBe('Feature: T1');
});

test('with no sign of a rule, the message is as the user set it', () => {
  expect(firstWording({}, 'feat: Add a cart.')).toBe('feat: Add a cart.\n\nFeature: T1');
});
