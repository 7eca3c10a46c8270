import assert from 'node:assert/strict';
import { test } from 'node:test';
import { balances } from '../src/balance.js';

const entries = [
  { account: 'rent', cents: -900 },
  { account: 'food', cents: -10 },
  { account: 'food', cents: -20 },
];

test('entries of one account add up', () => {
  assert.equal(new Map(balances(entries)).get('food'), -30);
});

test('accounts are in alphabetical order', () => {
  assert.equal(balances(entries)[0][0], 'food');
});
