import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

test("Task Master's current tag runs, and a saved run keeps it", async () => {
  const tag = (id) => ({
    tasks: [
      { id, title: 'Lids', status: 'pending', dependencies: [9] },
      { id: 9, title: 'Gone', status: 'cancelled' },
    ],
  });
  const place = simulate({
    features: null,
    config: { checkpoints: 'feature' },
    files: {
      '.taskmaster/tasks/tasks.json': { master: tag(1), web: tag(2), app: tag(3) },
      '.taskmaster/state.json': { currentTag: 'web' },
    },
  });
  expect(await place.status()).toMatchObject({ features: { pending: 3, cancelled: 3 }, next_feature: '2' });
  expect((await place.expectExit(3, 'code')).stderr).toContain('--sprint runs another: master, app');
  place.write({ '.taskmaster/state.json': { currentTag: 'master' } });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  await place.expectExit(0, 'code', '--sprint', 'app', '--no-checkpoint');
  expect(place.landed()).toEqual(['2', '3']);
});

test('editing a cited requirement voids the review', async () => {
  const requirements = (word) => ({ '.kiro/specs/lids/requirements.md': `### Requirement 1\n1. Lids SHALL ${word}\n` });
  const files = { '.kiro/specs/lids/tasks.md': '- [ ] 1. Lids\n  - _Requirements: 1.1_\n', ...requirements('close') };
  const script = {
    async peter(turn, { mark, until }) {
      if (turn.prompt.includes('SHALL seal')) return;
      mark('reviewing');
      await until('never');
    },
  };
  const place = simulate({ features: null, files, script });
  const run = place.start('code');
  await place.reached('reviewing');
  place.write(requirements('seal'));
  expect((await run).exitCode).toBe(0);
  expect(place.calls()).toEqual(['lucy 1 1', 'peter 1 1', 'peter 1 1']);
  expect((await place.harness('report', '1')).stdout).toContain('Lids SHALL seal');
});

test.each([
  [
    '01-01-PLAN.md',
    '<objective>Honey keeps.</objective>\n<tasks>\n<task type="auto">\n<name>Dates</name>\n<done>Old jars are red</done>\n</task>\n</tasks>\n',
    'status="done"',
  ],
  [
    'story.md',
    '# Story 1.1: Jars\n\n## Acceptance Criteria\n\n1. Old jars are red\n\n## Tasks\n\n- [ ] Dates (AC: 1)\n\n## Dev Notes\n\nHoney keeps.\n',
    '[x] Dates',
  ],
])('the criteria and notes of %s reach Lucy and Peter, and its task is ticked', async (name, text, tick) => {
  const place = simulate({ features: null, files: { [name]: text } });
  await place.expectExit(0, 'code', '--board', name);
  expect(place.turns()).toHaveLength(2);
  for (const { prompt } of place.turns()) expect(prompt).toMatch(/Honey keeps\.[\s\S]*\d\. Old jars are red/);
  expect(place.read(name)).toContain(tick);
});
