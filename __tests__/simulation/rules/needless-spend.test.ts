import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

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
  const place = simulate({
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
  const place = simulate({
    config: { notify: { command: 'cat >> ~/heard' } },
    script: { lucy: (_, { mark, until }) => mark('working') ?? until('go') },
  });
  place.write({ '../home/heard': '' });
  const run = place.start('code');
  await place.reached('working');
  const good = place.read('harness.yaml');
  place.write({ 'harness.yaml': `${good}${typo}\n` });

  const where = `harness.yaml:${good.split('\n').length}`;
  await expect.poll(() => run.output.stderr).toContain(where);
  await expect.poll(() => place.read('../home/heard')).toContain(where);
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(run.output.stderr.split(where)).toHaveLength(2);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', measured: { gates: [{ name: 'test' }] } });
});
