import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('Amy starts from a clean lane, and settles a criterion that Peter left to her', async () => {
  const place = project({
    files: { '.gitignore': 'cache\n' },
    script: {
      lucy: (_, { write }) => void write('cache', ''),
      peter: () => ({ criteria: [{ index: 1, met: null }] }),
      amy: (_, { exists }) => ({
        checks: exists('cache')
          ? []
          : [{ feature: 'a', index: 1, title: 'It is built', run: 'cat a.txt', expect: 'round' }],
      }),
    },
  });
  expect((await place.expectExit(3, 'run')).stderr).toContain('a is not fully checked');
  expect((await place.status()).checkpoint.kind).toBe('phase');
  await place.expectExit(0, 'approve');
  expect((await place.expectExit(0, 'resume')).stderr).not.toContain('not fully checked');
  expect(place.turns('amy')[0].prompt).toContain('feature a, index 1: a works');
});
