import { rmSync } from 'node:fs';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { mount } from '../../tui/support.tsx';
import { simulate } from '../scripted/simulate.ts';

const peter = () => ({ criteria: [{ index: 1, met: null }] });
const check = (more = {}) => ({
  feature: 'a',
  index: 1,
  title: 'It is built',
  run: 'cat a.txt',
  expect: 'round 1',
  ...more,
});
const notTried = async (place) =>
  (await place.status()).attention.filter(({ kind }) => kind === 'not_tried').map(({ text }) => text);

test('a criterion that is left to Amy is met by a check that held, and what she could not try leads the report', async () => {
  const amy = () => ({ checks: [check({ run: 'cat a.txt; exit 2' })], not_tried: ['Paying needs <b>a card</b>.'] });
  const place = simulate({ script: { peter, amy } });
  await place.expectExit(0, 'code');
  expect((await place.receipt('a')).verdict).toBe('unverified');
  await place.expectExit(0, 'test');

  expect(await place.receipt('a')).toMatchObject({
    verdict: 'verified',
    checks: [{ index: 1, held: true, exit_code: 2, output: 'round 1' }],
  });
  expect(await notTried(place)).toEqual(['Paying needs <b>a card</b>.']);
  const { stdout } = await place.harness('report');
  expect(stdout).toMatch(
    /^# .*\n\n## What was not tried.*\n\n.*needs \\<b>.*\n\n## What was tried\n\n- ✓ a.*\(exit 2\)/,
  );
  expect(stdout).not.toContain('Nothing needs');
});

