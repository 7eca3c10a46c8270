// Nothing is written to the checkout while the user is in the middle of a git operation.
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built, HELD_ON_SECOND } from '../support/busy-project.ts';
import { project } from '../support/project.ts';
import { skipUnless } from '../support/tools.ts';

/** Puts `break` at the top of the list, so that the rebase waits before its first commit. */
const EDITOR = `sh -c 'todo=$(cat "$0"); printf "break\\n%s\\n" "$todo" > "$0"'`;

const checkoutOf = (place) => ({
  commits: place.git('rev-parse', 'HEAD', 'main'),
  changes: place.git('status', '--porcelain'),
  files: ['features.json', 'progress.md'].map((file) => existsSync(place.path(file)) && place.read(file)),
});

test.each([
  ['rebase', ['-c', `sequence.editor=${EDITOR}`, 'rebase', '-i', '--autostash', 'side'], ['rebase', '--continue']],
  ['merge', ['merge', '--no-ff', '--no-commit', 'side'], ['commit', '--no-edit']],
  ['bisect', ['bisect', 'start', 'HEAD'], ['bisect', 'reset']],
])('during a %s nothing is written, and afterwards the run goes on', async (_name, begin, end) => {
  const place = project({ features: ['a', 'b', 'c'], script: HELD_ON_SECOND });
  place.git('switch', '-qc', 'side');
  place.write({ 'side.js': '' });
  place.commit('On the side');
  place.git('switch', '-q', 'main');

  const run = place.start('code');
  await place.reached('held');
  place.git(...begin);
  const before = checkoutOf(place);
  place.release('go');
  const { exitCode } = await run;
  expect(checkoutOf(place)).toEqual(before);
  expect(exitCode).toBe(3);

  place.git(...end);
  for (const { id } of (await place.status()).checkpoints) await place.expectExit(0, 'approve', '--id', id);
  await place.expectExit(0, 'resume');
  expect(built(place)).toEqual(['a', 'b', 'c']);
  expect(place.landed().sort()).toEqual(['a', 'b', 'c']);
  expect(place.statuses()).toEqual({ a: 'completed', b: 'completed', c: 'completed' });
  expect(place.git('stash', 'list')).toBe('');
});

test.each(['cherry-pick', 'revert'])('a %s is seen in a reftable repository', async (operation) => {
  const program = process.env.HARNESS_NEW_GITS?.split(':').at(-1);
  skipUnless(program, 'HARNESS_NEW_GITS is not set');
  const place = project({ git: false, features: ['b'], script: HELD_ON_SECOND });
  rmSync(join(place.bin, 'git'));
  symlinkSync(program, join(place.bin, 'git'));
  place.git('init', '-q', '--ref-format=reftable');
  for (const text of ['one', 'two', 'three']) {
    place.write({ 'mine.js': text });
    place.commit(text);
  }

  const run = place.start('code');
  await place.reached('held');
  expect(() => place.git(operation, 'HEAD~')).toThrow('could not');
  place.git('add', 'mine.js');
  const before = checkoutOf(place);
  place.release('go');
  expect((await run).stderr).toContain(`A ${operation} is under way`);
  expect(checkoutOf(place)).toEqual(before);

  place.git(operation, '--abort');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect([built(place), place.landed()]).toEqual([['b'], ['b']]);
});
