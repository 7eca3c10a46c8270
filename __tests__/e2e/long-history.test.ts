// state.json holds what is under way, and not the project's past. bench/age.bench.mjs measures what that saves.
import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, TURN_TOKENS } from '../support/project.ts';

const STATE = '.agent-harness/state.json';
const JOURNAL = '.agent-harness/journal.jsonl';

test('state.json does not grow with landed features, and report still gives every receipt', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e'];
  const place = project({ features: ids });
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

test('state.json is still used after the project is moved', async () => {
  const place = project({ features: ['a', 'b'] });
  await place.expectExit(0, 'code');
  // Only a replay would see this change to the middle of the journal.
  const journal = place.read(JOURNAL);
  expect(journal).toContain('"input":100');
  place.write({ [JOURNAL]: journal.replace('"input":100', '"input":900') });

  const moved = join(place.base, 'moved');
  renameSync(place.root, moved);
  mkdirSync(place.root);
  const { stdout } = await place.expectExit(0, 'status', '--json', '--project', moved);
  expect(JSON.parse(stdout)).toMatchObject({ features: { completed: 2 }, usage: { counted: 4 * TURN_TOKENS } });
});
