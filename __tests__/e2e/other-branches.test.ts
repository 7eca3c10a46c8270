// Each branch's board is true for that branch.
import { expect, test } from 'vitest';
import { built, CHECKLIST, checklistProject, HELD_ON_SECOND, present } from '../support/busy-project.ts';

const ticked = (board) => [...board.matchAll(/\[x\] (T\d)/g)].map(([, id]) => id);

test("with --branch, ticks go on that branch's board, which status and the next run read", async () => {
  const place = checklistProject();
  await place.expectExit(0, 'code', '--once', '--branch', 'x');
  expect(ticked(place.git('show', 'x:tasks.md'))).toEqual(['T1']);
  expect(place.read('tasks.md')).toBe(CHECKLIST);
  expect(await place.status()).toMatchObject({ features: { completed: 1, pending: 1 }, next_feature: 'T2' });

  await place.expectExit(0, 'code', '--branch', 'x');
  expect(built(place)).toEqual(['T1', 'T2']);
  expect(ticked(place.git('show', 'x:tasks.md'))).toEqual(['T1', 'T2']);
  expect(place.read('tasks.md')).toBe(CHECKLIST);
  expect(place.git('log', '--format=%s', 'main')).toBe('Start');
});

test('a dependency that landed on another branch does not count', async () => {
  const place = checklistProject();
  await place.expectExit(0, 'code', '--feature', 'T1', '--branch', 'x');
  const { exitCode } = await place.harness('code');
  // It may build T1 here too, or wait for the user to merge x.
  expect([[0, 'T1', 'T2'], [3]]).toContainEqual([exitCode, ...present(place)]);
  expect(ticked(place.read('tasks.md'))).toEqual(present(place));
});

test('it counts once that branch is merged', async () => {
  const place = checklistProject();
  await place.expectExit(0, 'code', '--feature', 'T1', '--branch', 'x');
  place.git('merge', '-q', '--no-ff', '--no-edit', 'x');
  expect(ticked(place.git('show', 'HEAD:tasks.md'))).toEqual(['T1']);
  await place.expectExit(0, 'code');
  expect(built(place)).toEqual(['T1', 'T2']);
});

test('a run on an older branch ticks nothing whose code that branch lacks', async () => {
  const place = checklistProject();
  place.git('branch', 'older');
  await place.expectExit(0, 'code', '--once');
  place.git('switch', '-q', 'older');
  place.setScript({ lucy: () => ({ outcome: 'blocked', summary: 'Not here' }) });

  await place.harness('code', '--no-checkpoint');
  expect(place.read('tasks.md')).toBe(CHECKLIST);
  expect(ticked(place.git('show', 'older:tasks.md'))).toEqual([]);
  expect((await place.status()).features.completed).toBe(0);
});

test('nor does a saved run that goes on there', async () => {
  const place = checklistProject({ script: HELD_ON_SECOND });
  place.git('branch', 'older');
  await place.expectExit(0, 'code', '--detach');
  await place.reached('held');
  await place.expectExit(0, 'stop');
  place.git('switch', '-q', 'older');
  place.setScript({ lucy: () => ({ outcome: 'blocked', summary: 'Not here' }) });

  await place.harness('code', '--no-checkpoint');
  expect(place.read('tasks.md')).toBe(CHECKLIST);
  expect(place.git('log', '--format=%s', 'older')).toBe('Start');
});

test('an older branch that the user switches to during a run is not written to', async () => {
  const place = checklistProject({ script: HELD_ON_SECOND });
  place.git('branch', 'older');
  const run = place.start('code');
  await place.reached('held');
  place.git('switch', '-q', '--discard-changes', 'older');
  place.release('go');
  await run;

  expect(place.read('tasks.md')).toBe(CHECKLIST);
  expect(place.git('log', '--format=%s', 'older')).toBe('Start');
  expect(built(place)).toEqual(['T1', 'T2']);
});
