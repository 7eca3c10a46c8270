import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const backups = (place) =>
  readdirSync(place.path('.agent-harness/trash')).map((name) => `.agent-harness/trash/${name}`);

test('logs --follow prints a turn as it goes, and ends with the run', async () => {
  const place = project({ script: { lucy: (_, { until }) => until('go') } });
  await place.expectExit(0, 'code', '--detach');
  const terminal = openTerminal(place, ['logs', '--follow']);
  await terminal.waitFor('lucy is at work');
  place.release('go');
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toContain('peter is at work');
});

test('archive asks first, backs up, and moves only completed sprints', async () => {
  const place = project();
  expect((await place.expectExit(0, 'archive', '-y')).stderr).toContain('No sprint is completed');
  await place.expectExit(0, 'code');
  const board = place.read('features.json');
  expect((await place.expectExit(0, 'archive', '--dry-run')).stdout).toBe('sprint-001 First');
  expect((await place.expectExit(2, 'archive')).stderr).toContain('pass -y');
  const terminal = openTerminal(place, ['archive']);
  await terminal.waitFor('[y/N]');
  terminal.press(KEY.enter);
  await terminal.exited;
  expect(place.read('features.json')).toBe(board);

  await place.expectExit(0, 'archive', '-y');
  expect(place.features()).toEqual([]);
  expect(place.read(`${backups(place)[0]}/features.json`)).toBe(board);
  expect((await place.harness('archive', '--list')).stdout).toContain('sprint-001 First: 1 feature');
});

test('force-archive takes unfinished sprints too, but not from under a runner', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  await place.expectExit(0, 'code', '--detach');
  await place.checkpoint('feature');
  expect((await place.expectExit(1, 'force-archive', '-y')).stderr).toContain('harness stop');
  await place.expectExit(0, 'stop');
  await place.expectExit(0, 'force-archive', '-y');
  expect(place.features()).toEqual([]);
  expect((await place.status()).checkpoints).toEqual([]);
  expect(place.git('show', 'harness/a:a.txt')).toBe('round 1');
});

test('reset --all drops the run, and keeps what landed and what is on a branch', async () => {
  const place = project({
    features: ['a', 'b'],
    script: {
      lucy: ({ feature }, { write }) =>
        feature === 'b' ? (write('b.txt', 'b') ?? { outcome: 'question' }) : undefined,
    },
  });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'reset', '--all', '-y');
  expect(await place.status()).toMatchObject({ phase: 'idle', checkpoints: [], next_action: 'harness code' });
  expect(place.statuses()).toEqual({ a: 'completed', b: 'pending' });
  expect(place.git('show', 'harness/b:b.txt')).toBe('b');
  expect(place.landed()).toEqual(['a']);
});
