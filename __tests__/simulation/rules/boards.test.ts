import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { boardOf } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

test('a progress.md that is not UTF-8 is named before any turn is paid for, and left as it is', async () => {
  const notes = Buffer.from('# Café\n', 'latin1');
  const place = simulate({ files: { 'progress.md': notes } });
  for (const command of ['validate', 'code']) {
    const { stdout, stderr } = await place.expectExit(2, command);
    expect(stdout + stderr).toContain('progress.md: this is not UTF-8');
  }
  expect(place.calls()).toEqual([]);
  expect(readFileSync(place.path('progress.md'))).toEqual(notes);
});

test("a plan file's BOM and line ends do not reach Robin", async () => {
  const place = simulate({ features: [], files: { 'plan.md': '\uFEFF# Jars\r\nStore them.\rList them.\r\n' } });
  await place.expectExit(0, 'code', '--plan', 'plan.md', '--no-checkpoint');
  expect(place.turns('robin')[0].prompt).toMatch(/\n# Jars\nStore them\.\nList them\.$/);
});

test.each([
  ['that of the next feature', ['blocked', 'pending'], 'sprint-001'],
  ['the latest, when all is done', ['completed', 'completed'], 'sprint-002'],
])('the sprint that status names is %s', async (_name, statuses, shown) => {
  const sprints = statuses.map((status, position) => ({
    ...boardOf([{ id: `f${position}`, status }]).sprints[0],
    id: `sprint-00${2 - position}`,
  }));
  const place = simulate({ features: null, files: { 'features.json': { sprints } } });
  expect((await place.harness('status')).stdout).toContain(`Sprint: ${shown}`);
});
