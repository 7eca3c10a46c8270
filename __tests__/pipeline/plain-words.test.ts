import { expect, test } from 'vitest';
import { newAttempt } from '../../source/model/attempt.ts';
import { plainResult } from '../../source/model/plain-words.ts';
import { NOTHING_MEASURED } from '../../source/model/proof.ts';

const criteria = (...all) => ({ review: { criteria: all.map((one) => ({ met: true, disproof: null, ...one })) } });
const proof = (grade, more = {}) => ({ proof: { ...NOTHING_MEASURED, grade, noAnswer: null, ...more } });
const lines = (run, notRun) => ({ lines: [{ path: 'a.js', run, notRun }] });
const EXCUSED = { lucy: { untested_because: 'A colour' } };

test.each([
  [{}, 'checks passed', true],
  [proof('proven', lines([1, 2], [3])), 'checks passed, 2 of 3 lines tested', true],
  [proof('exempt'), 'checks passed, no code to test', true],
  [{ ...proof('exempt', lines([], [1])), ...EXCUSED }, 'checks passed, no test runs it', false],
  [{ ...proof('exempt'), ...EXCUSED }, 'checks passed, no test shows that it works', false],
  [proof('unproven', { noAnswer: 'out_of_time' }), 'checks passed, its tests could not be measured', false],
  [{ gates: [{ builtIn: 'setup' }] }, 'no checks ran', false],
  [criteria({ met: null }, { met: null }, {}), '2 criteria not checked', false],
  [criteria({ disproof: 'It hangs' }), '1 criterion failed when tried', false],
  [{ approval: 'overridden', ...proof('proven') }, 'landed over objections, the change is tested', false],
])('%#: a result is told as it happened', (facts, words, isGood) => {
  const work = { ...newAttempt({}, 0), gates: [{ name: 'test' }], ...criteria({}), ...facts };
  expect(plainResult(work)).toMatchObject({ words, isGood });
});
