import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startTimeOf } from '../../source/processes/identity.ts';
import { markedInListing, signalGroup } from '../../source/processes/marked.ts';
import { startSupervisor } from '../../source/processes/supervisor.ts';
import { runGateAt } from '../support/exec.ts';
import { isAlive } from '../support/processes.ts';
import { scratch } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';
import { pidIn, startRunner } from './runner.ts';

function sleeper(env) {
  const child = spawn('sleep', ['600'], { env, detached: true, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child.pid;
}

async function supervisorAt(home) {
  const supervisor = await startSupervisor(home);
  onTestFinished(supervisor.close);
  return supervisor;
}

const areAlive = (...pids) => pids.map(isAlive);

test("a job's processes end with it, and no others", async () => {
  const { base, env } = scratch();
  const supervisor = await supervisorAt(base);
  const stranger = sleeper(env);
  await supervisor.supervise(env, async (marked) => {
    const [outer, quoting] = [sleeper(marked), sleeper({ ...env, NOTE: Object.keys(marked).join(' ') })];
    let inner = 0;
    const failing = supervisor.supervise(env, async (other) => {
      inner = sleeper(other);
      throw new Error('failed');
    });
    await expect(failing).rejects.toThrow('failed');
    await expect.poll(() => areAlive(inner, outer)).toEqual([false, true]);
    await supervisor.close();
    // The watchdog makes a sweep of its own once it is released.
    await sleep(500);
    await expect.poll(() => areAlive(outer, quoting, stranger)).toEqual([false, true, true]);
  });
});

test("markers nest: an outer job ends an inner runner's processes, but not the other way round", async () => {
  const { base, env } = scratch();
  const outer = await supervisorAt(base);
  const last = await outer.supervise(env, async (marked) => {
    const inner = await supervisorAt(`${base}/inner`);
    const gate = sleeper(marked);
    const first = await inner.supervise(marked, async (both) => sleeper(both));
    await expect.poll(() => areAlive(first, gate)).toEqual([false, true]);
    return sleeper(inner.mark(marked));
  });
  await expect.poll(() => areAlive(last)).toEqual([false]);
});

test('a new runner ends what an earlier runner of the same project left', async () => {
  const { base, env } = scratch();
  const [earlier, neighbour] = [await supervisorAt(base), await supervisorAt(`${base}/other`)];
  const pids = [sleeper(earlier.mark(env)), sleeper(neighbour.mark(env))];
  await supervisorAt(base);
  await expect.poll(() => areAlive(...pids)).toEqual([false, true]);
});

test.each([{ group: false }, { group: true }])(
  'SIGKILL of the runner ends its stubborn processes (%j)',
  async (how) => {
    const place = scratch({
      'agent.sh': 'trap "" TERM; env -i "$(command -v sleep)" 600 & echo $! > child; echo $$ > agent; wait',
    });
    const stranger = sleeper(place.env);
    const runner = startRunner(
      place,
      `import { spawn } from 'node:child_process';
    import { startSupervisor } from './processes/supervisor.ts';
    const supervisor = await startSupervisor(process.cwd());
    supervisor.supervise(process.env, (env) => new Promise(() => spawn('sh', ['agent.sh'], { env, detached: true })));`,
    );
    const pids = [await pidIn(place, 'agent'), await pidIn(place, 'child'), stranger];
    expect(areAlive(...pids)).toEqual([true, true, true]);
    await runner.kill(how);
    await expect.poll(() => areAlive(...pids)).toEqual([false, false, true]);
  },
);

/** A runner with a gate in which no process shows a marker, as on macOS. They all ignore SIGTERM. */
async function runnerWithHiddenGate() {
  const place = scratch({ 'gate.sh': 'trap "" TERM; sleep 600 & echo $! > child; echo $$ > leader; wait' });
  const runner = startRunner(
    place,
    `import { runGateAt } from '../__tests__/support/exec.ts';
    import { startSupervisor } from './processes/supervisor.ts';
    const supervisor = await startSupervisor(process.env.HOME);
    const gate = { name: 'hidden', run: 'exec env -i PATH="$PATH" sh gate.sh', timeout_seconds: 600 };
    runGateAt({ root: process.cwd(), env: process.env }, gate, { supervisor });`,
  );
  const pids = [await pidIn(place, 'leader'), await pidIn(place, 'child')];
  onTestFinished(() => void (areAlive(...pids).includes(true) && signalGroup(pids[0], 'SIGKILL')));
  await expect.poll(() => place.read(`${place.home}/groups/${pids[0]}`)).not.toBe('');
  return { place, runner, pids };
}

const ps = (columns) => execFileSync('ps', ['-A', '-ww', '-o', columns], { encoding: 'utf8', maxBuffer: 2 ** 28 });

test('the watchdog ends a group that shows no marker', async () => {
  const { runner, pids } = await runnerWithHiddenGate();
  await runner.kill({ group: false });
  await expect.poll(() => areAlive(...pids)).toEqual([false, false]);
});

test('if the watchdog died too, the next runner ends that group, but not one that reuses a pid', async () => {
  requires('ps');
  const { place, runner, pids } = await runnerWithHiddenGate();
  const [, watchdog] = ps('pid=,ppid=,command=').match(new RegExp(`^ *(\\d+) +${runner.pid} .*read -r marker`, 'm'));
  process.kill(Number(watchdog), 'SIGKILL');
  await runner.kill({ group: false });
  const stranger = sleeper(place.env);
  place.write({ [`${place.home}/groups/${stranger}`]: startTimeOf(process.pid) });
  expect(areAlive(...pids)).toEqual([true, true]);
  await supervisorAt(place.home);
  await expect.poll(() => areAlive(...pids, stranger)).toEqual([false, false, true]);
});

test("a ps that hides the environment still shows a gate's marker, and an ended gate leaves no record", async () => {
  requires('ps');
  const place = scratch();
  const supervisor = await supervisorAt(place.home);
  const stop = new AbortController();
  const gate = { name: 'test', run: 'env > env; echo $$ > shell; sleep 600; exit', timeout_seconds: 600 };
  const result = runGateAt(place, gate, { signal: stop.signal, supervisor });
  const shell = await pidIn(place, 'shell');
  const [marker] = place.read('env').match(/HARNESS_MARK_\w+/);
  expect(markedInListing(ps('pid=,command='), marker)).toContain(shell);
  expect(markedInListing(ps('pid=,command='), `${marker}X`)).toEqual([]);
  stop.abort();
  await result;
  await expect.poll(() => readdirSync(`${place.home}/groups`)).toEqual([]);
});

test('the hold on sleep ends with the runner', async () => {
  const place = scratch();
  for (const program of ['../bin/caffeinate', '../bin/systemd-inhibit']) {
    place.write({ [program]: `#!/bin/sh\necho $$ > ${place.root}/holder; for last; do :; done; exec "$last"` });
    chmodSync(place.path(program), 0o755);
  }
  const runner = startRunner(place, "import { keepAwake } from './processes/keep-awake.ts'; keepAwake();");
  const holder = await pidIn(place, 'holder');
  expect(areAlive(holder)).toEqual([true]);
  await runner.kill({ group: false });
  await expect.poll(() => areAlive(holder)).toEqual([false]);
});

test('a runner goes on where nothing can hold off sleep', async () => {
  const place = scratch();
  startRunner(
    place,
    `import { writeFileSync } from 'node:fs'; import { keepAwake } from './processes/keep-awake.ts';
    const release = keepAwake();
    setTimeout(() => { release(); writeFileSync('alive', ''); }, 50);`,
  );
  await expect.poll(() => existsSync(place.path('alive'))).toBe(true);
});

test('a start time is steady for the living, and null for zombies and nonsense', async () => {
  const place = scratch();
  const parent = spawn('sh', ['-c', 'sleep 1 & echo $! > zombie; exec sleep 600'], { cwd: place.root, env: place.env });
  onTestFinished(() => void parent.kill());
  const started = startTimeOf(parent.pid);
  const zombie = await pidIn(place, 'zombie');
  await expect.poll(() => startTimeOf(zombie)).toBeNull();
  expect(started).not.toBeNull();
  expect(startTimeOf(parent.pid)).toBe(started);
  expect([0, -1, 1.5, 2 ** 30].map(startTimeOf)).toEqual([null, null, null, null]);
});
