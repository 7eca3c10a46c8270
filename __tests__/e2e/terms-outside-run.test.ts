// What starts a program beside a run is held to the run's terms.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HELD_ON_SECOND } from '../support/busy-project.ts';
import { project } from '../support/project.ts';
import { openTui } from './tui/support.ts';

const ANSWERS = { lucy: () => ({ outcome: 'done', summary: 'Because.' }) };

test('ask and the shell keep the old commands until the change is approved', async () => {
  const gates = [{ name: 'test', run: 'true' }];
  const place = project({ features: ['a', 'b'], config: { gates, setup: 'echo agreed' }, script: HELD_ON_SECOND });
  const run = place.start('code', '--no-checkpoint');
  await place.reached('held');
  place.setScript(ANSWERS);
  const [agentRan, teardownRan] = ['agent', 'teardown'].map((name) => `${place.base}/${name}-ran`);
  const command = ['sh', '-c', `touch ${agentRan}; exec "$@"`, 'sh', ...place.command];
  const changed = { setup: 'echo changed', teardown: `touch ${teardownRan}`, providers: { scripted: { command } } };
  place.write({ 'harness.yaml': { gates, ...changed } });

  expect((await place.expectExit(0, 'ask', 'a', 'Why?')).stdout).toBe('Because.');
  await place.checkpoint('problem');
  await place.expectExit(0, 'stop');
  await run;
  expect((await place.expectExit(0, 'ask', 'a', 'Why?')).stderr).toContain('under the old ones');

  const tui = await openTui(place, [], { env: { SHELL: '/bin/sh', TMPDIR: place.base, PS1: 'try> ' } });
  await tui.hit('g', /▸. a/);
  await tui.hit('!', /^agreed[\s\S]*try>/m);
  await tui.hit('exit\r', '? help');
  await tui.leave('q');
  expect([agentRan, teardownRan].filter(existsSync)).toEqual([]);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'ask', 'a', 'Why?');
  expect(existsSync(agentRan)).toBe(true);
});

test('ask is refused where the old terms were not stored', async () => {
  const withKey = (key) => ({ gates: [], personas: { lucy: { args: ['--key', key] } } });
  const place = project({ features: ['a', 'b'], config: withKey('first'), script: HELD_ON_SECOND });
  place.start('code', '--no-checkpoint');
  await place.reached('held');
  place.write({ 'harness.yaml': withKey('second') });
  const turns = place.turns().length;

  expect((await place.expectExit(2, 'ask', 'a', 'Why?')).stderr).toContain('not stored in full (personas)');
  expect(place.turns()).toHaveLength(turns);
});