test("the report gives a check's command as it ran, and no title can make HTML of it", async () => {
  const run = `cat <a.txt # ") <img src=x> ![](x.png)`;
  const titles = ['Plain', 'A stray `', 'A link [a](b "', 'A slash \\', '<a b="'];
  const amy = () => ({ checks: titles.map((title, index) => check({ title, run: `${run} ${index}` })) });
  const place = simulate({ script: { amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  const html = await marked((await place.harness('report')).stdout);
  expect(html.match(/<code>cat &lt;a\.txt # &quot;\) &lt;img src=x&gt; !\[\]\(x\.png\) \d<\/code>/g)).toHaveLength(
    titles.length,
  );
  expect(html).not.toMatch(/<img|<a /);
});

test.each([
  ['gives other text', { expect: 'round 7' }, 'missing'],
  ['needs a file that Amy left', { run: 'cat mine.txt "$(cat ~/hers)/mine.txt"' }, 'missing'],
  ['expects nothing', { expect: ' \n' }, 'no_expect'],
  ['names no program', { run: 'no-such-program', expect: 'no-such-program' }, 'unfinished'],
  ['is both a page and a command', { page: '/' }, 'malformed'],
  ['is a page of another host', { run: null, page: '//shop.invalid/' }, 'malformed'],
])('a check that %s goes back to Amy once, then to the user, and never to Lucy', async (_what, more, outcome) => {
  const amy = ({ cwd, env }, { write }) => {
    write('mine.txt', 'round 1');
    write(`${env.HOME}/hers`, cwd);
    return { checks: [check(more)] };
  };
  const place = simulate({ script: { peter, amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'amy 1', 'amy 2']);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'unverified', checks: [{ held: false, outcome }] });
  expect(await notTried(place)).toEqual([expect.stringContaining('It is built')]);
});

test('Amy sees what a check gave and may correct it, but cannot lose one by leaving it out', async () => {
  const wrong = check({ index: null, title: 'It counts', expect: 'three' });
  const amy = ({ round }) => ({ checks: round === 1 ? [check({ expect: 'one' }), wrong] : [check()] });
  const place = simulate({ script: { peter, amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.turns('amy')[1].prompt).toMatch(/did not give "one"\.\s+```\nround 1/);
  const receipt = await place.receipt('a');
  expect(receipt).toMatchObject({
    verdict: 'verified',
    checks: [
      { title: 'It counts', held: false },
      { held: true, first_expected: 'one' },
    ],
  });
  expect((await place.harness('report')).stdout).toContain("**1 of Amy's checks did not hold");
  rmSync(place.path('.agent-harness/state.json'));
  expect(await place.receipt('a')).toEqual(receipt);
});

test('a failure that Amy reports is fixed, and her checks run again on the fix', async () => {
  const failure = { kind: 'code', title: 'No total', feature: 'a', index: 1 };
  const amy = ({ round }) => [{ checks: [check({ run: 'cat total' })] }, { failures: [failure] }, {}][round - 1];
  const lucy = ({ feature }, { write }) => void (feature === 'a' || write('total', 'round 1'));
  const place = simulate({ script: { amy, lucy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.turns('amy')).toHaveLength(3);
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified', checks: [{ held: true }], attention: [] });
});

test.each([
  ['will not start', 'echo No database; exit 1', [/did not start.*No database/s, /the app did not start/]],
  ['has no start', undefined, [/needs a `start`/]],
])('an app that %s costs no turn, and the commands still run', async (_what, start, said) => {
  const amy = () => ({ checks: [check({ index: null }), check({ run: null, page: '/' })] });
  const place = simulate({ script: { amy }, config: { start } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.turns('amy')).toHaveLength(1);
  expect((await place.receipt('a')).checks).toMatchObject([{ held: true }, { held: false }]);
  expect(await notTried(place)).toEqual(expect.arrayContaining(said.map((text) => expect.stringMatching(text))));
});

test('checks that a kill cuts off run again, and Amy is not paid twice', async () => {
  const place = simulate({ script: { amy: () => ({ checks: [check({ run: waiting })] }) } });
  const waiting = `test -e ${place.base}/checking || { touch ${place.base}/checking; sleep 30; }; cat a.txt`;
  place.start('run', '--no-checkpoint');
  await place.reached('checking');
  await place.kill();
  await place.expectExit(0, 'resume');
  expect(place.turns('amy')).toHaveLength(1);
  expect((await place.receipt('a')).checks).toMatchObject([{ held: true }]);
});

test('after --pr-each, `test` tries each pull request on its own code, and leads its body with what it found', async () => {
  const amy = (_, { exists }) => {
    const feature = exists('a.txt') ? 'a' : 'b';
    const failures = feature === 'b' ? [{ kind: 'code', title: 'It hangs' }] : [];
    return {
      checks: [check({ feature, run: 'ls', expect: `${feature}.txt` })],
      not_tried: [`Ask @${feature}`],
      failures,
    };
  };
  const place = simulate({ features: ['a', 'b'], script: { amy } });
  await place.expectExit(0, 'code', '--pr-each', '--no-checkpoint');
  await place.expectExit(1, 'test');
  await place.expectExit(1, 'test');

  const [one, two] = place.forge.pulls.map(({ body }) => body);
  expect(one).toMatch(
    /^<!--.*\n\n## What was not tried.*\n\n.*Ask @\u200ba\n\n## What was tried[^#]*✓ a[^#]*## What was asked/,
  );
  expect(two).toMatch(/It hangs.*✓ b/s);
  expect(await notTried(place)).toEqual(['Ask @a', 'Ask @b']);
  expect([place.turns('lucy').length, place.landed()]).toEqual([2, []]);
});

test("Robin's start is saved with the plan, and is a term at once", async () => {
  const robin = (_, { sprint }) => ({ plan: 'The plan.', start: 'serve $PORT', sprint: sprint('Alpha') });
  const place = simulate({ script: { robin } });
  await place.expectExit(0, 'run', 'A shop', '--no-checkpoint');
  expect(place.read('harness.yaml')).toContain('start: serve $PORT');
  expect(place.turns('amy')[0].prompt).toContain('`serve $PORT` starts it');
});

test('`logs` files the checks under the test phase', async () => {
  const place = simulate({ script: { amy: () => ({ checks: [check()] }) } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect((await place.harness('logs', 'test')).stdout).toContain("Amy's checks: 1 of 1 held");
  expect((await place.harness('logs', 'code')).stdout).not.toContain('It is built');
});

test('the TUI offers the test phase after --pr-each, while a pull request is open', async () => {
  const place = simulate({});
  await place.expectExit(0, 'code', '--pr-each', '--no-checkpoint');
  const { shows, hit, press, asked } = await mount(place);
  await shows('T run the test phase');
  await hit('T', 'Amy tries each open pull request');
  await press('y');
  await expect.poll(() => asked).toMatchObject([{ sequel: 'test' }]);
});
