import { expect, test } from 'vitest';
import { newAttempt } from '../../source/model/attempt.ts';
import { concernsOf, unclearedAttention } from '../../source/model/concerns.ts';
import { eventSchema } from '../../source/model/events.ts';
import { migrateEvent } from '../../source/model/migration.ts';
import { reviewStage } from '../../source/pipeline/review/decision.ts';

const { replies } = reviewStage({ passed: 'deliver', failed: 'implement' });
const IDENTITY = { key: 'a', id: 'a', title: 'Export', sprint: 's1', fingerprint: 'f' };

function underReview(weakened = []) {
  const attempt = newAttempt(IDENTITY, 0);
  Object.assign(attempt, { work: { branch: 'harness/a', base: 'b', commit: 'c' }, weakened });
  const state = { attempts: { a: attempt }, steering: { comments: [] }, steps: [{ id: 1, feature: 'a' }] };
  const eventOf = (reply, concerns) => {
    const result = { persona: 'peter', reply, criteria: [], fingerprint: 'f', concerns, doubts: [], usersWords: [] };
    return { type: 'turn_replied', step: 1, result };
  };
  const take = (event) => replies.peter(state, eventSchema.parse(event).result, state.steps[0]);
  return { attempt, state, eventOf, take, review: (reply) => take(eventOf(reply, concernsOf(attempt))) };
}

const major = (title, more = {}) => ({ severity: 'major', title, ...more });
const fates = ({ findings }) => findings.map(({ title, path, closed }) => [title, path, closed ? 'closed' : 'open']);

test('a finding that Peter rewords stays the same one, if he gives its number', () => {
  const { attempt, review } = underReview();
  review({ findings: [major('No header'), major('No footer')] });
  review({ findings: [major('The footer is still missing', { repeats: 2 }), major('It is slow', { repeats: 9 })] });
  expect(fates(attempt)).toEqual([
    ['No header', null, 'closed'],
    ['The footer is still missing', null, 'open'],
    ['It is slow', null, 'open'],
  ]);
  expect(attempt.findings.filter((finding) => 'repeats' in finding)).toEqual([]);
});

test('findings that share a title stay apart', () => {
  const { attempt, review } = underReview();
  const [first, second] = ['a.js', 'b.js'].map((path) => major('No test', { path }));
  review({ findings: [first, second] });
  review({ findings: [first, second] });
  expect(attempt.feedback.text).toMatch(/a\.js.*\n.*b\.js/);
  review({ findings: [second] });
  expect(fates(attempt)).toEqual([
    ['No test', 'a.js', 'closed'],
    ['No test', 'b.js', 'open'],
  ]);
});

test('a judgement clears the concern that it was about, and no other', () => {
  const shrunk = { how: 'fewer_tests', path: 'a.test.js', had: 3, has: 2 };
  const { attempt, review } = underReview([shrunk]);
  review({ judgements: [{ index: 1, justified: true, reason: 'It was a copy' }] });
  expect(unclearedAttention(attempt)).toEqual([]);
  attempt.weakened = [{ ...shrunk, has: 1 }];
  expect(unclearedAttention(attempt)).toMatchObject([{ text: 'a.test.js had 3 tests and now has 1.' }]);
});

test('a judgement in a version 1 journal still clears its concern, whatever words that had', () => {
  const { attempt, state, eventOf, take } = underReview();
  const checked = migrateEvent({ type: 'work_checked', weakened: ['One went.', 'Two went.'], warnings: [] }, state);
  attempt.weakened = checked.weakened;
  attempt.specialCases = [{ path: 'a.js', line: 2, literal: '20', test: 'a.test.js' }];
  const judgements = [2, 3].map((index) => ({ index, justified: true, reason: 'So' }));
  take(migrateEvent(eventOf({ judgements }, ['One went.', 'Two went.', 'An older wording.']), state));
  expect(unclearedAttention(attempt)).toMatchObject([{ kind: 'weakened_check', text: 'One went.' }]);
});
