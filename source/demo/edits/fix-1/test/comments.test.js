import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseLedger } from '../src/parse.js';

test('comments are passed over', () => {
  assert.deepEqual(parseLedger('# January'), []);
});
