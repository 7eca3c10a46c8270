// state.json holds what is under way, and not the project's past. bench/age.bench.mjs measures what that saves.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, TURN_TOKENS } from '../support/project.ts';

const JOURNAL = '.agent-harness/journal.jsonl';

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
