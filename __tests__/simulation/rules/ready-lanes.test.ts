import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const SETUP = 'basename "$PWD" | sed "s/^lane-//; s/-[0-9a-f]\\{8\\}$//" >> ~/setups';
const setUps = (place) => (existsSync(place.path('../home/setups')) ? place.read('../home/setups').split('\n') : []);
const after = (id, ...dependencies) => ({ id, dependencies });

function shop({ config = {}, ...rest }) {
  return simulate({ files: { 'app.js': '' }, config: { setup: SETUP, parallel: 2, ...config }, ...rest });
}

test('the next lane and its gate lane are set up while Lucy works, and not again', async () => {
  const place = shop({
    features: ['a', after('b', 'a'), after('c', 'a')],
    script: { lucy: async () => void (await expect.poll(() => setUps(place)).toContain('gate-2')) },
  });
  await place.expectExit(0, 'code');
  expect(setUps(place)).toEqual(['gate-1', '1', '2', 'gate-2', '']);
});

test("Lucy's lanes are set up while the trial runs its gates", async () => {
  const gates = [{ name: 'test', run: 'until grep -qx 2 ~/setups; do sleep 0.05; done', timeout_seconds: 20 }];
  const place = shop({ features: ['a', 'b'], config: { gates } });
  await place.expectExit(0, 'code');
  expect(place.calls().filter((call) => call.startsWith('lucy'))).toHaveLength(2);
  expect(setUps(place).sort()).toEqual(['', '1', '2', 'gate-1', 'gate-2']);
});

test('no lane is set up that features which wait for each other would never use', async () => {
  const place = shop({ features: ['a', after('b', 'a'), after('c', 'b')] });
  await place.expectExit(0, 'code');
  expect(setUps(place)).toEqual(['gate-1', '1', '']);
});

test('a set-up that fails ahead of need stops nothing, and is tried again for the feature', async () => {
  const place = shop({
    features: ['a', after('b', 'a'), after('c', 'a')],
    config: { setup: `${SETUP}; [ "$HARNESS_LANE" = 1 ] || [ -n "$HARNESS_FEATURE" ]` },
    script: { lucy: async () => void (await expect.poll(() => setUps(place)).toContain('gate-2')) },
  });
  await place.expectExit(0, 'code');
  expect(place.landed()).toHaveLength(3);
  expect(setUps(place).filter((lane) => lane === '2')).toHaveLength(3);
});
