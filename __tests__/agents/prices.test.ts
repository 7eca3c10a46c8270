import { expect, test } from 'vitest';
import { estimateOf, priceOf } from '../../source/agents/prices.ts';

const usage = { input: 1000, cache_write: 2000, cache_read: 10_000, output: 500 };

// $3 a million for input, $3.75 for cache writes, $0.30 for cache reads and $15 for output.
test.each(['claude-sonnet-4-20250514', 'anthropic/claude-sonnet-4-20250514', 'claude-sonnet-4-20250514[1m]'])(
  '%s prices each kind of token at its own rate',
  (model) => {
    expect(priceOf(model, usage)).toBeCloseTo(0.003 + 0.0075 + 0.003 + 0.0075, 9);
  },
);

test.each([null, '', 'house-model', 'nowhere/house-model'])('the price of %j is unknown, and not 0', (model) => {
  expect(priceOf(model, usage)).toBeNull();
});

test('only a Claude model of a known family has an estimate', () => {
  expect(estimateOf('claude-haiku-4-6[1m]', usage)).toBe(priceOf('claude-haiku-4-5', usage));
  expect([estimateOf('claude-house-9', usage), estimateOf('house-model', usage)]).toEqual([null, null]);
});
