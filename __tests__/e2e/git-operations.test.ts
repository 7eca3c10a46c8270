// Nothing is written to the checkout while the user is in the middle of a git operation.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { built, HELD_ON_SECOND } from '../support/busy-project.ts';
import { project } from '../support/project.ts';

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
