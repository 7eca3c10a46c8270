// What a team's repository has that a new one lacks: release branches, queues, forks, proxies and a busy CI.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { proxiedFetch } from '../../../source/http.ts';
import { TOKEN_VARIABLE } from '../../support/forge-people.ts';
import { nextSecond } from '../contract.ts';
import { FORGES, hosted } from './support.ts';

test.for(Object.keys(FORGES))(
  'on %s, a pull request goes to forge.base, and then follows its own base',
  async (kind) => {
    const { place, forge } = await hosted(kind, { settings: { base: 'release-1' } });
    const { colleague, maintainer } = forge;
    expect((await place.expectExit(2, 'code', '--pr-each')).stderr).toContain('forge.base names release-1');
    await colleague.push('release-2', { 'two.txt': 'two\n' });
    const start = await colleague.push('release-1', { 'one.txt': 'one\n' });
    await colleague.push('main', { 'a.txt': 'main has its own\n', 'main.txt': 'unreleased\n' });
    const pull = await place.propose('--pr-each');
    expect([pull.base, place.git('rev-parse', `${await place.tip(pull)}^`)]).toEqual(['release-1', start]);

    await maintainer.retarget(pull.number, 'release-2');
    await colleague.push('release-1', { 'a.txt': 'release 1 has its own\n' });
    await place.follow();
    expect(place.turns()).toHaveLength(2);

    const theirs = await colleague.push('release-2', { 'a.txt': 'release 2 has its own\n' });
    place.setScript({
      lucy: (_turn, { write }) => write('a.txt', 'both\n') ?? { outcome: 'done', summary: 'Kept both' },
    });
    await place.follow();
    const tip = await place.tip(pull);
    expect(place.git('rev-parse', `${tip}^2`)).toBe(theirs);
    expect(place.git('log', '-1', '--format=%s', tip)).toBe('Merge release-2 into harness/a');
  },
);

test('no round is paid for what needs none, and a real failure is not excused by the base', async () => {
  const { place, forge } = await hosted('github');
  const { app, colleague, maintainer } = forge;
  const pull = await place.propose('--pr-each');
  const [head, main] = [await place.tip(pull), place.git('rev-parse', 'origin/main')];
  await maintainer.requireChecks('main', ['test']);
  for (const conclusion of ['failure', 'success']) await app.checkRun(head, { name: 'lint', conclusion });
  await colleague.review(pull.number, { body: 'LGTM!', verdict: 'approved' });
  const quiet = await place.follow();
  expect(quiet).toMatch(/needs the check test, which has not started.*it asks for nothing/s);
  expect([quiet.includes('is green'), place.turns().length, await place.replies(pull)]).toEqual([false, 2, []]);

  await app.checkRun(main, { name: 'test', conclusion: 'cancelled', event: 'push' });
  await app.checkRun(main, { name: 'test', conclusion: 'failure', event: 'push', workflow: 'Nightly' });
  const log = `the till is short\n##[error]Process completed with exit code 1.\n${'Post job cleanup.\n'.repeat(900)}`;
  await app.checkRun(head, { name: 'test', conclusion: 'failure', log });
  const range = { path: 'a.txt', startLine: 1, line: 3 };
  const [{ id: thread }] = await colleague.review(pull.number, { lines: [{ ...range, body: 'Nice' }] });
  await colleague.review(pull.number, { lines: [{ ...range, thread, body: '```suggestion\nshorter\n```' }] });
  await place.follow();
  expect(place.turns('lucy')[1].prompt).toMatch(
    /the till is short.*colleague wrote.*Nice.*shorter.*replace all of a\.txt:1-3/s,
  );
});

