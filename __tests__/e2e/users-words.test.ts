// A variable that is only named like a secret often holds an ordinary word, which the user also writes.
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

function withProjectKey(settings) {
  const place = project(settings);
  place.env.SONAR_PROJECT_KEY = 'shop-api';
  return place;
}

test("the board's words reach the commit and the receipt, while an agent's output is still redacted", async () => {
  const place = withProjectKey({
    features: [{ id: 'a', title: 'Rename shop-api routes', acceptance_criteria: ['shop-api answers'] }],
    script: { lucy: (_, { emit }) => void emit({ type: 'text', text: `Key: ${process.env.SONAR_PROJECT_KEY}` }) },
  });
  await place.expectExit(0, 'code');
  expect(place.git('log', '--format=%s')).toContain('feat: Rename shop-api routes');
  expect(await place.receipt('a')).toMatchObject({
    title: 'Rename shop-api routes',
    model: { criteria: [{ text: 'shop-api answers' }] },
  });
  expect((await place.expectExit(0, 'logs', '--feature', 'a')).stdout).toContain('Key: [redacted]');
});
