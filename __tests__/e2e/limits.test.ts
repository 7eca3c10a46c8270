// How a run rides out its provider's troubles. The stand-in prints what Claude Code prints for each.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const STAND_IN = `
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
const print = (line) => console.log(JSON.stringify(line));
const here = (name) => new URL(name, import.meta.url);
if (process.argv[2] === 'auth') process.exit();
appendFileSync(here('calls'), JSON.stringify({ at: Date.now(), args: process.argv.slice(2) }) + '\\n');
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
  const place = project(settings);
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

test('the wait survives a restart, with a countdown', async () => {
  const place = troubled([limit(3600)]);
  await place.expectExit(0, 'code', '--detach');
  await expect.poll(async () => (await place.status()).runner).toBe('waiting');
  await place.expectExit(0, 'stop');
  await place.expectExit(0, 'resume', '--detach');
  expect((await place.harness('status')).stdout).toMatch(/claude reached its limit; trying it again in (59m|1h)/);
  await place.expectExit(0, 'stop');
  expect(place.claudeCalls()).toHaveLength(1);
});
