import { expect, test } from 'vitest';
import { gradeOf } from '../../source/proof/grade.ts';

const times = (count, outcome) => Array.from({ length: count }, () => ({ outcome }));

test.each([
  [1, 0, 0, 'proven', null],
  [1, 0, 1, 'proven', null],
  [1, 0, 20, 'unproven', 'out_of_time'],
  [3, 0, 20, 'unproven', 'out_of_time'],
  [2, 2, 20, 'proven', null],
  [1, 3, 20, 'unproven', 'out_of_time'],
  [1, 3, 1, 'unproven', null],
])(
  '%i breaks noticed, %i unnoticed and %i with no time left make a change %s',
  (noticed, unnoticed, late, ...grade) => {
    const findings = {
      lines: null,
      notEntered: [],
      tried: [...times(noticed, 'assertion'), ...times(unnoticed, 'unnoticed')],
      omissions: [{ why: 'out_of_time', breaks: late }],
    };
    const graded = gradeOf({ outcome: 'assertion', test: 'price' }, findings);
    expect([graded.grade, graded.noAnswer]).toEqual(grade);
    expect(graded.reason.includes('ran out')).toBe(late > 0);
  },
);
