// Work that the user withdraws or changes while it is under way.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../../support/processes.ts';
import { boardOf } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

/** A landing gate that marks `gating` for this feature, and passes once the test releases `go`. */
const heldGate = (id) => ({
  name: 'slow',
  when: 'land',
  run: `[ "$HARNESS_FEATURE" != ${id} ] || { touch ~/../gating; until [ -e ~/../go ]; do sleep 0.05; done; }`,
});

test('a feature in its landing gates does not land once its dependency is undone', async () => {
  const place = simulate({
    features: ['a', { id: 'b', dependencies: ['a'] }],
    config: { gates: [heldGate('b')] },
    // She cannot build a again, so b never gets its dependency back.
    script: {
      lucy: ({ feature }, { exists, folder }) =>
        feature === 'a' && exists(`${folder}/gating`) ? { outcome: 'blocked', summary: 'Not again' } : undefined,
    },
  });
  const run = place.start('code', '--no-checkpoint');
  await place.reached('gating');
  const undo = place.start('undo', 'a', '-y');
  await expect.poll(() => place.journal().some(({ type }) => type.includes('undo'))).toBe(true);
  place.release('go');

  expect((await undo).exitCode).toBe(0);
  const { exitCode } = await run;
  expect(['a.txt', 'b.txt'].filter((file) => existsSync(place.path(file)))).toEqual([]);
  expect(place.statuses().b).not.toBe('completed');
  expect(exitCode).toBe(3);
});

test('a feature that is marked blocked during its landing gates does not land, and the edit stays', async () => {
  const place = simulate({ config: { gates: [heldGate('a')] } });
  const run = place.start('code');
  await place.reached('gating');
  place.write({ 'features.json': boardOf([{ id: 'a', status: 'blocked', blocked_reason: 'Legal says no' }]) });
  place.release('go');

  const { exitCode } = await run;
  expect(place.landed()).toEqual([]);
  expect(place.features()).toMatchObject([{ status: 'blocked', blocked_reason: 'Legal says no' }]);
  expect(exitCode).toBe(3);
});

test('deleting a running feature stops its agent, and its lane takes the next one', async () => {
  const place = simulate({
    features: ['a', 'b', 'c'],
    script: {
      async lucy({ feature }, { mark, until }) {
        mark(`in-${feature}`);
        await until(feature === 'a' ? 'never' : 'go');
      },
    },
  });
  const run = place.start('code', '--parallel', '2');
  await Promise.all([place.reached('in-a'), place.reached('in-b')]);
  place.write({ 'features.json': boardOf([{ id: 'b', status: 'in_progress' }, 'c']) });

  const { pid } = place.turns().find(({ feature }) => feature === 'a');
  await expect.poll(() => isAlive(pid)).toBe(false);
  await place.reached('in-c');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.landed().sort()).toEqual(['b', 'c']);
  expect(place.turns('lucy')).toHaveLength(3);
});

test("criteria that are edited during Lucy's second round get a whole new review", async () => {
  const place = simulate({
    script: {
      async lucy({ round }, { write, mark, until }) {
        if (round === 1) return write('first.txt', 'a line from the first round\n');
        mark('second round');
        await until('go');
      },
      peter: (_, { exists, folder }) =>
        exists(`${folder}/go`)
          ? undefined
          : { summary: 'No.', criteria: [{ index: 1, met: false, evidence: 'A verdict on the old text' }] },
    },
  });
  const run = place.start('code');
  await place.reached('second round');
  place.write({ 'features.json': place.read('features.json').replace('a works', 'a flies') });
  place.release('go');
  expect((await run).exitCode).toBe(0);

  const { prompt } = place.turns('peter').at(-1);
  expect(prompt).toContain('a flies');
  expect(prompt).toContain('+a line from the first round');
  expect(prompt).not.toContain('A verdict on the old text');
});
