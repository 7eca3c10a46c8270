import { expect, test } from 'vitest';
import { buttonsAt, describeButtons } from '../../source/client/phone/buttons.ts';
import { isGuessable } from '../../source/config/ntfy-topic.ts';
import { CAUSES, takesText } from '../../source/model/checkpoints.ts';

const checkpointOf = (cause, more = {}) => ({ cause, feature: 'a', options: [], without: [], ...more });

test.each([
  ['terms', 'approve'],
  ['corrections', 'approve'],
  ['unpriced', 'approve'],
  ['uncounted', 'approve'],
  ['red_baseline', 'skip'],
  ['still_red', 'skip'],
  ['no_proof', 'skip'],
  ['environment', 'skip'],
])('at %s, a phone cannot %s, and is told where that can be done', (cause, choice) => {
  const buttons = buttonsAt(checkpointOf(cause));
  expect(buttons.map((button) => button.choice)).not.toContain(choice);
  expect(describeButtons(checkpointOf(cause), buttons)).toContain('harness tui');
});

test('no button makes a choice that needs typing, or one that the checkpoint withholds', () => {
  for (const cause of Object.keys(CAUSES))
    for (const { choice, text } of buttonsAt(checkpointOf(cause)))
      expect(text !== '', `${cause} ${choice}`).toBe(takesText(checkpointOf(cause), choice));
  expect(buttonsAt(checkpointOf('rounds', { without: ['approve'] })).map(({ label }) => label)).toEqual(['Skip']);
});

test.each([
  ['alerts', true],
  ['my-harness-notifications', true],
  ['MyHarnessNotifications2026', true],
  ['harness-alerts-for-my-project', true],
  ['12345678901234567890', true],
  ['abababababababababababab', true],
  ['x7Kp2', true],
  ['9f86d081884c7d65', false],
  ['Zq3vT8mKx1LpWc7N', false],
  ['harness-3f2b8c1e-7a4d-4e9b-b0c5-d81f6a27e394', false],
])('whether the name %s could be guessed is %s', (name, expected) => {
  expect(isGuessable(name)).toBe(expected);
});
