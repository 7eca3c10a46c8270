// What only GitHub has: check runs, apps, ETags and rate limits.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { verdictOnChecks } from '../../source/forge/forge.ts';
import { TOKEN_VARIABLE } from '../support/forge-people.ts';
import { HOURLY_QUOTA } from '../support/github-mock/api.ts';
import { checkReply, checkRequest } from '../support/github-mock/description.ts';
import { githubRepository } from '../support/github-mock/github.ts';
import { repository } from '../support/scratch.ts';
import { failureOf, forgeAt, proposal } from './contract.ts';

/** Each `open` is what a new process would have: nothing but the cache on disk. */
async function setUp() {
  const place = repository();
  const repo = await githubRepository(place);
  async function openPullRequest(branch) {
    const commit = place.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', branch);
    place.git('push', '-q', 'origin', `${commit}:refs/heads/${branch}`);
    return { commit, number: await repo.maintainer.openPullRequest(branch) };
  }
  const open = (more = {}) => forgeAt(place, { ...repo.settings, ...more });
  return { place, repo, api: repo.api, open, openPullRequest, ...(await openPullRequest('shout')) };
}

function fakeClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
}

const bodiesOf = (comments) => comments.map(({ body }) => body);

test('the mock refuses what departs from the description', () => {
  const create = 'POST /repos/{owner}/{repo}/pulls';
  expect(() => checkRequest(create, {}, { head: 'a' })).toThrow(/required property 'base'/);
  expect(() => checkRequest(create, {}, { head: 'a', base: 'b', wip: true })).toThrow(/no field "wip"/);
  expect(() => checkRequest('GET /repos/{owner}/{repo}/pulls', { limit: '5' })).toThrow(/no parameter "limit"/);
  expect(() => checkReply(create, 201, { state: 'merged' })).toThrow(/state must be/);
  expect(() => checkReply(create, 200, {})).toThrow(/never answers 200/);
});

test('following ten idle pull requests for an hour takes under 2% of the quota', async () => {
  const { place, repo, api, open, openPullRequest, ...first } = await setUp();
  const pulls = [first];
  while (pulls.length < 10) pulls.push(await openPullRequest(`more-${pulls.length}`));
  for (const { number, commit } of pulls) {
    await repo.app.checkRun(commit, { name: 'test', conclusion: 'success' });
    await repo.colleague.review(number, { verdict: 'approved', lines: [{ path: 'a', line: 1, body: 'Nice' }] });
    await repo.stranger.comment(number, 'When?');
  }
  const wait = fakeClock();
  const usedAfterPass = [];
  for (let minute = 0; minute <= 60; minute += 10) {
    const forge = await open();
    await forge.access();
    const poll = async ({ number }) => {
      expect(verdictOnChecks(await forge.checks((await forge.pullRequest(number)).headCommit))).toBe('green');
      expect(await forge.comments(number)).toHaveLength(2);
    };
    await poll(first);
    await Promise.all(pulls.slice(1).map(poll));
    usedAfterPass.push(api.quotaUsed);
    wait(600);
  }

  expect(api.quotaUsed).toBe(75);
  expect(api.quotaUsed).toBeLessThan(HOURLY_QUOTA * 0.02);
  // Once GitHub has worked out what merges, a pass is free, so polling more often would cost no more.
  expect(new Set(usedAfterPass.slice(1)).size).toBe(1);
  await repo.colleague.comment(first.number, 'One more thing');
  expect(bodiesOf(await (await open()).comments(first.number))).toContain('One more thing');
  const cache = join(place.base, 'cache');
  for (const name of readdirSync(cache))
    expect(readFileSync(join(cache, name), 'utf8')).not.toContain(repo.maintainer.token);
});

test('reads every page, also one that is added behind a page whose ETag holds', async () => {
  const { repo, api, open, number, commit } = await setUp();
  const forge = await open();
  for (let count = 0; count < 100; count++) await repo.colleague.comment(number, `Note ${count}`);
  expect(await forge.comments(number)).toHaveLength(100);
  await repo.colleague.comment(number, 'Last');
  expect(bodiesOf(await forge.comments(number)).at(-1)).toBe('Last');

  api.pageSize = 2;
  for (const name of ['a', 'b', 'c']) {
    await repo.app.checkRun(commit, { name, conclusion: 'success' });
    await repo.app.status(commit, { name: `old ${name}`, state: 'success' });
    await repo.colleague.label(await repo.stranger.openIssue({ title: name }), 'ready');
  }
  expect(await forge.checks(commit)).toHaveLength(6);
  expect(await forge.labelledIssues('ready')).toHaveLength(3);
});

