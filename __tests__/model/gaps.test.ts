import { expect, test } from 'vitest';
import { describeSkipped, gapsOf } from '../../source/model/gaps.ts';
import { NOTHING_MEASURED } from '../../source/model/proof.ts';

const proofWith = (found) => ({ ...NOTHING_MEASURED, grade: 'proven', reason: 'So.', noAnswer: null, ...found });
const places = (found, most) =>
  gapsOf(proofWith(found), most).map(({ kind, path, line, last }) => `${kind} ${path} ${line}-${last}`);
const broke = (line, path = 'a.js') => ({ path, line, from: '<', to: '<=' });

test('neighbouring lines make one gap unless a line between them runs, and the largest comes first', () => {
  const lines = [
    { path: 'a.js', run: [2], notRun: [1, 3, 5, 40] },
    { path: 'unused.js', run: [], notRun: [1, 50, 700] },
  ];
  expect(places({ lines, unnoticedBreaks: [broke(20), broke(11), broke(10), broke(10), broke(12, 'b.js')] })).toEqual([
    'not_run unused.js 1-700',
    'not_run a.js 3-5',
    'not_run a.js 1-1',
    'not_run a.js 40-40',
    'unnoticed_break a.js 10-11',
    'unnoticed_break a.js 20-20',
    'unnoticed_break b.js 12-12',
  ]);
});

test('a bounded list says what it leaves out', () => {
  const gaps = gapsOf(proofWith({ unnoticedBreaks: Array.from({ length: 500 }, (_, index) => broke(3 * index)) }), 5);
  expect(gaps).toHaveLength(6);
  expect(gaps[5].text).toContain('leaves out 494 more places like it, in 1 file.');
});

test('each omission is said, but breaks that did not compile are a gap only if they are the most', () => {
  const omissions = [
    { path: 'a.ts', line: 4, why: 'not_compiled', breaks: 7 },
    { path: 'b.ts', line: 2, why: 'out_of_time', breaks: 2 },
    { path: 'c.sql', line: 1, why: 'language', breaks: 0 },
  ];
  const after = (tried) => ({ omissions, breaks: { tried, noticed: tried, skipped: 9 } });
  expect(places(after(20))).toEqual(['not_measured b.ts 2-2', 'not_measured c.sql 1-1']);
  expect(places(after(1))[0]).toBe('not_measured a.ts 4-4');
  expect(describeSkipped(proofWith(after(20)))).toBe('9 breaks were skipped: 7 did not compile, 2 ran out of time.');
});
