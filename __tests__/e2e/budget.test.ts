import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { project, TURN_TOKENS } from '../support/project.ts';

/** Spends 1,000 tokens in one request, and would never end by itself. */
const spendthrift = async ({ feature, prompt }, { emit, write, until }) => {
  if (feature !== 'a' || prompt.includes('cut short')) return;
  write('begun.txt', 'begun\n');
  emit({ type: 'usage', input: 1000, model: 'claude-sonnet-4-5' });
  await until('never');
};

test('a cap stops the turn, keeps its tokens and edits, and is never raised unattended', async () => {
  const place = project({ script: { lucy: spendthrift } });
  const { stderr } = await place.expectExit(3, 'code', '--budget', '1k', '--no-checkpoint');
  expect(stderr).toContain('Cap: 1k tokens');
  expect(isAlive(place.turns()[0].pid)).toBe(false);
  expect(place.git('show', 'harness/a:begun.txt')).toBe('begun');
  expect(await place.status()).toMatchObject({
    stop_reason: 'budget',
    checkpoint: { kind: 'budget' },
    usage: { counted: 1000 + TURN_TOKENS },
  });

  await place.expectExit(3, 'resume');
  await place.expectExit(3, 'code');
  expect(place.turns()).toHaveLength(1);

  await place.expectExit(2, 'approve', '--answer', 'plenty');
  await place.expectExit(0, 'approve', '--answer', '5k');
  await place.expectExit(0, 'resume');
  expect(place.read('begun.txt')).toBe('begun\n');
  expect((await place.status()).usage.counted).toBe(1000 + 3 * TURN_TOKENS);
});