test("gives a failing job's log, and sends the token to no other origin", async () => {
  const { repo, api, open, number, commit } = await setUp();
  const forge = await open();
  const log =
    '\ufeff2026-01-02T03:04:05.6789012Z npm test\r\n2026-01-02T03:04:06.0000000Z \u001b[31mFAIL\u001b[0m tea\n';
  await repo.app.checkRun(commit, { name: 'lint', conclusion: 'cancelled' });
  await repo.app.checkRun(commit, { name: 'lint' });
  await repo.app.checkRun(commit, { name: 'test', conclusion: 'failure', log });
  await repo.app.checkRun(commit, { name: 'test', conclusion: 'success', workflow: 'Docs' });
  await repo.app.checkRun(commit, { name: 'scan', conclusion: 'timed_out', app: 'scanner', summary: 'Too slow' });

  const checks = await forge.checks(commit);
  expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'lint pending',
    'test failed',
    'test passed',
    'scan failed',
  ]);
  expect(await Promise.all(checks.map(forge.log))).toEqual([null, 'npm test\nFAIL tea\n', null, null]);
  expect(checks[3].summary).toBe('Too slow');
  expect(repo.storage.requests).toEqual([expect.not.objectContaining({ authorization: expect.anything() })]);

  Object.assign(api, { pageSize: 1, linkOrigin: repo.storage.url });
  for (const body of ['One', 'Two']) await repo.colleague.comment(number, body);
  expect((await failureOf(forge.comments(number))).message).toContain('another host');
  expect(repo.storage.requests).toHaveLength(1);
});

test.each([
  ['primary', 'spendQuota', (forge) => forge.pullRequest(1)],
  ['secondary', 'slowDown', (forge) => forge.pullRequest(1)],
  ['GraphQL', 'spendQuota', (forge) => forge.labelledIssues('ready')],
])('says when the %s rate limit ends, and no process asks before then', async (_kind, limit, ask) => {
  const { api, open } = await setUp();
  const wait = fakeClock();
  const forge = await open();
  await forge.pullRequest(1);
  api[limit](600);

  const failure = await failureOf(ask(forge));
  expect(failure.kind).toBe('rate_limited');
  expect((Date.parse(failure.until) - Date.now()) / 1000).toSatisfy((seconds) => seconds >= 600 && seconds <= 601);
  const asked = api.requests.length;
  wait(599);
  expect(await failureOf(ask(await open()))).toEqual(failure);
  expect(api.requests).toHaveLength(asked);
  wait(2);
  await ask(await open());
});

test('tells an outage from an expired token, and goes on after one', async () => {
  const { repo, api, open, number } = await setUp();
  const forge = await open();
  api.outage = 502;
  expect(await failureOf(forge.pullRequest(number))).toMatchObject({ kind: 'down' });
  api.outage = null;
  await repo.colleague.comment(number, 'Why?');
  const [comment] = await forge.comments(number);

  api.dropsReply = ({ method }) => method === 'POST';
  expect(await failureOf(forge.reply(number, comment, 'Because.'))).toMatchObject({ kind: 'down' });
  await (await open()).reply(number, comment, 'Because.');
  expect(await repo.comments(number)).toHaveLength(2);

  api.tokens.delete(repo.maintainer.token);
  expect(await failureOf(forge.pullRequest(number))).toMatchObject({ kind: 'token_refused' });
});

test("works with a CI job's token, and replies at the top of a thread", async () => {
  const { place, repo, open, number } = await setUp();
  place.env[TOKEN_VARIABLE] = repo.app.token;
  const forge = await open();
  expect(await forge.access()).toMatchObject({ login: null });
  const line = { path: 'a', line: 1 };
  const [{ id: thread }] = await repo.stranger.review(number, { lines: [{ ...line, body: 'Odd' }] });
  await repo.colleague.review(number, { lines: [{ ...line, body: 'Fix it', thread }] });

  await forge.reply(number, (await forge.comments(number))[1], 'Fixed');
  expect(await forge.comments(number)).toMatchObject([
    { body: 'Odd', trusted: false, answered: false },
    { body: 'Fix it', trusted: true, answered: true },
  ]);
  expect((await repo.comments(number)).at(-1)).toMatchObject({ author: 'github-actions[bot]', path: 'a' });
});

