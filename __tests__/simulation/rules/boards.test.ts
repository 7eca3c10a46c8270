import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../support/board-formats.ts';
import { boardOf } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

describe.each(FORMATS)('$file', ({ file, text, tick }) => {
  const open = (script) => simulate({ features: null, files: { [file]: text }, script });

  test("takes a plan and Amy's fixes in its own format", async () => {
    const place = open({
      robin: (_turn, { sprint }) => ({ plan: 'The plan.', sprint: sprint('Label jars') }),
      // Task Master's ids repeat across tags, so a file named for the id alone would be there already.
      lucy: ({ pid }, { write }) => write(`${pid}.js`, ''),
      amy: ({ round }) => ({ summary: 'Tried', failures: round === 1 ? [{ kind: 'code', title: 'Lids leak' }] : [] }),
    });
    await place.expectExit(0, 'run', 'Labels', '--no-checkpoint');
    expect((await place.status()).features).toMatchObject({ total: 4, completed: 4 });
    expect(place.read(file)).toMatch(/Label jars[\s\S]*Fix: Lids leak/);
    expect(place.commits().map(({ message }) => message.split('\n')[0])).toContain('fix: Lids leak');
    await place.expectExit(0, 'validate');
  });

  test('keeps a blocked feature blocked across runs, until it is retried', async () => {
    const place = open({ lucy: () => ({ outcome: 'blocked', summary: 'It only adds failing tests' }) });
    const { next_feature: id } = await place.status();
    await place.expectExit(3, 'code', '--once');
    expect(place.read(file)).toBe(text);
    expect((await place.status()).features.blocked).toBe(1);

    place.setScript({});
    await place.harness('code');
    expect(place.landed()).not.toContain(id);
    await place.expectExit(0, 'retry', id);
    await place.expectExit(0, 'code');
    expect(place.read(file)).toBe(text.replaceAll(...tick));
  });
});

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
