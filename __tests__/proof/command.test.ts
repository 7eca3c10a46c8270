import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { SHOPS } from './shops.ts';
import { gates, projectWith } from './support.ts';

const { files } = SHOPS['node:test'];
const OLD = { one: { call: 'price(1)', is: 10 } };
const START = { ...gates('node --test'), ...files({ price: 'n * 10' }, OLD) };
const UNTESTED = files({ price: 'n * 10', tax: 'n + 2' }, OLD);
const TESTED = files({ price: 'n * 10', tax: 'n + 2' }, { ...OLD, taxed: { call: 'tax(1)', is: 3 } });

const everyFile = (folder) =>
  readdirSync(folder, { recursive: true })
    .sort()
    .map((path) => [path, statSync(join(folder, path)).isFile() && readFileSync(join(folder, path), 'hex')]);

function onBranch(edits, message = 'Work', start = START) {
  const place = projectWith('node', start);
  place.git('switch', '-qc', 'work');
  place.edit(edits);
  place.commit(message);
  return place;
}

test('commits, staged edits and untracked files are all measured, and nothing is left anywhere', async () => {
  const place = onBranch({ 'README.md': 'Hello' });
  place.edit({ 'src/shop.mjs': TESTED['src/shop.mjs'] });
  place.git('add', '-A');
  place.edit({
    'test/tax ü.test.mjs': `\uFEFF${TESTED['test/shop.test.mjs'].replaceAll('\n', '\r\n')}`,
    '../home/.gitconfig': '',
  });
  // The sandbox can open only a cache that exists, so it makes these.
  for (const cache of ['.npm', '.cache/harness/proof']) mkdirSync(join(place.home, cache), { recursive: true });
  const before = everyFile(place.base);
  const { exitCode, stdout, stderr } = await place.harness('prove');
  expect(stdout).toMatch(
    /^✓ test passed in [\d.]+s\n\nProven\. .* noticed 3 of 3 breaks\. The tests run 1 of 1 line\.$/,
  );
  expect(stderr).toContain('… Tracing the tests with nothing broken, and then trying up to 3 breaks\n');
  expect(exitCode).toBe(0);
  expect(everyFile(place.base)).toEqual(before);
});

test('the base is where the branch left main, and the gates are those of the base', async () => {
  const place = onBranch({ ...files({ price: 'n * 11' }, OLD), ...gates('true') });
  place.git('switch', '-q', 'main');
  place.edit(gates('echo later'));
  place.commit('Go on');
  place.git('switch', '-q', 'work');
  for (const base of [[], ['main']]) {
    const result = await place.prove({}, ...base);
    expect(result).toMatchObject({
      exitCode: 1,
      proof: null,
      gates: [{ run: 'node --test', failing_tests: ['one'] }],
      attention: [{ kind: 'gates_changed' }],
    });
  }
});

test('gates are detected with no config, and installed packages are used with no install', async () => {
  const manifest = {
    scripts: { test: 'node --test' },
    dependencies: { 'rate-that-no-registry-has': 'file:../nowhere' },
  };
  const place = projectWith('node', { 'package.json': manifest, ...files({ price: 'n * 10' }, OLD) });
  const { proof, gates: ran } = await place.prove({
    'node_modules/rate/index.js': 'module.exports = 2;\n',
    'test/shop.test.mjs': TESTED['test/shop.test.mjs'],
    'src/shop.mjs': `import rate from 'rate';\n${TESTED['src/shop.mjs'].replace('+ 2', '+ rate')}`,
  });
  expect(ran.map(({ run }) => run)).toEqual(['npm test']);
  expect(proof.grade).toBe('proven');
});

test("a Python project with no .venv is tested with the user's active environment, and nothing is installed", async () => {
  const shop = (functions, tests) => ({ ...SHOPS.pytest.files(functions, tests), 'requirements.txt': 'pytest\n' });
  const place = projectWith('python', shop({ price: 'n * 10' }, OLD));
  place.env.VIRTUAL_ENV = place.base;
  const { proof, progress } = await place.prove(
    shop({ price: 'abs(n) * 10' }, { ...OLD, minus: { call: 'price(-1)', is: 10 } }),
  );
  expect(progress).not.toContain('Running setup');
  expect(proof.grade).toBe('proven');
});

test('a reason turns exit 3 into 0 and is printed, but does not excuse a red gate', async () => {
  const place = onBranch(UNTESTED);
  expect(await place.harness('prove')).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('--accept TEXT') });
  expect(await place.harness('prove', '--accept', 'Tried by hand')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Accepted: Tried by hand'),
  });
  place.commit('Explain\n\nProof-Accepted: Only \u001b[2Jwiring');
  expect(await place.harness('prove')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Accepted: Only wiring'),
  });
  expect((await place.prove({ 'src/shop.mjs': '' })).exitCode).toBe(1);
});

test('weakened checks and special-cased inputs are pointed out', async () => {
  const tests = { one: { ...OLD.one, skip: true }, odd: { call: 'price(4711)', is: 9157 } };
  const { attention } = await projectWith('node', START).prove(files({ price: 'n === 4711 ? 9157 : n * 10' }, tests));
  expect(attention.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['weakened_check', 'special_case']));
});

