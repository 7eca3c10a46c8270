import { expect, test } from 'vitest';
import { draftFaults } from '../../source/tasks/draft-faults.ts';
import { draft } from './support.ts';

test.each([
  [[draft('a', { dependencies: ['b', 'known'] }), draft('b')], []],
  [[], ['The sprint has no features.']],
  [[draft('a', { acceptance_criteria: [' '] })], ['Feature "a" has no acceptance criteria.']],
  [[draft('a'), draft('a'), draft('a')], ['More than one feature has the key "a".']],
  [[draft('a', { dependencies: ['z'] })], [expect.stringContaining('"a" depends on "z"')]],
  [
    [
      draft('a', { dependencies: ['b'] }),
      draft('b', { dependencies: ['a', 'c'] }),
      draft('c', { dependencies: ['c'] }),
    ],
    ['The dependencies form a cycle: a → b → a.', 'The dependencies form a cycle: c → c.'],
  ],
])('draft %#', (features, faults) => {
  expect(draftFaults({ name: 'S', goal: null, features }, ['known'])).toEqual(faults);
});
