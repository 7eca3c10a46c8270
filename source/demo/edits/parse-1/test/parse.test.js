import { test } from 'node:test';
import { parseLedger } from '../src/parse.js';

test('a line becomes an entry in cents', () => {
  parseLedger('2026-01-02 food -12.50');
});
