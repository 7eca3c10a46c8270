// state.json holds what is under way, and not the project's past. bench/age.bench.mjs measures what that saves.
import { rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TURN_TOKENS } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

const STATE = '.agent-harness/state.json';

test('state.json does not grow with landed features, and report still gives every receipt', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e'];
  const place = simulate({ features: ids });
  await place.expectExit(0, 'code', '--once');
  const afterOne = statSync(place.path(STATE)).size;
  await place.expectExit(0, 'code');
  const afterFive = statSync(place.path(STATE)).size;

  const report = async () => JSON.parse((await place.expectExit(0, 'report', '--json')).stdout);
  const cached = await report();
  expect(cached.features).toMatchObject(
    ids.map((id) => ({
      id,
      verdict: 'verified',
      measured: { files: [{ path: `${id}.txt` }], usage: { counted: 2 * TURN_TOKENS } },
      model: { summary: `Built ${id}` },
    })),
  );
  rmSync(place.path(STATE));
  expect(await report()).toEqual(cached);
  // A receipt takes over a thousand bytes. This leaves room for the latest run to name its features.
  expect(afterFive - afterOne).toBeLessThan(200);
});
