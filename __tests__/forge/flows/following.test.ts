import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOKEN_VARIABLE } from '../../support/forge-people.ts';
import { hosted } from './support.ts';

test("only a check that is red on the head, and not on the base, is Lucy's, and she gets its log cut to the failure", async () => {
  const { place, forge } = await hosted('github');
  const { maintainer, colleague } = forge;
  const pull = await place.propose('--pr-each');
  const old = await place.tip(pull);
  const head = await colleague.push(pull.branch, { 'theirs.txt': 'theirs\n' });
  await place.tip(pull);
  await maintainer.status(old, { name: 'stale', state: 'failure' });
  for (const commit of [head, place.git('rev-parse', 'origin/main')])
    await maintainer.status(commit, { name: 'audit', state: 'failure' });
  expect(await place.follow()).toContain('audit, which is red on main too');
  expect(place.turns()).toHaveLength(2);

  const noise = 'Downloading a package\n'.repeat(5000);
  await maintainer.checkRun(head, {
    name: 'build',
    conclusion: 'failure',
    log: `${noise}src/a.ts(3,7): error TS2322: Wrong type.\n${noise}`,
  });
  await place.follow();
  const [first, { prompt }] = place.turns('lucy');
  expect(prompt).toContain('error TS2322');
  expect(prompt).not.toMatch(/audit|stale/);
  expect(prompt.length - first.prompt.length).toBeLessThan(1500);
  expect(place.git('rev-parse', `${await place.tip(pull)}^`)).toBe(head);
});

test('work that fails is not pushed, and past the limit on rounds a comment is told so at no cost', async () => {
  const { place, forge } = await hosted('github', { settings: { rounds: 1 } });
  const pull = await place.propose('--pr-each');
  const head = await place.tip(pull);
  place.setScript({ lucy: (_turn, { write }) => write('red', '') ?? { outcome: 'done', summary: 'All done' } });
  await forge.colleague.comment(pull.number, 'Break it');
  await place.follow(3);
  const turns = place.turns().length;

  await forge.colleague.comment(pull.number, 'Try again');
  await forge.maintainer.status(head, { name: 'ci', state: 'failure' });
  expect(await place.follow(3)).toContain('Raise forge.rounds');
  expect([await place.tip(pull), place.turns().length]).toEqual([head, turns]);
  expect(await place.replies(pull)).toMatchObject([
    { body: expect.stringContaining('could not deal with this, and pushed nothing') },
    { body: expect.stringContaining('used all of its rounds') },
  ]);

  place.configure({ rounds: 2 });
  place.setScript({});
  await place.follow();
  expect(place.git('rev-parse', `${await place.tip(pull)}^`)).toBe(head);
});

test("a follow-up stops at the run's budget, and what belongs to an open pull request is not pruned", async () => {
  const { place, forge } = await hosted('github', { config: { keep: { days: 0.0000001 } } });
  const pull = await place.propose('--pr-each', '--budget', '300');
  expect((await place.harness('logs', '--feature', 'a')).stdout).toContain('lucy is at work');
  await forge.colleague.comment(pull.number, 'More');
  expect(await place.follow(3)).toContain('token cap');
  expect(await place.replies(pull)).toEqual([]);

  await place.expectExit(0, 'follow', '--once', '--budget', '1k');
  expect(await place.replies(pull)).toHaveLength(1);
  expect((await place.status()).usage.counted).toBeGreaterThanOrEqual(520);
});

test('a conflict in the board alone costs no turn, and keeps the ticks of both sides', async () => {
  const { place, forge } = await hosted('github', { features: null, files: { 'TODO.md': '- [ ] One\n- [ ] Two\n' } });
  const pull = await place.propose('--pr', '--once', '--board', 'TODO.md');
  await forge.colleague.push('main', { 'TODO.md': '- [ ] One\n- [x] Two\n' });
  await place.follow();
  expect(place.git('show', `${await place.tip(pull)}:TODO.md`)).toBe('- [x] One\n- [x] Two');
  expect(place.turns()).toHaveLength(2);
});

test('a live runner is handed the work, and no turn gets the token', async () => {
  const { place, forge } = await hosted('github', { features: ['a', 'b'] });
  const pull = await place.propose('--pr-each', '--feature', 'a');
  place.setScript({
    async lucy({ feature }, { mark, until }) {
      if (feature !== 'b') return;
      mark('at work');
      await until('replied');
    },
  });
  const running = place.start('code');
  await place.reached('at work');
  await forge.colleague.comment(pull.number, 'More');
  expect(await place.follow()).toContain('The live runner has taken the work');
  await expect.poll(() => place.replies(pull)).toHaveLength(1);
  place.release('replied');

  expect((await running).exitCode).toBe(0);
  expect(place.landed()).toEqual(['b']);
  expect(existsSync(place.path('pr-1-1.txt'))).toBe(false);
  expect(place.turns().map(({ env }) => TOKEN_VARIABLE in env)).toEqual(Array(6).fill(false));
});

test('a forge that is down loses no work, and following outlasts it', async () => {
  const script = {
    async peter({ feature }, { mark, until }) {
      if (feature !== 'a') return;
      mark('reviewing');
      await until('down');
    },
  };
  const { place, forge } = await hosted('github', { features: ['a', 'b'], script });
  const running = place.start('code', '--pr-each', '--no-checkpoint');
  await place.reached('reviewing');
  forge.api.outage = 502;
  place.release('down');
  expect((await running).exitCode).toBe(3);
  expect((await place.status()).checkpoint.title).toBe('A request to the forge failed');
  expect(place.turns()).toHaveLength(4);

  forge.api.outage = null;
  await place.expectExit(0, 'resume');
  const pulls = await forge.pullRequests();
  expect([pulls.length, place.turns().length]).toEqual([2, 4]);

  for (const { number } of pulls) await forge.maintainer.close(number);
  forge.api.outage = 502;
  const following = place.runWith('fake-clock.mjs', { MINUTES: '600', PAUSE: '200' }, 'follow');
  for await (const line of following.iterable({ from: 'stderr' }))
    if (line.includes('Trying again')) forge.api.outage = null;
  expect(await following).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/Trying again.*#1 was closed/s) });
});

test("ten idle pull requests, followed for an hour, use under 2% of GitHub's quota and never the lock", {
  timeout: 900_000,
}, async () => {
  const { place, forge } = await hosted('github', { features: [...'abcdefghij'], config: { gates: [] } });
  await place.propose('--pr-each');
  for (const { headCommit } of await forge.pullRequests())
    await forge.maintainer.status(headCommit, { name: 'ci', state: 'success' });
  const [before, events] = [forge.api.quotaUsed, place.journal().length];

  const { exitCode, stdout, stderr } = await place.runWith('fake-clock.mjs', { MINUTES: '60' }, 'follow');
  expect([exitCode, stderr.match(/is green/g).length]).toEqual([130, 10]);
  expect(stdout.split('\n').slice(0, 7)).toEqual(['15', '30', '60', '120', '240', '300', '300']);
  expect(forge.api.quotaUsed - before).toBeLessThan(5000 * 0.02);
  expect(place.journal()).toHaveLength(events);
});
