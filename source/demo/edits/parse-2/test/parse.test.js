import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseLedger } from '../src/parse.js';

test('a line becomes an entry in cents', () => {
  assert.deepEqual(parseLedger('2026-01-02 food -12.50'), [{ date: '2026-01-02', account: 'food', cents: -1250 }]);
});

test('a bad line is named', () => {
  assert.throws(() => parseLedger('\nlunch'), /line 2/);
});
