import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { boardOf, project } from '../support/project.ts';

const heldLucy = async ({ feature }, { write, mark, until }) => {
  write('begun.txt', 'begun\n');
  mark(`in-${feature}`);
  await until('go');
};

test('a detached runner waits at each feature for approve, revise or skip', async () => {
  const place = project({ features: ['a', 'b'], config: { checkpoints: 'feature' } });
  await place.expectExit(0, 'code', '--detach');
  await expect.poll(async () => (await place.status()).checkpoints.length).toBe(2);
  const [first, second] = (await place.status()).checkpoints;
  expect([first.feature, second.feature]).toEqual(['a', 'b']);
  expect((await place.status()).runner).toBe('waiting');

  await place.expectExit(0, 'skip', '--id', second.id);
  expect((await place.expectExit(2, 'approve', '--id', second.id)).stderr).toContain('is not open');
  await place.expectExit(0, 'revise', 'Use tabs');
  await place.checkpoint('feature');
  expect(place.turns('lucy').at(-1).prompt).toContain('Use tabs');
  await place.expectExit(0, 'approve');
  await place.stopped();
  expect(place.statuses()).toEqual({ a: 'completed', b: 'blocked' });
  expect(place.git('show', 'harness/b:b.txt')).toBe('round 1');
});

test('stop ends the agent and keeps its edits, and resume goes on at once', async () => {
  const place = project({ script: { lucy: heldLucy } });
  await place.expectExit(0, 'code', '--detach');
  await place.reached('in-a');
  expect((await place.expectExit(1, 'code')).stderr).toContain('already at work');
  await place.expectExit(0, 'stop');
  expect(isAlive(place.turns()[0].pid)).toBe(false);
  expect(place.git('show', 'harness/a:begun.txt')).toBe('begun');
  expect(await place.status()).toMatchObject({
    runner: 'stopped',
    stop_reason: 'saved',
    next_action: 'harness resume',
  });

  place.setScript({});
  await place.expectExit(0, 'resume');
  expect(place.turns()[1].prompt).toContain('cut short');
  expect(place.read('begun.txt')).toBe('begun\n');
});

test('Ctrl-C in the foreground saves and exits 130', async () => {
  const place = project({ script: { lucy: heldLucy } });
  const run = place.start('code');
  await place.reached('in-a');
  run.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect(place.git('show', 'harness/a:begun.txt')).toBe('begun');
});

test('pause lets the turn end and starts no other, until resume', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: heldLucy } });
  await place.expectExit(0, 'code', '--detach');
  await place.reached('in-a');
  await place.expectExit(0, 'pause');
  place.release('go');
  await expect.poll(() => place.journal().at(-1).type).toBe('work_checked');
  expect((await place.status()).runner).toBe('paused');
  expect(place.calls()).toEqual(['lucy a 1']);
  await place.expectExit(0, 'resume');
  await place.stopped();
  expect(place.landed()).toEqual(['a', 'b']);
});

test("the user's edits to the board during a run are kept, and a new feature runs", async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: heldLucy } });
  const run = place.start('code');
  await place.reached('in-a');
  const edited = boardOf([{ id: 'a', status: 'in_progress', owner: 'me' }, { id: 'b', title: 'Renamed' }, 'c']);
  place.write({ 'features.json': edited });
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.features()).toMatchObject([{ owner: 'me' }, { title: 'Renamed' }, { status: 'completed' }]);
  expect(place.landed()).toEqual(['a', 'b', 'c']);
});

test('a half-saved board is never written over', async () => {
  const place = project({ script: { lucy: heldLucy } });
  await place.expectExit(0, 'code', '--detach');
  await place.reached('in-a');
  const whole = place.read('features.json');
  place.write({ 'features.json': whole.slice(0, 80) });
  place.release('go');
  await expect.poll(() => place.journal().at(-1).type).toBe('turn_replied');
  expect(place.read('features.json')).toBe(whole.slice(0, 80));
  place.write({ 'features.json': whole });
  await place.stopped();
  expect(place.statuses()).toEqual({ a: 'completed' });
});

test('a board that is put back does not run a landed feature again', async () => {
  const place = project();
  const before = place.read('features.json');
  await place.expectExit(0, 'code');
  place.write({ 'features.json': before });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')).toHaveLength(1);
  expect(place.statuses()).toEqual({ a: 'completed' });
});
