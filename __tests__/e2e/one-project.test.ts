// Two names for one folder are one project, and two worktrees of one repository are two.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HELD_ON_SECOND } from '../support/busy-project.ts';
import { project } from '../support/project.ts';
import { skipUnless } from '../support/tools.ts';

test('a name in another letter case finds the same runner', async () => {
  const place = project({ folder: 'Shop', features: ['b'], script: HELD_ON_SECOND });
  const lower = join(place.base, 'shop');
  skipUnless(existsSync(lower), 'this file system tells letter cases apart');
  place.start('code');
  await place.reached('held');
  const { stdout } = await place.expectExit(0, 'status', '--json', '--project', lower);
  expect(JSON.parse(stdout).runner).toBe('running');
});

test('small changes that overlap in two worktrees each have their own branch, and land their own work', async () => {
  const place = project({
    features: null,
    script: {
      async lucy({ prompt }, { write, mark, until }) {
        const name = prompt.includes('Add apples') ? 'apples' : 'pears';
        write(`${name}.txt`, '');
        mark(name);
        await until('go');
        return { outcome: 'done', summary: 'Added' };
      },
    },
  });
  const other = join(place.base, 'other');
  place.git('worktree', 'add', '-q', other);
  const runs = [place.start('code', 'Add apples'), place.start('code', 'Add pears', '--project', other)];
  await Promise.all(['apples', 'pears'].map(place.reached));
  const branches = [place.root, other].map(
    (root) => place.read(join(root, '.agent-harness/journal.jsonl')).match(/"branch":"(harness[^"]*)"/)[1],
  );
  expect(new Set(branches).size).toBe(2);

  place.release('go');
  for (const { exitCode, stderr } of await Promise.all(runs)) expect(exitCode, stderr).toBe(0);
  const added = (branch) => place.git('show', '--name-only', '--format=', branch);
  expect([added('main'), added('other')]).toEqual(['apples.txt', 'pears.txt']);
  expect(place.git('branch', '--list', 'harness/*')).toBe('');
});
