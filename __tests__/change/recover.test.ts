import { existsSync, readdirSync, readFileSync, renameSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { repository } from '../support/scratch.ts';
import { change, gated, outside, planOf, remove, replace, start, treeOf, write } from './support.ts';

const FILES = { 'a.txt': 'old a\n', 'b.txt': 'old b\n', 'c.txt': 'old c\n' };
const PLAN = planOf(
  replace('a.txt', 'old a\n', 'old', 'new'),
  replace('b.txt', 'old b\n', 'old', 'new'),
  remove('c.txt', 'old c\n'),
  write('deep/er/d.txt'),
);
const HELD = 'echo $$ > ../gate.pid; while [ ! -f ../go ]; do sleep 0.1; done; exit "$(cat ../go)"';
const ROLLED_BACK = 'Rolled back an earlier `harness change`';

/** A change that has written everything, and waits in its gate. */
async function heldChange() {
  const place = repository({ ...FILES, ...gated(HELD) });
  const before = treeOf(place.root);
  const child = start(place, 'change', '--plan-input', outside(place, 'held.json', PLAN), '--apply', '--allow-delete');
  await expect.poll(() => existsSync(place.path('../gate.pid')) && place.read('../gate.pid')).toMatch(/\d+\n/);
  return { place, before, running: { child } };
}

const nextChange = (place) => change(place, planOf());

function undoFolder(place) {
  const log = readdirSync(place.home, { recursive: true }).find((path) => path.endsWith('change/undo'));
  return join(place.home, log);
}

/** Kills the process once this many names have changed in the folder. */
async function killAfter(child, folder, count) {
  const names = new Set();
  const watcher = watch(folder, (_, name) => names.add(name).size >= count && child.kill('SIGKILL'));
  await child;
  watcher.close();
}

test('killed halfway through writing, and again halfway through the rollback, it still ends as none of the plan', async () => {
  const names = Array.from({ length: 100 }, (_, index) => `many/${index}.txt`);
  const place = repository({ ...Object.fromEntries(names.map((name) => [name, 'old'])), ...gated('sleep 600') });
  const before = treeOf(place.root);
  const operations = names.map((name, index) =>
    index % 4 === 3 ? write(`made/${index}/new.txt`) : replace(name, 'old', 'old', 'new'),
  );
  const plan = outside(place, 'many.json', planOf(...operations));
  const written = () => names.filter((name) => place.read(name) === 'new').length;
  const halfway = { writing: 0, undoing: 0 };

  // A kill can come late on a busy machine, so go on until each has landed in the middle.
  for (let round = 0; round < 4 || halfway.writing === 0 || halfway.undoing === 0; round++) {
    await killAfter(start(place, 'change', '--plan-input', plan, '--apply'), place.path('many'), 20 + (round % 4) * 9);
    const count = written();
    if (count < 75) halfway.writing++;
    await killAfter(start(place, 'change', '--plan-input', plan), place.path('many'), 3);
    if (written() > 0 && written() < count) halfway.undoing++;
    expect((await nextChange(place)).exitCode).toBe(0);
    expect(treeOf(place.root)).toEqual(before);
  }
});

test('killed while verifying, its gate ends too, and the next change rolls back and says so', async () => {
  const { place, before, running } = await heldChange();
  running.child.kill('SIGKILL');
  await running.child;
  await expect.poll(() => isAlive(place.read('../gate.pid'))).toBe(false);
  expect(place.read('a.txt')).toBe('new a\n');

  expect((await nextChange(place)).stderr).toContain(ROLLED_BACK);
  expect(treeOf(place.root)).toEqual(before);
  expect((await nextChange(place)).stderr).not.toContain(ROLLED_BACK);
});

test('a change that is alive is neither rolled back nor joined by another', async () => {
  const { place, running } = await heldChange();
  const second = await change(place, planOf(write('other.txt')), '--apply');
  expect(second.stderr).toContain('Another `harness change` is at work');
  expect([second.exitCode, existsSync(place.path('other.txt'))]).toEqual([1, false]);
  place.write({ '../go.tmp': '0' });
  renameSync(place.path('../go.tmp'), place.path('../go'));
  expect((await running.child).exitCode).toBe(0);
  expect(place.read('a.txt')).toBe('new a\n');
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s rolls back at once', async (signal) => {
  const { place, before, running } = await heldChange();
  running.child.kill(signal);
  expect((await running.child).exitCode).toBe(130);
  expect(treeOf(place.root)).toEqual(before);
});

test.each(['the gate fails', 'it is killed'])('edits made before %s are kept beside the originals', async (end) => {
  const { place, running } = await heldChange();
  place.write({ 'a.txt': 'my a\n', 'c.txt': 'my c\n', 'deep/er/d.txt': 'my d\n' });
  if (end === 'it is killed') running.child.kill('SIGKILL');
  else place.write({ '../go': '1' });
  const first = await running.child;
  const { stderr } = end === 'it is killed' ? await nextChange(place) : first;

  for (const name of ['a', 'c']) {
    expect(place.read(`${name}.txt`)).toBe(`my ${name}\n`);
    const [, original] = new RegExp(`${name}.txt was edited .* both are kept.* the original is (.*)\\.`).exec(stderr);
    expect(readFileSync(original, 'utf8')).toBe(`old ${name}\n`);
  }
  expect(place.read('b.txt')).toBe('old b\n');
  expect(place.read('deep/er/d.txt')).toBe('my d\n');
  expect(stderr).toContain('deep/er/d.txt is new, but was edited');
});

test('a rollback does not follow a link that has taken the place of a folder', async () => {
  const gate = "rm -r src; node -e \"fs.symlinkSync('../elsewhere', 'src')\"; exit 1";
  const place = repository({ 'src/a.txt': 'old', '../elsewhere/a.txt': 'new', ...gated(gate) });
  const before = treeOf(place.path('../elsewhere'));
  const { stderr } = await change(place, planOf(replace('src/a.txt', 'old', 'old', 'new')), '--apply');
  expect(treeOf(place.path('../elsewhere'))).toEqual(before);
  expect(readFileSync(/the original is (.*)\./.exec(stderr)[1], 'utf8')).toBe('old');
});

test('an undo entry from a newer version is named and kept, while the rest is rolled back', async () => {
  const { place, running } = await heldChange();
  running.child.kill('SIGKILL');
  await running.child;
  const entry = join(undoFolder(place), '000000000.json');
  writeFileSync(entry, readFileSync(entry, 'utf8').replace('"version":1', '"version":2'));

  const { exitCode, stderr } = await nextChange(place);
  expect(stderr).toContain(`${entry} cannot be read (it is not a version 1 entry)`);
  expect([exitCode, place.read('a.txt'), place.read('b.txt')]).toEqual([1, 'new a\n', 'old b\n']);
  rmSync(entry);
  expect((await nextChange(place)).exitCode).toBe(0);
});
