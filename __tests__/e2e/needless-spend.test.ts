// Mishaps that must not cost the user a turn, a dearer provider or a cap that they meant to lower.
import { chmodSync, existsSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

/** Plays Claude: it runs `trouble` the first time, and does the work the second. */
const troubledOnce = (trouble) => `
[ "$1" = auth ] && exit
[ -e ~/troubled ] || { touch ~/troubled; ${trouble}; }
echo 'by the first provider' > a.txt
echo '{"type":"result","structured_output":{"outcome":"done"}}'
`;

test.each([
  ['a crash', 'exit 1'],
  ['an overload', `echo '{"type":"result","is_error":true,"result":"Trouble","api_error_status":529}'; exit`],
])('after %s the same provider is tried again, and not the fallback', async (_name, trouble) => {
  const place = project({
    files: { 'claude.sh': troubledOnce(trouble) },
    config: {
      providers: { claude: { command: ['sh', 'claude.sh'] } },
      personas: { lucy: { provider: 'claude', fallback: ['scripted'] } },
    },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['peter a 1']);
  expect(place.read('a.txt')).toBe('by the first provider\n');
});

test.each([
  ['value', 'budget: { tokens: 10O }'],
  ['key', 'budget: { token: 100 }'],
])('a mistyped %s in the config is said at once, and the run goes on under the last good one', async (_name, typo) => {
  const place = project({
    config: { notify: { command: 'cat >> ~/heard' } },
    script: { lucy: (_, { mark, until }) => mark('working') ?? until('go') },
  });
  place.write({ '../home/heard': '' });
  const run = place.start('code');
  let said = '';
  run.stderr.on('data', (text) => {
    said += text;
  });
  await place.reached('working');
  const good = place.read('harness.yaml');
  place.write({ 'harness.yaml': `${good}${typo}\n` });

  const where = `harness.yaml:${good.split('\n').length}`;
  await expect.poll(() => said).toContain(where);
  await expect.poll(() => place.read('../home/heard')).toContain(where);
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(said.split(where)).toHaveLength(2);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', measured: { gates: [{ name: 'test' }] } });
});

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
