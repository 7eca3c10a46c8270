import { existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const backups = (place) =>
  readdirSync(place.path('.agent-harness/trash')).map((name) => `.agent-harness/trash/${name}`);

test('logs are picked by phase, feature and round', async () => {
  const place = project({
    features: [],
    script: {
      peter: ({ feature, round }) => (feature === 's2-feat-002' && round === 1 ? { summary: 'No.' } : undefined),
    },
  });
  await place.expectExit(0, 'run', 'Export', '--no-checkpoint');
  const speakers = async (...args) =>
    [...(await place.expectExit(0, 'logs', ...args)).stdout.matchAll(/(\w+) is at work/g)].map(([, name]) => name);
  expect(await speakers('plan')).toEqual(['jeff', 'robin', 'neo']);
  expect(await speakers('test')).toEqual(['amy']);
  expect(await speakers('--feature', 's2-feat-002')).toEqual(['lucy', 'peter', 'lucy', 'peter']);
  expect(await speakers('code', '--round', '2')).toEqual(['lucy', 'peter']);
  expect((await place.harness('logs', 'plan')).stdout).toContain('plan/final_plan.md');
});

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

test('reset --to test runs Amy again, after a backup', async () => {
  const place = project();
  await place.expectExit(0, 'run', '--no-checkpoint');
  await place.expectExit(2, 'reset', '--to', 'test');
  await place.expectExit(0, 'reset', '--to', 'test', '-y');
  expect(existsSync(place.path(`${backups(place)[0]}/test/amy_r1.md`))).toBe(true);
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'amy 1', 'amy 1']);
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

test("reset --to plan plans an earlier run's idea again, and its dropped sprint is not built", async () => {
  const place = project({ features: [] });
  await place.expectExit(0, 'plan', 'Export to CSV', '--no-checkpoint');
  await place.expectExit(0, 'code', '--once');
  expect((await place.expectExit(0, 'reset', '--to', 'plan', '-y')).stderr).toContain('sprint-002 is now on hold');
  place.setScript({ robin: (_, { sprint }) => ({ sprint: sprint('Delta') }) });
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.turns('jeff')[1].prompt).toContain('Export to CSV');
  expect(place.turns('robin')[1].prompt).not.toContain('Beta');
  expect(place.landed()).toEqual(['s2-feat-001', 's3-feat-001']);
});

test("commands work after the last run's --board and --config files are deleted", async () => {
  const place = project({ files: { 'chores.md': '- [ ] Sweep\n', 'night.yaml': 'parallel: 2\n' } });
  await place.expectExit(0, 'code', '--board', 'chores.md', '--config', 'night.yaml');
  for (const file of ['chores.md', 'night.yaml']) rmSync(place.path(file));
  expect((await place.expectExit(0, 'status')).stdout).toContain('Next feature: a');
  await place.expectExit(0, 'report');
  await place.expectExit(0, 'reset', '--all', '-y');
});

test('logs can be read while the board is broken', async () => {
  const place = project();
  await place.expectExit(0, 'code');
  place.write({ 'features.json': '{' });
  expect((await place.expectExit(0, 'logs')).stdout).toContain('lucy is at work');
});
