import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test("open leaves a live runner's git locks alone in snapshot mode", async () => {
  const place = project({
    features: ['a', 'b'],
    git: false,
    script: {
      async lucy({ feature }, { write, mark, until }) {
        write('begun.txt', 'begun\n');
        if (feature === 'a') return { outcome: 'blocked', summary: 'Stuck' };
        mark('in-b');
        await until('never');
      },
    },
  });
  place.start('code', '--no-checkpoint');
  await place.reached('in-b');
  const snapshot = readdirSync(place.home, { recursive: true }).find((path) => path.endsWith('snapshot.git'));
  const locks = ['config.lock', 'refs/heads/other.lock'].map((name) => join(place.home, snapshot, name));
  for (const lock of locks) place.write({ [lock]: '' });

  expect((await place.expectExit(0, 'open', 'a')).stderr).toContain('This is the work on a');
  expect(locks.filter((lock) => existsSync(lock))).toEqual(locks);
});
