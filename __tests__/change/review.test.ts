import { expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';
import { outside, planOf, replace } from './support.ts';

async function review(key) {
  const place = repository({ 'a.txt': 'before\n' });
  const plan = outside(place, 'plan.json', planOf(replace('a.txt', 'before\n', 'before', 'after')));
  const terminal = openTerminal(place, ['change', '--plan-input', plan, '--review']);
  await terminal.waitFor(/-\s*before[\s\S]*\+\s*after[\s\S]*discard/);
  // A key that comes too soon after the diff is ignored, so press until it is taken.
  await expect.poll(() => terminal.press(key) ?? terminal.screen(), { interval: 200 }).not.toContain('discard');
  expect(await terminal.exited).toBe(0);
  return place;
}

test('a applies', async () => {
  expect((await review('a')).read('a.txt')).toBe('after\n');
});

test('s discards', async () => {
  expect((await review('s')).git('status', '--short')).toBe('');
});

test('x saves a plan that applies later', async () => {
  const place = await review('x');
  const [, file] = /^\?\? (plan-\w+\.json)$/.exec(place.git('status', '--short'));
  await place.harness('change', '--plan-input', file, '--apply');
  expect(place.read('a.txt')).toBe('after\n');
});
