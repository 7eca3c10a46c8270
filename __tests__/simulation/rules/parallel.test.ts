import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const orderOf = (place, ...types) =>
  place
    .journal()
    .filter(({ type }) => types.includes(type))
    .map(({ type, key }) => `${type.replace('feature_', '')} ${key.split('/')[1]}`);

test('features whose paths overlap, as a folder and a file in it, do not run together', async () => {
  const place = simulate({
    features: [
      { id: 'a', files_affected: ['src/api/'] },
      { id: 'b', files_affected: ['./src/api/users.js'] },
      { id: 'c', files_affected: ['src/api-docs.md'] },
    ],
  });
  await place.expectExit(0, 'code', '--parallel', '3');
  const order = orderOf(place, 'feature_taken', 'feature_landed');
  expect(order.slice(0, 2)).toEqual(['taken a', 'taken c']);
  expect(order.indexOf('taken b')).toBeGreaterThan(order.indexOf('landed a'));
});

test('two features that pass alone and fail together never both land', async () => {
  const place = simulate({
    features: ['a', 'b'],
    config: { gates: [{ name: 'apart', run: '! (test -e a.txt && test -e b.txt)' }], rounds: { code: 2 } },
  });
  await place.expectExit(3, 'code', '--parallel', '2', '--no-checkpoint');
  const [winner, ...others] = place.landed();
  const loser = winner === 'a' ? 'b' : 'a';
  expect(others).toEqual([]);
  expect(place.statuses()).toEqual({ [winner]: 'completed', [loser]: 'blocked' });
  expect(place.turns('lucy').at(-1).prompt).toContain('failed on the tree that would land');
  expect(place.filesOn(`harness/${loser}`)[`${loser}.txt`]).toBe('round 2\n');
});

test("one feature's crash, refusal or question stops no other", async () => {
  const place = simulate({
    features: ['crashes', 'asks', 'refuses', { id: 'waits', dependencies: ['asks'] }, 'fine'],
    script: {
      lucy({ feature, round }, { exit }) {
        if (feature === 'crashes') return exit(1);
        if (feature === 'refuses') return { outcome: 'blocked', summary: 'It needs a key' };
        return feature === 'asks' && round === 1 ? { outcome: 'question', summary: 'Which colour?' } : undefined;
      },
    },
  });
  await place.expectExit(3, 'code', '--parallel', '2');
  expect(place.landed()).toEqual(['fine']);
  const { checkpoints } = await place.status();
  expect(checkpoints.map(({ feature, kind }) => `${feature} ${kind}`).sort()).toEqual([
    'asks question',
    'crashes problem',
  ]);

  await place.expectExit(
    0,
    'approve',
    '--id',
    checkpoints.find(({ kind }) => kind === 'question').id,
    '--answer',
    'Red',
  );
  await place.expectExit(3, 'resume');
  expect(place.landed()).toEqual(['fine', 'asks', 'waits']);
});

test('lanes share one budget, and reaching it stops them all', async () => {
  const place = simulate({
    features: ['a', 'b', 'c'],
    script: {
      async lucy({ feature }, { emit, mark, until }) {
        mark(`at-${feature}`);
        for (const id of ['a', 'b', 'c']) await until(`at-${id}`);
        emit({ type: 'usage', input: 400, cache_write: 0, cache_read: 0, output: 0 });
        await until('never');
      },
    },
  });
  await place.expectExit(3, 'code', '--parallel', '3', '--budget', '1500');
  expect(await place.status()).toMatchObject({
    stop_reason: 'budget',
    checkpoints: [{ kind: 'budget', feature: null }],
  });

  place.setScript({});
  await place.expectExit(0, 'approve', '--answer', '10k');
  await place.expectExit(0, 'resume');
  expect(place.landed().sort()).toEqual(['a', 'b', 'c']);
});

test('the user can land a migration whose number is taken', async () => {
  const lucy = (_, { write }) => {
    write('migrations/0002_b.sql', '');
    return { outcome: 'done', summary: 'The number is meant.' };
  };
  const place = simulate({ features: ['b'], files: { 'migrations/0002_a.sql': '-- a\n' }, script: { lucy } });
  await place.expectExit(3, 'code', '--max-rounds', '1');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect([place.landed(), (await place.receipt('b')).verdict]).toEqual([['b'], 'overridden']);
});
