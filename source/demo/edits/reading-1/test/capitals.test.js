import assert from 'node:assert/strict';
import { test } from 'node:test';
import { balances } from '../src/balance.js';

test('capitals make no difference to an account', () => {
  const entries = [
    { account: 'Food', cents: -10 },
    { account: 'food', cents: -20 },
  ];
  assert.deepEqual(balances(entries), [['food', -30]]);
});