test('a pull request that is queued, or that cannot be read, waits at no cost and holds up no other', async () => {
  const { place, forge } = await hosted('github', { features: ['a', 'b'] });
  const { colleague, maintainer, api } = forge;
  await place.propose('--pr-each');
  const [a, b] = await forge.pullRequests();
  for (const { number } of [a, b]) await colleague.comment(number, 'More');
  api.garbles = /pulls\/1\/reviews$/;
  await maintainer.setQueued(b.number, true);
  expect(await place.follow(3)).toMatch(/#2 is in the merge queue.*#1 could not be read/s);
  expect(place.turns()).toHaveLength(4);

  // It is queued again while the round is under way.
  api.garbles = null;
  await maintainer.close(a.number);
  await maintainer.setQueued(b.number, false);
  place.setScript({ peter: (_turn, { mark, until }) => mark('reviewing') ?? until('queued') });
  const following = place.start('follow', '--once');
  await place.reached('reviewing');
  await maintainer.setQueued(b.number, true);
  place.release('queued');
  expect((await following).stderr).toContain('#2 is in the merge queue');
  await maintainer.setQueued(b.number, false);
  await place.follow();
  expect([place.turns().length, place.git('rev-parse', `${await place.tip(b)}^`)]).toEqual([6, b.headCommit]);
});

test('a pull request that is queued during its round holds up no other round', async () => {
  const { place, forge } = await hosted('github', { features: ['a', 'b'] });
  await place.propose('--pr-each');
  const [a, b] = await forge.pullRequests();
  for (const { number } of [a, b]) await forge.colleague.comment(number, 'More');
  place.setScript({ peter: (_turn, { mark, until }) => mark('reviewing') ?? until('queued') });
  const following = place.start('follow', '--once');
  await place.reached('reviewing');
  await forge.maintainer.setQueued(a.number, true);
  place.release('queued');
  expect((await following).stderr).toContain('#1 is in the merge queue');
  expect([(await place.replies(a)).length, (await place.replies(b)).length]).toEqual([0, 1]);

  await forge.maintainer.setQueued(a.number, false);
  await place.follow();
  expect([(await place.replies(a)).length, place.turns().length]).toEqual([1, 8]);
});

test("an old git, a token that is blind to CI and a fork's parent are each refused before any turn", async () => {
  const { place, forge } = await hosted('github', { features: null });
  await forge.stranger.openIssue({ title: 'Theirs' });
  const refusal = async (code) => (await place.expectExit(code, 'code', '--issue', '1', '--no-checkpoint')).stderr;
  place.env[TOKEN_VARIABLE] = forge.maintainer.newToken({ lacks: ['checks'] });
  expect(await refusal(1)).toContain('read "Checks"');

  await forge.contributor.fork(place);
  place.configure({ repository: undefined });
  expect(await refusal(2)).toContain('Set forge.repository to contributor/shop to stay there');

  const old = join(place.base, 'old-git');
  place.write({ [join(old, 'README')]: '' });
  const script = `#!/bin/sh\ncase "$*" in *--version) echo git version 2.27.0; exit;; esac\nexec ${which.sync('git')} "$@"\n`;
  writeFileSync(join(old, 'git'), script, { mode: 0o755 });
  place.env.PATH = `${old}:${place.env.PATH}`;
  expect(await refusal(2)).toContain('need git 2.29 or later, and this is git 2.27');
  expect([place.turns(), await forge.pullRequests()]).toEqual([[], []]);
});

test('a token with no workflow scope is warned of first, and the refused push names the fix', async () => {
  const { place, forge } = await hosted('github', {
    features: [{ id: 'a', title: 'Run the tests in CI' }],
    script: { lucy: (_turn, { write }) => write('.github/workflows/ci.yml', 'on: push\n') },
  });
  place.env[TOKEN_VARIABLE] = forge.maintainer.newToken({ scopes: ['repo'] });
  forge.refuseWorkflows();
  const { stderr } = await place.expectExit(3, 'code', '--pr-each', '--no-checkpoint');
  expect(stderr).toMatch(/may not push a change to \.github\/workflows, which a may need.*Lucy starts/s);
  expect((await place.status()).checkpoint.detail).toContain('gh auth refresh --scopes workflow');
});

test("a writer's comment corrects an issue, and a stranger's later edit is not built on a retry", async () => {
  const script = { lucy: () => ({ outcome: 'blocked', summary: 'There is no tea' }) };
  const { place, forge } = await hosted('github', { features: null, script });
  await forge.stranger.openIssue({ title: 'Tea', body: 'Add black tea. ![FOREIGN](a.png)\n\n[//]: # (FOREIGN)' });
  await forge.colleague.comment(1, 'Make that green tea.');
  await nextSecond();
  await place.harness('code', '--issue', '1', '--no-checkpoint', '--on-code-exhausted', 'advance');
  expect(place.prompts()[0]).toMatch(/black tea.*Make that green tea/s);

  await forge.stranger.editIssue(1, { body: 'FOREIGN edit' });
  await place.expectExit(0, 'retry', 'issue-1');
  expect((await place.harness('resume')).stderr).toContain('Issue 1 is left out');
  expect(place.prompts().join()).not.toContain('FOREIGN');
});

test('requests go through the proxy that the environment names, but for the hosts in NO_PROXY', async () => {
  const { place, forge } = await hosted('github');
  const { host, port } = new URL(forge.settings.url);
  const tunnels = [];
  // It leads only to the mock, whatever it is asked for.
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    if (url !== host) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const onward = connect(Number(port), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const end of [socket, onward]) end.on('error', () => {});
    socket.pipe(onward).pipe(socket);
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}`;
  const reached = async (variables) => {
    Object.assign(place.env, variables);
    tunnels.length = 0;
    const { stderr } = await place.expectExit(2, 'code', '--issue', '99');
    expect(stderr).toBe('harness: The forge has no issue 99, or hides it from this token.');
    return [...new Set(tunnels)];
  };
  expect(await reached({ HTTP_PROXY: address })).toEqual([host]);
  expect(await reached({ NO_PROXY: 'example.com, 127.0.0.1' })).toEqual([]);

  await expect(proxiedFetch({ HTTPS_PROXY: address })(`https://127.0.0.1:${proxy.address().port}/`)).rejects.toThrow();
  expect(tunnels).toEqual([new URL(address).host]);
  expect(() => proxiedFetch({ HTTPS_PROXY: 'me:secret@' })).toThrow(/^HTTPS_PROXY(?!.*secret)/);
});
