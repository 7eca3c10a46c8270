// Mishaps that must not cost the user a turn, a dearer provider or a cap that they meant to lower.
import { chmodSync, existsSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

/** Kills the runner at its first git call after the agent that marked `replying` has ended. */
function killAtNextGitCall(place) {
  const wrapper = join(place.bin, 'git');
  const git = realpathSync(wrapper);
  rmSync(wrapper);
  place.write({
    [wrapper]: `#!/bin/sh
marks='${place.base}'
if [ -s "$marks/replying" ] && [ ! -e "$marks/killed" ] && ! kill -0 "$(cat "$marks/replying")" 2> /dev/null; then
  touch "$marks/killed"
  kill -9 "$(cat "$marks/runner")"
  exit 1
fi
exec '${git}' "$@"
`,
  });
  chmodSync(wrapper, 0o755);
}

test.each(['lucy', 'peter'])("%s's reply counts if the runner is killed just after it", async (persona) => {
  const place = project({ script: { [persona]: (_, { mark }) => mark('replying') } });
  killAtNextGitCall(place);
  const run = place.start('code');
  place.write({ '../runner': String(run.pid) });
  expect((await run).signal).toBe('SIGKILL');
  expect(existsSync(place.path('a.txt'))).toBe(false);

  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(place.read('a.txt')).toBe('round 1\n');
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', model: { summary: 'Built a' } });
});

test('a reviewer who wrote in the lane is still not believed if the runner is killed just after his reply', async () => {
  const place = project({
    script: {
      peter(_, { exists, folder, write, mark }) {
        if (exists(`${folder}/killed`)) return;
        write('a.txt', 'by the reviewer\n');
        mark('replying');
      },
    },
  });
  killAtNextGitCall(place);
  const run = place.start('code');
  place.write({ '../runner': String(run.pid) });
  expect((await run).signal).toBe('SIGKILL');

  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  expect(place.read('a.txt')).toBe('round 1\n');
});