test("does not read the user's unsubmitted review, and replies beside it", async () => {
  const { repo, open, number } = await setUp();
  const forge = await open();
  await repo.colleague.review(number, { lines: [{ path: 'a', line: 1, body: 'Fix it' }] });
  await repo.maintainer.review(number, { body: 'Hm', verdict: 'draft', lines: [{ path: 'a', line: 1, body: 'Hm' }] });

  await forge.reply(number, (await forge.comments(number))[0], 'Fixed');
  expect(await forge.comments(number)).toMatchObject([{ body: 'Fix it', answered: true }]);
});

test('distrusts an issue that a stranger or a listed bot labelled, as a template or a triage bot does', async () => {
  const { repo, open } = await setUp();
  for (const labeller of [repo.stranger, repo.app])
    await labeller.label(await repo.stranger.openIssue({ title: 'Tea' }), 'ready');

  const issues = await (await open({ bots: ['github-actions[bot]'] })).labelledIssues('ready');
  expect(issues.map(({ distrust }) => distrust)).toEqual(['labelled_by_stranger', 'labelled_by_stranger']);
});

test("keeps a job's latest run for each event, and tells workflows apart", async () => {
  const { repo, open, commit } = await setUp();
  const runs = [
    { name: 'flaky', conclusion: 'failure' },
    { name: 'flaky', conclusion: 'success' },
    { name: 'merged', conclusion: 'failure' },
    { name: 'merged', conclusion: 'success', event: 'push' },
    { name: 'merged', conclusion: 'cancelled', workflow: 'Docs' },
  ];
  for (const run of runs) await repo.app.checkRun(commit, run);
  await repo.maintainer.requireChecks('main', ['flaky', 'e2e'], 'ruleset');

  const forge = await open();
  const checks = await forge.checks(commit);
  expect(checks.map(({ state }) => state)).toEqual(['passed', 'failed', 'passed', 'cancelled']);
  expect(checks.map(({ job }) => job === checks[1].job)).toEqual([false, true, true, false]);
  expect(await forge.missingChecks('main', checks)).toEqual(['e2e']);
});

test.for(['Copilot', 'copilot-pull-request-reviewer[bot]'])('listing %s covers both of its logins', async (bot) => {
  const { repo, open, number } = await setUp();
  await repo.copilot.review(number, { body: 'Overview', lines: [{ path: 'a', startLine: 2, line: 4, body: 'Typo' }] });
  expect(await (await open({ bots: [bot] })).comments(number)).toMatchObject([
    { trusted: true, isBot: true },
    { trusted: true, isBot: true, place: { startLine: 2, line: 4 } },
  ]);
});

test('says what a token lacks, and opens nothing to find out', async () => {
  const { place, repo, open } = await setUp();
  const check = async (token) => {
    place.env[TOKEN_VARIABLE] = token;
    return (await open()).checkToken();
  };
  const { newToken } = repo.maintainer;
  await expect(check(newToken({ lacks: ['checks'] }))).rejects.toThrow(/read "Checks".*classic/);
  await expect(check(newToken({ lacks: ['statuses'] }))).rejects.toThrow('read "Commit statuses"');
  expect(await check(newToken({ lacks: ['actions'] }))).toEqual(['reads_no_logs']);
  expect(await check(newToken({ scopes: ['repo', 'gist'] }))).toEqual(['edits_no_workflows']);
  expect(await check(newToken({ scopes: ['repo', 'workflow'] }))).toEqual([]);
  expect(await check(repo.app.token)).toEqual([]);
  repo.forbidActionsPulls();
  await expect(check(repo.app.token)).rejects.toThrow(/not permitted to create.*Settings/);
  expect(await repo.pullRequests()).toHaveLength(1);
});

test("opens a pull request from a fork that has its parent's owner", async () => {
  const { place, repo, open, number: parents } = await setUp();
  await repo.maintainer.fork(place, 'shop-next');
  place.commit('More');
  place.git('push', '-qf', 'origin', 'HEAD:refs/heads/shout');
  const forge = await open();
  expect(await forge.findPullRequest('shout')).toBeNull();
  const { number, headCommit } = await forge.createPullRequest(proposal('shout'));
  expect([number, headCommit]).toEqual([parents + 1, place.git('rev-parse', 'HEAD')]);
});
