import { expect, test } from 'vitest';
import { note, toldOnce } from '../../source/model/attention.ts';

test('an entry that features have in common is told once, of the run, and the others stay with their features', () => {
  const common = (feature, text) => ({ ...note('unproven', feature, text), isCommon: true });
  const entries = [common('a', 'Same'), common('b', 'Alone'), note('unproven', 'c', 'Same'), common('d', 'Same')];
  expect(toldOnce(entries).map(({ feature, text }) => [feature, text])).toEqual([
    [null, 'Same'],
    ['b', 'Alone'],
    ['c', 'Same'],
  ]);
});
