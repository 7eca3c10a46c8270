import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatCents, toCents } from '../src/money.js';

test('amounts go to cents and back', () => {
  assert.equal(formatCents(toCents('0.1') + toCents('0.2')), '0.30');
});
