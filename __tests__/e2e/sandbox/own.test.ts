// What each lane has of its own.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';

const noting = (what) => `echo "${what} $HARNESS_PORT $COMPOSE_PROJECT_NAME" >> ~/../log`;
const CONFIG = { setup: noting('up'), teardown: noting('down'), parallel: 2 };
const notes = (place, what) =>
  place
    .read('../log')
    .split('\n')
    .filter((line) => line.startsWith(what))
    .map((line) => line.split(' ').slice(1))
    .sort();
/** Set-up may run more than once in a lane. */
const lanesOf = (place) => [...new Map(notes(place, 'up'))];

test('no two lanes of any project share a port or a Compose name, and each is torn down once', async () => {
  const places = [0, 1].map(() => project({ features: ['a', 'b'], config: CONFIG }));
  await Promise.all(places.map((place) => place.expectExit(0, 'code')));
  const lanes = places.flatMap(lanesOf);
  expect(lanes).toHaveLength(8);
  expect(new Set(lanes.map(([port]) => Math.floor(port / 10))).size).toBe(8);
  expect(new Set(lanes.map(([, name]) => name)).size).toBe(8);
  for (const [, name] of lanes) expect(name).toMatch(/^[a-z0-9][a-z0-9_-]*$/);
  for (const place of places) expect(notes(place, 'down')).toEqual(lanesOf(place));
});

test('lanes are torn down after a crash too, and a teardown that fails is on the list', async () => {
  const place = project({
    config: { ...CONFIG, teardown: `${CONFIG.teardown}; echo no such stack; false` },
    script: {
      lucy(_turn, { mark, until }) {
        mark('working');
        return until('go');
      },
    },
  });
  const run = place.start('code');
  await place.reached('working');
  run.kill('SIGKILL');
  await run;
  place.release('go');
  await place.expectExit(0, 'resume');
  expect(notes(place, 'down')).toEqual(lanesOf(place));
  expect(JSON.stringify((await place.status()).attention)).toMatch(/teardown failed in lane-1.*no such stack/);
});

test('the lane of a killed prove is torn down by the next', async () => {
  const gates = [{ name: 'test', run: 'touch ~/../gated; while test ! -e ~/../go; do sleep 0.05; done' }];
  const place = project({ config: { ...CONFIG, gates } });
  place.write({ 'README.md': 'Hello' });
  const proving = place.start('prove');
  await place.reached('gated');
  proving.kill('SIGKILL');
  await proving;
  place.release('go');
  await place.expectExit(0, 'prove');
  expect(notes(place, 'down')).toHaveLength(2);
  expect(notes(place, 'down')).toEqual(lanesOf(place));
});

test("a build folder in Cargo's settings is replaced with one of the lane's own", async () => {
  const run =
    'mkdir -p "$CARGO_TARGET_DIR" && touch "$CARGO_TARGET_DIR/built" && echo "$PWD $CARGO_TARGET_DIR" > ~/../log';
  const place = project({ config: { gates: [{ name: 'test', run }] } });
  const shared = join(place.home, 'targets');
  place.write({ '../home/.cargo/config.toml': `[build]\ntarget-dir = "${shared}"\n`, 'README.md': 'Hello' });
  await place.expectExit(0, 'prove');
  const [lane, target] = place.read('../log').trim().split(' ');
  expect(target.startsWith(`${lane}/`)).toBe(true);
  expect([existsSync(shared), existsSync(lane), readdirSync(place.root).includes('target')]).toEqual([
    false,
    false,
    false,
  ]);
});
