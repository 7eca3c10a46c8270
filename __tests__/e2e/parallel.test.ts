import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

/** Each turn of Lucy's goes on only once the test releases `go-ID`. */
const held = {
  async lucy({ feature }, { mark, until }) {
    mark(`at-${feature}`);
    await until(`go-${feature}`);
  },
};
const orderOf = (place, ...types) =>
  place
    .journal()
    .filter(({ type }) => types.includes(type))
    .map(({ type, key }) => `${type.replace('feature_', '')} ${key.split('/')[1]}`);

test('a feature starts once its dependencies have landed and a lane is free, not in batches', async () => {
  const place = project({ features: ['slow', 'a', { id: 'b', dependencies: ['a'] }, 'c'], script: held });
  const run = place.start('code', '--parallel', '2');
  await Promise.all([place.reached('at-slow'), place.reached('at-a')]);
  for (const id of ['a', 'b', 'c']) place.release(`go-${id}`);
  await expect.poll(() => place.landed()).toEqual(['a', 'b', 'c']);
  place.release('go-slow');
  const { exitCode, stderr } = await run;

  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/^Order: slow, a, b, c$/m);
  expect(orderOf(place, 'feature_taken', 'feature_landed').join(', ')).toBe(
    'taken slow, taken a, landed a, taken b, landed b, taken c, landed c, landed slow',
  );
  const lanes = place.turns('lucy').map(({ feature, env }) => [feature, env.HARNESS_LANE]);
  expect(Object.fromEntries(lanes)).toEqual({ slow: '1', a: '2', b: '2', c: '2' });
  expect(place.git('log', '--merges')).toBe('');
  expect(place.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(place.git('branch')).toBe('* main');
  expect(place.git('status', '--porcelain')).toBe('');
});

test('a conflict goes back to Lucy with the markers in her lane, and then to Peter', async () => {
  const place = project({
    features: ['a', 'b'],
    files: { 'list.txt': 'start\n' },
    script: {
      async lucy({ feature, round }, { read, write, until, folder }) {
        if (feature === 'b') await until('go-b');
        if (round === 1) write('list.txt', `start\n${feature}\n`);
        if (round === 2) write(`${folder}/seen`, read('list.txt'));
        if (round === 3) write('list.txt', 'start\na\nb\n');
        return { outcome: 'done', summary: 'Listed' };
      },
    },
  });
  const run = place.start('code', '--parallel', '2');
  await expect.poll(() => place.landed()).toEqual(['a']);
  place.release('go-b');
  expect((await run).exitCode).toBe(0);

  expect(place.read('../seen')).toMatch(/^start\n<{7} .*\na\n={7}\nb\n>{7} /);
  expect(place.calls().filter((call) => call.includes(' b '))).toEqual([
    'lucy b 1',
    'peter b 1',
    'lucy b 2',
    'lucy b 3',
    'peter b 3',
  ]);
  expect(place.turns('lucy').at(-1).prompt).toContain('list.txt still holds conflict markers');
  expect(place.read('list.txt')).toBe('start\na\nb\n');
  expect(place.landed()).toEqual(['a', 'b']);
});

test('the gates of a feature get the lane of its turns', async () => {
  const place = project({
    features: ['a', 'b'],
    files: { 'main.js': '' },
    config: { gates: [{ name: 'port', run: 'echo "$HARNESS_FEATURE $HARNESS_LANE" >> "$HOME/ports"' }] },
  });
  await place.expectExit(0, 'code', '--parallel', '2');
  expect(new Set(place.read('../home/ports').split('\n'))).toEqual(new Set([' 1', 'a 1', 'b 2', '']));
});

test('the second of two migrations with one number goes back to Lucy, and costs her no round', async () => {
  const script = {
    async lucy({ feature, round }, { mark, until, write, sh }) {
      mark(`at-${feature}`);
      await until(`go-${feature}`);
      if (round === 2) sh('rm migrations/0002_b.sql');
      write(`migrations/000${round + 1}_${feature}.sql`, `-- ${feature}\n`);
      return { outcome: 'done', summary: 'Migrated.' };
    },
  };
  const place = project({ features: ['a', 'b'], script });
  const run = place.start('code', '--parallel', '2', '--max-rounds', '1');
  await Promise.all([place.reached('at-a'), place.reached('at-b')]);
  place.release('go-a');
  await expect.poll(() => place.landed()).toEqual(['a']);
  place.release('go-b');
  expect((await run).exitCode).toBe(0);
  expect(place.turns('lucy').at(-1).prompt).toContain(
    'migrations/0002_b.sql has the same number as migrations/0002_a.sql.',
  );
  expect(place.git('ls-files', 'migrations')).toBe('migrations/0002_a.sql\nmigrations/0003_b.sql');
});
