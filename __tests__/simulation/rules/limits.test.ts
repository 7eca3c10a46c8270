// How a run rides out its provider's troubles. The stand-in prints what Claude Code prints for each.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const STAND_IN = `
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
const print = (line) => console.log(JSON.stringify(line));
const here = (name) => new URL(name, import.meta.url);
if (process.argv[2] === 'auth') process.exit();
appendFileSync(here('calls'), JSON.stringify({ args: process.argv.slice(2) }) + '\\n');
const [trouble, ...later] = JSON.parse(readFileSync(here('troubles.json'), 'utf8'));
writeFileSync(here('troubles.json'), JSON.stringify(later));
print({ type: 'system', subtype: 'init', session_id: 'talk-1' });
if (trouble?.resetsIn) {
  const resetsAt = Math.ceil(Date.now() / 1000) + trouble.resetsIn;
  print({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } });
}
if (trouble) print({ type: 'result', is_error: true, result: 'Trouble', ...trouble });
else {
  writeFileSync(process.env.HARNESS_FEATURE + '.txt', 'by the stand-in');
  print({ type: 'result', structured_output: { outcome: 'done' } });
}
`;

function troubled(troubles, { lucy = {}, ...settings } = {}) {
  const place = simulate(settings);
  place.write({
    '../claude.mjs': STAND_IN,
    '../troubles.json': troubles,
    '.agent-harness/config.yaml': {
      providers: { claude: { command: [process.execPath, join(place.base, 'claude.mjs')] } },
      personas: { lucy: { provider: 'claude', ...lucy } },
    },
  });
  const claudeCalls = () =>
    place
      .read('../calls')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const resetTime = () => place.journal().find(({ type }) => type === 'turn_failed').resetsAt;
  return { ...place, claudeCalls, resetTime };
}

const limit = (resetsIn) => ({ api_error_status: 429, resetsIn });

test('a limit is waited out until its reset, and costs no round', async () => {
  const place = troubled([limit(3600)]);
  const run = place.start('code', '--max-rounds', '1');
  await expect.poll(async () => (await place.status()).runner).toBe('waiting');
  place.wait(3500);
  // The runner has looked at the clock by the time that it answers.
  await place.expectExit(0, 'say', 'Take your time.');
  place.wait(200);
  expect((await run).exitCode).toBe(0);
  const turns = place.journal().filter(({ type, actor }) => type === 'step_started' && actor === 'lucy');
  expect(turns[1].at).toBeGreaterThanOrEqual(place.resetTime());
  expect(place.calls()).toEqual(['peter a 1']);
});

test('the fallback plays until the reset, and then the first provider again', async () => {
  const place = troubled([limit(3600)], {
    features: ['a', 'b'],
    lucy: { fallback: ['scripted'] },
    script: { lucy: (_, { mark, until }) => mark('falling back') ?? until('reset') },
  });
  const run = place.start('code');
  await place.reached('falling back');
  place.wait(3700);
  place.release('reset');
  expect((await run).exitCode).toBe(0);
  expect([place.read('a.txt'), place.read('b.txt')]).toEqual(['round 1\n', 'by the stand-in']);
});

test('an overload is tried again', async () => {
  const place = troubled([{ api_error_status: 529 }]);
  expect((await place.expectExit(0, 'code')).stderr).toContain('Trying claude again in 2s');
});

test.each([401, 402])('HTTP %i opens a problem at once, and blocks no feature', async (status) => {
  const place = troubled([{ api_error_status: status }], { features: ['a', 'b'] });
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect(place.claudeCalls()).toHaveLength(1);
  expect(await place.status()).toMatchObject({ checkpoint: { kind: 'problem' }, features: { blocked: 0 } });
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
});

test('a context overflow gets one fresh turn on the same lane', async () => {
  const place = troubled([{ terminal_reason: 'prompt_too_long' }, { terminal_reason: 'prompt_too_long' }]);
  await place.expectExit(3, 'code');
  expect(place.claudeCalls().map(({ args }) => args.includes('talk-1'))).toEqual([false, false]);
  expect((await place.status()).checkpoint.title).toContain('ran out of context');
});

test('Lucy goes on in her own conversation within a feature, and starts afresh on the next', async () => {
  const place = troubled([], {
    features: ['a', 'b'],
    script: { peter: ({ feature, round }) => (feature === 'a' && round === 1 ? { summary: 'No.' } : undefined) },
  });
  await place.expectExit(0, 'code');
  expect(place.claudeCalls().map(({ args }) => args.join(' ').includes('talk-1'))).toEqual([false, true, false]);
});
