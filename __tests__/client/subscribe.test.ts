import { expect, onTestFinished, test, vi } from 'vitest';
import { readSnapshot } from '../../source/client/snapshot.ts';
import { subscribe } from '../../source/client/subscribe.ts';
import { projectAt } from '../../source/storage/project.ts';
import { boardOf, project } from '../support/project.ts';

/** `seen` gains each snapshot that the subscription gives. */
async function subscribed(place) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  vi.stubEnv('XDG_STATE_HOME', `${place.home}/.local/state`);
  const seen = [];
  const { refresh, close } = subscribe(await readSnapshot(projectAt(place.root)), {}, (now) => seen.push(now));
  onTestFinished(close);
  await refresh();
  return { seen, refresh };
}

const statusesIn = ({ board }) => board.features.map(({ id, status }) => `${id} ${status}`);

test('a subscription is quiet until a file changes, and keeps the last good reading of one that breaks', async () => {
  const place = project();
  const { seen, refresh } = await subscribed(place);
  const [first] = seen;
  await refresh();
  expect(seen).toHaveLength(1);

  place.write({ 'features.json': '{ "sprints": [' });
  await refresh();
  expect(seen.at(-1).faults).toEqual({ board: expect.stringContaining('features.json') });
  expect(seen.at(-1).board).toBe(first.board);

  place.write({ 'features.json': boardOf(['a', 'b']) });
  await expect.poll(() => statusesIn(seen.at(-1))).toEqual(['a pending', 'b pending']);
  expect(seen.at(-1).faults).toEqual({});
  expect(seen.at(-1).config).toBe(first.config);
});

test("a subscription that began before a run ends as a new snapshot does, with a named branch's ticks", async () => {
  const place = project();
  const { seen, refresh } = await subscribed(place);
  await place.expectExit(0, 'code', '--branch', 'work');
  await refresh();

  const { state, board, config } = await readSnapshot(projectAt(place.root));
  expect(seen.at(-1)).toMatchObject({ state, board, config, alive: false, faults: {} });
  expect(statusesIn(seen.at(-1))).toEqual(['a completed']);
  expect(place.statuses()).toEqual({ a: 'pending' });
});
