import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DISCOUNT, GOOD_TEST, HOLLOW_TEST, kindsIn, OLD_TEST, priceFile, shop, testFile } from '../support/shop.ts';

const ONE_ROUND = ['lucy a 1', 'peter a 1'];
const TWO_ROUNDS = ['lucy a 1', 'lucy a 2', 'peter a 2'];
const REQUIRED = { proof: { mode: 'require' } };
const testRuns = (place) => place.read('../home/runs').length;

test('a tested change is proven, and a clean run says so in one line', async () => {
  const place = shop([{ ...DISCOUNT, ...GOOD_TEST }]);
  const { stderr } = await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(ONE_ROUND);
  expect(await place.receipt('a')).toMatchObject({
    verdict: 'verified',
    proof: { grade: 'proven', fails_without_change: true, old_tests_broken: [], breaks: { tried: 5, noticed: 5 } },
    attention: [],
    pull_request: null,
  });
  expect(place.turns('peter')[0].prompt).toMatch(
    /is tested\. The test .* fails by an assertion without the change, .* noticed 5 of 5/,
  );
  expect(stderr).toMatch(/Completed, checks passed, [^:]*tested:.*\n\nNothing needs your attention\.\n/);
  expect(place.read('progress.md')).toMatch(/completed, checks passed, .*tested/);
  expect((await place.harness('status')).stdout).toMatch(/^Nothing needs your attention\.\n/);
  expect((await place.harness('report')).stdout).toMatch(/^#.*\n\nNothing needs[\s\S]*\*\*checks passed, .*tested\*\*/);
  expect(place.read('src/price.js')).toBe(DISCOUNT['src/price.js']);
});

test.each([
  ['no test', {}],
  ['a test with no assertion', HOLLOW_TEST],
  [
    'a test that passes on the old code',
    { 'test/one.test.js': testFile("test('one', () => assert.equal(price(1), 10));") },
  ],
])('a change with %s gets one more round, which is free, and then lands unproven', async (_what, tests) => {
  const place = shop([{ ...DISCOUNT, ...tests }], { config: { rounds: { code: 1 } } });
  const { stderr } = await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(TWO_ROUNDS);
  expect(place.turns('lucy')[1].prompt).toContain('The change is not shown to be tested');
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', proof: { grade: 'unproven' } });
  expect((await place.status()).attention).toMatchObject([
    { kind: 'unproven', feature: 'a' },
    { kind: 'unnoticed_break', feature: 'a', path: 'src/price.js', line: 2 },
  ]);
  expect(stderr).toContain('\nNeeds your attention:\n- a is not shown to be tested: ');
});

describe('an old test that the change would fail', () => {
  const cheaper = { 'src/price.js': priceFile('return count * 9;') };
  const replacing = (test) => ({ 'test/price.test.js': testFile(test) });
  const manifest = (test) => JSON.stringify({ scripts: { test } });
  const config = { gates: [{ name: 'test', run: 'npm test' }], proof: { mode: 'record' } };

  test.each([
    ['loses its assertion', replacing("test('ten cost 100', () => void price(10));")],
    ['is skipped', replacing(OLD_TEST.replace('test(', 'test.skip('))],
    ['is deleted', { 'test/price.test.js': null }],
    ['gets another expected value', replacing(OLD_TEST.replace(', 100)', ', 90)'))],
    ['is no longer run, since the script is `true`', { 'package.json': manifest('true') }],
    ['is left out of the run', { 'package.json': manifest('node --test test/other.test.js') }],
  ])('is named if it %s', async (_what, edits) => {
    const files = { 'package.json': manifest('node --test'), 'test/other.test.js': testFile() };
    const place = shop([{ ...cheaper, ...edits }], { config, files });
    await place.expectExit(0, 'code');
    const receipt = await place.receipt('a');
    expect(receipt.proof.old_tests_broken).toEqual(['ten cost 100']);
    expect(kindsIn(receipt)[0]).toBe('old_test_broken');
    expect(place.turns('peter')[0].prompt).toMatch(/judge each\n\n- \[1\] .*ten cost 100/);
  });
});

test('a change to documents alone costs no extra turn, and no extra run of the tests', async () => {
  const place = shop([{ 'README.md': 'Prices\n', 'style.css': 'b {}\n' }], { config: REQUIRED });
  await place.expectExit(0, 'code');
  // One run is the trial.
  expect([place.calls(), testRuns(place)]).toEqual([ONE_ROUND, 2]);
  expect(await place.receipt('a')).toMatchObject({ proof: { grade: 'exempt' }, attention: [] });
});

test('with mode require, a proof that cannot be measured is one checkpoint for the run, and costs no round', async () => {
  const lucy = ({ feature }, { write }) => write(`src/${feature}.js`, 'exports.rate = 9;\n');
  const config = { ...REQUIRED, gates: [{ name: 'lint', run: 'true' }] };
  const place = shop([], { features: ['a', 'b'], config, script: { lucy } });
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect((await place.status()).checkpoints).toMatchObject([
    { kind: 'problem', detail: expect.stringContaining('No gate runs tests') },
  ]);
  expect(place.calls()).toEqual(['lucy a 1']);
  await place.expectExit(0, 'skip');
  expect((await place.expectExit(0, 'resume')).stderr).toContain('- Not shown to be tested: No gate runs tests');
  expect(place.calls()).toEqual([...ONE_ROUND, 'lucy b 1', 'peter b 1']);
});

test.each([
  ['no gate runs tests', { gates: [{ name: 'lint', run: 'true' }] }, [], []],
  ['the results cannot be read', { gates: [{ name: 'test', run: 'true' }] }, [], ['not_run']],
  ['the time runs out', { proof: { seconds: 0.001 } }, [], ['not_measured']],
  ['the run has no lane', {}, ['--vcs', 'off'], []],
])('there is no retry when %s', async (_what, config, flags, gaps) => {
  const edits = {
    'src/tax.js': 'exports.tax = (sum) => sum * 2;\n',
    'test/tax.test.js': testFile("test('tax', () => require('../src/tax.js').tax(1));"),
  };
  const place = shop([edits], { config });
  await place.expectExit(0, 'code', ...flags);
  expect([place.calls(), kindsIn(await place.status())]).toEqual([ONE_ROUND, ['unproven', ...gaps]]);
});

test('a project without git is proven in its snapshot, and so is one in a subfolder', async () => {
  const place = shop([{ ...DISCOUNT, ...GOOD_TEST }], { git: false });
  await place.expectExit(0, 'code');
  const inner = shop([{ ...DISCOUNT, ...GOOD_TEST }], { git: false });
  inner.git('init', '-q', '..');
  inner.git('add', '.');
  inner.git('commit', '-qm', 'Start');
  await inner.expectExit(0, 'code');
  for (const one of [place, inner]) expect((await one.receipt('a')).proof.grade).toBe('proven');
});

describe('a break reaches no commit and no later gate', () => {
  /** Its tests wait at the first break, when the build too holds code that was not meant. */
  function pausedInBreak() {
    // The proof can write only in its lane, so an ordinary run says where that is.
    const build =
      'cat src/price.js > built.txt; [ -e ~/lane ] || ! grep -q count.*9 built.txt || printf %s "$PWD" > ~/lane';
    const pause = `const fs = require('node:fs');
      const isMeant = fs.readFileSync('built.txt', 'utf8') === fs.readFileSync(process.env.HOME + '/meant', 'utf8');
      if (process.env.HARNESS_BREAK && !isMeant && !fs.existsSync(process.env.HOME + '/seen')) {
        fs.writeFileSync('paused', '');
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
      }`;
    const gates = [
      { name: 'build', run: build },
      { name: 'test', run: 'node --require ./pause.cjs --test' },
      { name: 'ship', run: 'cat built.txt > ~/shipped', when: 'land' },
    ];
    const files = {
      '.gitignore': 'built.txt\npaused\n',
      'pause.cjs': pause,
      '../home/meant': DISCOUNT['src/price.js'],
    };
    return shop([{ ...DISCOUNT, ...GOOD_TEST }], { config: { gates }, files });
  }

  async function reachBreak(place) {
    await expect.poll(() => existsSync(`${place.read('../home/lane')}/paused`)).toBe(true);
    place.write({ '../home/seen': '' });
  }

  test.each(['SIGKILL', 'SIGINT'])('when the runner gets %s in the middle of one', async (signal) => {
    const place = pausedInBreak();
    const runner = place.start('code');
    await reachBreak(place);
    runner.kill(signal);
    await runner;
    await place.expectExit(0, 'resume');
    expect([place.calls(), (await place.receipt('a')).proof.grade]).toEqual([ONE_ROUND, 'proven']);
    expect(place.read('../home/shipped')).toBe(DISCOUNT['src/price.js']);
    const versions = place
      .git('log', '--all', '--reflog', '--format=%H')
      .split('\n')
      .map((commit) => `${place.git('show', `${commit}:src/price.js`)}\n`);
    expect(new Set(versions)).toEqual(new Set([DISCOUNT['src/price.js'], priceFile('return count * 10;')]));
  });

  test('when the feature is withdrawn in the middle of one', async () => {
    const place = pausedInBreak();
    const runner = place.start('code');
    await reachBreak(place);
    place.write({
      'features.json': place
        .read('features.json')
        .replaceAll('"in_progress"', '"blocked"')
        .replace('"blocked"', '"in_progress"'),
    });
    expect((await runner).exitCode).toBe(3);
    expect(`${place.git('show', 'harness/a:src/price.js')}\n`).toBe(DISCOUNT['src/price.js']);
    expect([place.calls(), existsSync(place.path('../home/shipped'))]).toEqual([['lucy a 1'], false]);
  });
});

test("a red gate's digest and the path of its whole log reach Lucy, the terminal and the logs", async () => {
  const passing = (from) => `for (let n = ${from}; n < ${from} + 200; n++) test(\`passing \${n}\`, () => {});`;
  const red = testFile(passing(0), "test('the needle', () => assert.equal(price(2), 21));", passing(200));
  const place = shop([{ 'test/many.test.js': red }, { 'test/many.test.js': null }]);
  const { stderr } = await place.expectExit(0, 'code');
  const { prompt } = place.turns('lucy')[1];
  for (const text of [prompt, stderr, (await place.harness('logs')).stdout])
    expect(text).toMatch(/the needle[\s\S]{1,400}The whole log is in \S+\.log/);
  expect(prompt).not.toContain('passing 1');
  expect(place.read(/The whole log is in (\S+)/.exec(prompt)[1])).toMatch(
    /passing 0\n[\s\S]*the needle[\s\S]*passing 399/,
  );
});

test('tests that land later close the gaps of earlier features, and undoing them opens those again', async () => {
  const lucy = ({ feature }, { read, write }) => {
    const check = (name) =>
      `require('node:test')('${name}', () => require('node:assert').equal(require('../src/rates.js').${name}(5), ${name === 'tax' ? 7 : 15}));\n`;
    if (feature === 'a') write('src/rates.js', 'exports.tax = (n) => {\n  return n + 2;\n};\n');
    if (feature === 'b') write('test/tax.test.js', check('tax'));
    if (feature === 'c') write('src/rates.js', `// Rates.\n${read('src/rates.js')}exports.fee = (n) => n * 3;\n`);
    if (feature === 'c') write('test/rates.test.js', check('tax') + check('fee'));
    return { outcome: 'done', summary: 'Built' };
  };
  const place = shop([], { features: ['a', 'b', 'c'], config: { proof: { mode: 'record' } }, script: { lucy } });
  const kinds = async () => kindsIn(await place.receipt('a'));
  await place.expectExit(0, 'code', '--feature', 'a');
  expect(await kinds()).toEqual(['unproven', 'not_run']);
  await place.expectExit(0, 'code', '--feature', 'b');
  expect(await place.receipt('a')).toMatchObject({ proof: { grade: 'proven' }, attention: [] });
  await place.expectExit(0, 'undo', 'b', '-y');
  expect(await kinds()).toEqual(['unproven', 'not_run']);
  // This one also moves the lines that it covers.
  await place.expectExit(0, 'code', '--feature', 'c');
  expect(await kinds()).toEqual([]);
});
