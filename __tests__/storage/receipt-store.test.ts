import { expect, test } from 'vitest';
import { ReceiptStore } from '../../source/storage/receipt-store.ts';
import { scratch } from '../support/scratch.ts';

const line = (key, round) => `${JSON.stringify({ key })}\t${JSON.stringify({ key, round, pad: 'x'.repeat(5000) })}\n`;

test("a receipt that is read from the file's end is the one that the whole file gives", () => {
  const keys = Array.from({ length: 1000 }, (_, index) => `f${index}`);
  const text = `${keys.map((key) => line(key, 1)).join('')}${line('f0', 2)}${line('f998', 2)}"f999"\n"f1"\n`;
  const file = scratch({ 'receipts.cache': `${text}${line('f997', 3)}` }).path('receipts.cache');
  const open = () => new ReceiptStore(file, text.length);
  const rounds = ['f0', 'f1', 'f2', 'f900', 'f997', 'f998', 'f999'].map((key) => open().get(key)?.round);
  expect(rounds).toEqual([2, undefined, 1, 1, 1, 2, undefined]);

  const store = open();
  expect(store.get('f998')?.round).toBe(2);
  store.update([{ key: 'f998', receipt: null }]);
  expect(store.get('f998')).toBeUndefined();
});
