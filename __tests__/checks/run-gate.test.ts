import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../source/processes/identity.ts';
import { runGateAt } from '../support/exec.ts';
import { scratch } from '../support/scratch.ts';

function run(command, { place = scratch(), timeout = 600, ...options } = {}) {
  return runGateAt(place, { name: 'test', run: command, timeout_seconds: timeout }, { tree: 't', ...options });
}

// One child ignores SIGTERM and has shed its marker; the other has left the group and holds the pipe.
const CHILDREN = `trap '' TERM; env -i "$(command -v sleep)" 600 & echo $! > pids
node -e 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" }); c.unref(); fs.appendFileSync("pids", String(c.pid))'
touch ready`;
const survivors = (place) => place.read('pids').split('\n').map(Number).map(startTimeOf);

test('a green gate streams its output, keeps none, and reads no input', async () => {
  let streamed = '';
  const result = await run('cat; echo 好', { timeout: 1e9, onOutput: (text) => (streamed += text) });
  expect(result).toMatchObject({ name: 'test', passed: true, exitCode: 0, flaky: false, tree: 't', output: '' });
  expect(streamed).toBe('好\n');
});

test('a red gate keeps both streams in order, with no escapes', async () => {
  const result = await run('echo 1; printf "\\033[31m2\\n" >&2; echo 3; exit 7');
  expect(result).toMatchObject({ passed: false, exitCode: 7, output: '1\n2\n3\n' });
});

test('a flood is kept as head and tail', async () => {
  const { output } = await run(`echo FIRST; node -e 'process.stdout.write("x".repeat(5e7))'; echo LAST; exit 1`);
  expect(output).toMatch(/^FIRST\nx+\n\[… 49994011 characters left out …\]\nx+LAST\n$/);
});

test('children in the background neither hold up a gate nor outlive it', async () => {
  const place = scratch();
  expect((await run(CHILDREN, { place })).passed).toBe(true);
  await expect.poll(() => survivors(place)).toEqual([null, null]);
});

test('an abort ends the whole tree', async () => {
  const [place, stop] = [scratch(), new AbortController()];
  const pending = run(`${CHILDREN}; wait`, { place, signal: stop.signal });
  await expect.poll(() => existsSync(place.path('ready'))).toBe(true);
  stop.abort();
  expect(await pending).toMatchObject({ passed: false, exitCode: null });
  await expect.poll(() => survivors(place)).toEqual([null, null]);
});

test('a timeout is red even if the gate then exits 0', async () => {
  const result = await run("trap 'exit 0' TERM; sleep 600 & wait", { timeout: 0.3 });
  expect(result).toMatchObject({
    passed: false,
    exitCode: null,
    output: expect.stringContaining('Timed out after 0.3'),
  });
});

test('a gate that cannot start is red, and says why', async () => {
  expect((await run('if')).output).toMatch(/syntax error/i);
  expect((await run('true', { place: { ...scratch(), root: '/no/such/lane' } })).output).toContain(
    'Could not start in /no/such/lane',
  );
});

test('no half of a word, which might be a credential, is left at a cut', async () => {
  const { output } = await run(`node -e 'console.log("dummy-deploy-token ".repeat(1000))'; exit 1`);
  const words = output.replace(/\[….*…\]/, '').match(/\S+/g);
  expect(new Set(words)).toEqual(new Set(['dummy-deploy-token']));
});