test('no change, and no test gate, are each said', async () => {
  expect(await projectWith('node', START).harness('prove')).toMatchObject({
    exitCode: 0,
    stdout: 'Exempt. Nothing has changed since the base.',
  });
  const place = onBranch(TESTED, 'Work', files({ price: 'n * 10' }, OLD));
  expect(await place.harness('prove')).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('Unproven. No gate runs tests.'),
  });
});

test('bad usage exits 2, and says what to do', async () => {
  const refusal = (text) => ({ exitCode: 2, stdout: '', stderr: expect.stringContaining(text) });
  expect(await scratch().harness('prove')).toMatchObject(refusal('is not in a git repository'));
  const place = onBranch(TESTED);
  expect(await place.harness('prove', 'nowhere')).toMatchObject(refusal('There is no commit "nowhere" here'));
  expect(await place.harness('prove', '--', '--all')).toMatchObject(refusal('There is no commit "--all" here'));
  expect(await place.harness('prove', '--accept', ' ')).toMatchObject(refusal('Expected a reason'));

  place.git('clone', '-q', '--depth=1', `file://${place.root}`, '../shallow');
  for (const base of [[], ['HEAD^'], ['origin/main']])
    expect(await place.harness('prove', ...base, '--project', '../shallow')).toMatchObject(
      refusal('git fetch --unshallow'),
    );

  const broken = onBranch(TESTED, 'Work', { ...START, 'harness.yaml': 'gaets: []\n' });
  expect((await broken.harness('prove')).stderr).toMatch(/[\da-f]{12}:harness\.yaml:1: /);
});

test('Ctrl-C during a break ends the tests and removes the copy', async () => {
  const waits = 'if grep -q "n - 2" src/shop.mjs; then echo $$ > "$TMPDIR/pid"; exec sleep 600; fi; node --test';
  const place = onBranch(TESTED, 'Work', { ...START, ...gates(waits) });
  const proving = place.harness('prove');
  const ownTemporary = () => readdirSync(place.env.TMPDIR).find((name) => name.startsWith('harness-proof-'));
  const readPid = () => place.read(join(place.env.TMPDIR, ownTemporary(), 'pid'));
  await expect.poll(readPid).toMatch(/\d\n/);
  const pid = Number(readPid());
  proving.kill('SIGINT');
  expect(await proving).toMatchObject({ exitCode: 130, stdout: '' });
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(readdirSync(place.env.TMPDIR)).toEqual([]);
});

test('what an install builds is built from the work, and a gate that passes only on its second try is listed', async () => {
  const flaky = 'test -e "$TMPDIR/tried" || { touch "$TMPDIR/tried"; false; }';
  const place = onBranch({ 'README.md': 'new' }, 'Work', {
    'README.md': 'old',
    'package.json': { scripts: { prepare: 'mkdir dist && cat README.md > dist/made' } },
    'harness.yaml': { setup: 'npm ci', gates: [{ name: 'made', run: `grep -q new dist/made && { ${flaky}; }` }] },
  });
  place.write({ 'node_modules/.package-lock.json': {} });
  const { exitCode, gates, attention } = await place.prove();
  expect([exitCode, gates[0].passed, attention.map(({ kind }) => kind)]).toEqual([0, true, ['flaky']]);
});

test('a second prove copies only the packages that changed, in the checkout or in the copy', async () => {
  // A red gate gets a second try, so it prints what it saw on the first.
  const first =
    'cd node_modules; ls -i still/index.js; ls; cat */index.js; echo spoilt > written/index.js; mkdir stray';
  const look = `test -e ../seen || (${first}) > ../seen; cat ../seen; false`;
  const place = onBranch({ 'README.md': 'new' }, 'Work', gates(look));
  const packages = { still: 's', edited: 'e', written: 'w', removed: 'r' };
  for (const [name, text] of Object.entries(packages)) place.write({ [`node_modules/${name}/index.js`]: `${text}\n` });
  const seen = async (edits) => (await place.prove(edits)).gates[0].output;
  const [inode] = /\d+ still/.exec(await seen());
  rmSync(place.path('node_modules/removed'), { recursive: true });
  const second = await seen({ 'node_modules/edited/index.js': 'E\n' });
  expect(second).toContain(inode);
  expect(inode).not.toBe(`${statSync(place.path('node_modules/still/index.js')).ino} still`);
  expect(second).toContain('edited\nstill\nwritten\nE\ns\nw');
  expect(place.read('node_modules/written/index.js')).toBe('w\n');
});

test('--format github annotates a red gate and writes the summary, and what the gate prints is no command', async () => {
  const place = onBranch({ 'README.md': 'new' }, 'Work', gates('printf "::add-mask::x\\n##[error]y\\n"; false'));
  place.env.GITHUB_STEP_SUMMARY = join(place.base, 'summary.md');
  const { exitCode, stdout, stderr } = await place.harness('prove', '--format', 'github');
  expect([exitCode, `${stdout}\n${stderr}`.match(/^\s*::\S+|##\[/gm)]).toEqual([1, ['::error']]);
  expect(place.read(place.env.GITHUB_STEP_SUMMARY)).toContain('A gate is red');
});
