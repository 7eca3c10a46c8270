// A variable that is only named like a secret often holds an ordinary word, which the user also writes.
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

function withProjectKey(settings) {
  const place = simulate(settings);
  place.env.SONAR_PROJECT_KEY = 'shop-api';
  return place;
}

test('a message and a note reach Lucy as they were written', async () => {
  const place = withProjectKey({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'say', 'Leave shop-api running');
  await place.expectExit(0, 'revise', 'Call it shop-api');
  await place.expectExit(3, 'resume');
  const { prompt } = place.turns('lucy').at(-1);
  expect(prompt).toContain('Leave shop-api running');
  expect(prompt).toContain('Call it shop-api');
});

test('the idea reaches Jeff as it was written', async () => {
  const place = withProjectKey({ features: [] });
  await place.expectExit(0, 'plan', 'Split shop-api in two', '--no-checkpoint');
  expect(place.turns('jeff')[0].prompt).toContain('Split shop-api in two');
});
