import { cpSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findMarked } from '../../../source/processes/marked.ts';
import { project } from '../../support/project.ts';
import { USER_STATE } from '../../support/scratch.ts';

const CALLS = ['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1'];

const heldOnB = async ({ feature }, { write, mark, until }) => {
  if (feature !== 'b') return;
  write('begun.txt', 'begun\n');
  mark('in-b');
  await until('go');
};

async function midRun(config = {}) {
  const place = project({ features: ['a', 'b'], script: { lucy: heldOnB }, config });
  const run = place.start('code');
  await place.reached('in-b');
  return { place, run };
}

async function crashed() {
  const { place, run } = await midRun();
  run.kill('SIGKILL');
  await run;
  place.setScript({});
  return place;
}

async function expectWholeAfterResume(place, ...flags) {
  await place.expectExit(0, 'resume', ...flags);
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'lucy b 1', 'peter b 1']);
  expect(place.landed()).toEqual(['a', 'b']);
  expect(place.read('begun.txt')).toBe('begun\n');
}

function stateFolder(place) {
  const folder = place.path(USER_STATE);
  return join(folder, readdirSync(folder)[0]);
}

test('status says that the runner died, and what to do', async () => {
  expect(await (await crashed()).status()).toMatchObject({ runner: 'stopped', next_action: 'harness resume' });
});

test('of five runners started at once, one does the work', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: heldOnB } });
  const refused = [];
  const runs = Array.from({ length: 5 }, () => place.start('code').then((result) => refused.push(result)));
  await expect.poll(() => refused.length).toBe(4);
  for (const { exitCode, stderr } of refused)
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('already')]);
  place.release('go');
  await Promise.all(runs);
  expect(place.calls()).toEqual(CALLS);
});

test("a process that got the dead runner's pid is neither waited for nor signalled", async () => {
  const place = await crashed();
  const lock = join(stateFolder(place), 'lock.1');
  const holder = readlinkSync(lock).replace(/^\d+/, String(process.pid));
  rmSync(lock);
  symlinkSync(holder, lock);
  expect((await place.expectExit(0, 'stop')).stderr).toContain('Nothing is running');
  await expectWholeAfterResume(place);
});

test('a stale git lock in the checkout is named, and left for the user to remove', async () => {
  const place = await crashed();
  place.write({ '.git/index.lock': '' });
  expect((await place.expectExit(3, 'resume')).stderr).toContain('index.lock');
  rmSync(place.path('.git/index.lock'));
  await place.expectExit(0, 'approve');
  await expectWholeAfterResume(place);
  expect(place.git('status', '--porcelain')).toBe('');
});

test("a stale lock on a feature's branch is named too", async () => {
  const place = await crashed();
  place.write({ '.git/refs/heads/harness/b.lock': '' });
  expect((await place.expectExit(1, 'resume')).stderr).toContain('harness/b.lock');
  rmSync(place.path('.git/refs/heads/harness/b.lock'));
  await expectWholeAfterResume(place);
});

test.each(['index.lock', 'HEAD.lock'])('a stale lock in a lane, %s, holds nothing up', async (lock) => {
  const place = await crashed();
  place.write({ [join(place.turns('lucy')[0].cwd, '.git', lock)]: '' });
  await expectWholeAfterResume(place);
});

test('a board that a kill left half written is not left lying in the checkout', async () => {
  const place = await crashed();
  place.write({ '.features.json.harness-draft': '{ "proj' });
  await expectWholeAfterResume(place);
  expect(place.git('status', '--porcelain')).toBe('');
});

test('git clean during a run loses neither the journal nor the way to steer', async () => {
  const { place, run } = await midRun();
  const before = place.journal();
  place.git('clean', '-fdxq');
  await place.expectExit(0, 'say', 'Still there?');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.journal().slice(0, before.length)).toEqual(before);
  expect(place.calls()).toEqual(CALLS);
  expect(place.git('status', '--porcelain')).toBe('');
  expect((await place.receipt('a')).verdict).toBe('verified');
});

test('with the state directory gone, a stopped run goes on from its branches', async () => {
  const { place, run } = await midRun();
  run.kill('SIGINT');
  await run;
  place.setScript({});
  rmSync(stateFolder(place), { recursive: true });
  await expectWholeAfterResume(place);
});

test('a stopped run goes on in a copy of the project, and leaves the original alone', async () => {
  const { place, run } = await midRun();
  run.kill('SIGINT');
  await run;
  place.setScript({});
  const copy = join(place.base, 'a copy');
  cpSync(place.root, copy, { recursive: true });
  await place.expectExit(0, 'resume', '--project', copy);
  expect(place.git('-C', copy, 'show', 'HEAD:begun.txt')).toBe('begun');
  expect([place.landed(), place.statuses().b]).toEqual([['a'], 'in_progress']);
});

test('a sleep longer than the idle and turn limits costs no turn', async () => {
  const { place, run } = await midRun({ budget: { idle_minutes: 0.1, turn_minutes: 0.1 } });
  const sleepers = findMarked(`HOME=${place.home}`);
  for (const pid of sleepers) process.kill(pid, 'SIGSTOP');
  await sleep(8000);
  expect((await place.expectExit(1, 'resume')).stderr).toContain('already at work');
  for (const pid of sleepers) process.kill(pid, 'SIGCONT');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.calls()).toEqual(CALLS);
});

test('a set-up that was cut short is finished by the same command', async () => {
  const place = project({ features: null, config: null, git: false });
  place.write({ '../home/.gitconfig': '' });
  await place.expectExit(2, 'run', 'Build it', '--no-checkpoint');
  place.write({ '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  await place.expectExit(0, 'run', 'Build it', '--no-checkpoint');
  expect(place.landed()).toHaveLength(3);
});
