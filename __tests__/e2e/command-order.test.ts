import { expect, test } from 'vitest';
import { project, TURN_TOKENS } from '../support/project.ts';

test('test, typed at the phase checkpoint, tries the branch that the features landed on', async () => {
  const place = project({ script: { amy: (_, { exists }) => ({ summary: `a.txt: ${exists('a.txt')}` }) } });
  await place.expectExit(3, 'run', '--branch', 'night');
  await place.expectExit(0, 'test');
  expect(place.read('.agent-harness/test/amy_r1.md')).toContain('a.txt: true');
});

test('code after blocked features is a new run, with its own limits, on the same branch', async () => {
  const place = project({ script: { peter: ({ round }) => (round < 3 ? { summary: 'No.' } : undefined) } });
  await place.expectExit(3, 'code', '--max-rounds', '1', '--no-checkpoint', '--branch', 'night');
  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, 'code');
  expect(place.landed('night')).toEqual(['a']);
  expect((await place.status()).usage.counted).toBe(4 * TURN_TOKENS);
});

test("a run resumes though a secret-looking variable spells its folder, its branch and a feature's id", async () => {
  const place = project({ folder: 'seed-shop', features: ['seed-shop-1'], config: { checkpoints: 'feature' } });
  place.env.SONAR_PROJECT_KEY = 'seed-shop';
  place.git('switch', '-qc', 'seed-shop-next');
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['seed-shop-1']);
});
