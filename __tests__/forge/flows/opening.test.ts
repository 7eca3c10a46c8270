import { expect, test } from 'vitest';
import { TOKEN_VARIABLE } from '../../support/forge-people.ts';
import { FORGES, hosted } from './support.ts';

const remoteBranches = (place) => place.git('ls-remote', '--heads', 'origin').match(/(?<=refs\/heads\/).*/g);

test('--pr starts from the remote, waits before its push, and opens one pull request in the template', async () => {
  const files = {
    '.github/PULL_REQUEST_TEMPLATE.md': '## Summary\n\n<!-- Say why -->\n\n## Checklist\n\n- [ ] I told support\n',
  };
  const { place, forge } = await hosted('gitea', {
    features: ['a', { id: 'b', dependencies: ['a'] }],
    files,
    config: { checkpoints: 'none' },
  });
  const theirs = await forge.colleague.push('main', { 'theirs.txt': 'new\n' });
  place.write({ 'private.txt': 'not pushed\n' });
  place.commit('Local work');
  const local = place.git('rev-parse', 'HEAD');

  expect((await place.expectExit(3, 'run', '--pr')).stderr).toContain('lacks 1 commit of your checkout');
  const { checkpoint } = await place.status();
  expect(checkpoint).toMatchObject({
    kind: 'push',
    detail: expect.stringMatching(/maintainer\/shop.*into main.*a works.*b works/s),
  });
  expect(checkpoint.detail).not.toContain('a-password');
  expect(remoteBranches(place)).toEqual(['main']);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  const [pull, ...others] = await forge.pullRequests();
  const tip = await place.tip(pull);
  expect([pull.title, pull.draft, others]).toEqual(['First', false, []]);
  expect(pull.body).toMatch(
    /^## Summary\n\n\*\*Feature a.*Built b.*## Checklist\n\n- \[ \] I told support\n\n## What to look at first.*It works/s,
  );
  expect(place.landed(tip)).toEqual(['a', 'b']);
  expect(place.git('merge-base', tip, theirs)).toBe(theirs);
  expect(place.git('ls-tree', '--name-only', tip)).not.toContain('private.txt');
  expect([place.git('rev-parse', 'HEAD'), place.git('status', '--porcelain')]).toEqual([local, '']);
  expect((await place.harness('status')).stdout).toContain(`a, b: #${pull.number} is open`);

  // Neither asking again nor a plain run builds what is waiting in a pull request.
  await place.propose('--pr');
  await place.expectExit(0, 'code');
  expect([place.turns().length, (await forge.pullRequests()).length]).toEqual([5, 1]);
  expect((await place.expectExit(2, 'undo', 'a', '-y')).stderr).toContain('went into a pull request');
});

test('with --pr-each a feature waits for the merge of what it needs, which ticks the board on disk alone', async () => {
  const { place, forge } = await hosted('gitea', { features: ['a', { id: 'b', dependencies: ['a'] }, 'c'] });
  const start = place.git('rev-parse', 'HEAD');
  await forge.colleague.push('harness/c', { 'theirs.txt': 'another use of the name\n' });

  const { stderr } = await place.expectExit(3, 'run', '--pr-each', '--no-checkpoint');
  expect(stderr).toMatch(/This board is ordered.*--pr .*Lucy starts.*a: #1 is open.*b waits for a/s);
  const [a, c] = await forge.pullRequests();
  expect([a.branch, c.branch]).toEqual(['harness/a', 'harness/c-2']);
  expect(place.git('diff', '--name-only', start, await place.tip(c))).toBe('c.txt');
  expect(place.git('status', '--porcelain')).toBe('');
  expect(await place.status()).toMatchObject({
    stop_reason: 'awaiting_merge',
    next_action: 'harness follow',
    features: { in_progress: 2 },
  });

  await forge.maintainer.merge(a.number, 'squash');
  await forge.maintainer.close(c.number);
  await place.expectExit(3, 'resume');
  const b = (await forge.pullRequests())[2];
  expect(place.git('ls-tree', '--name-only', await place.tip(b))).toMatch(/a\.txt\nb\.txt/);
  expect(place.statuses()).toEqual({ a: 'completed', b: 'pending', c: 'blocked' });
  expect(await place.receipt('c')).toMatchObject({ status: 'blocked', pull_request: { state: 'closed' } });
  expect([place.git('rev-parse', 'HEAD'), place.turns('lucy').length]).toEqual([start, 3]);
});

test('unverified work opens as a draft, and the words of a model mention nobody and close nothing', async () => {
  const script = {
    lucy(_turn, { write }) {
      write('a.txt', 'a\n');
      return { outcome: 'done', summary: 'Thanks @colleague. Fixes #1 <!-- hidden -->' };
    },
    peter: () => ({ criteria: [{ index: 1, met: null, evidence: 'Closes #1' }] }),
  };
  const { place, forge } = await hosted('github', {
    script,
    features: [{ id: 'a', title: 'This fixes #1 for @colleague' }],
  });
  await forge.colleague.openIssue({ title: 'Another matter' });
  const pull = await place.propose('--pr-each');

  expect(pull.draft).toBe(true);
  expect(pull.body).toMatch(/What to look at first\n\n- a is not fully checked/);
  expect(pull.body).not.toMatch(/@colleague|#1|<!-- hidden/);
  expect(place.git('log', '-1', '--format=%B', await place.tip(pull))).toMatch(/^(?!.*fixes #1).*fixes issue #1/is);
  expect(place.git('log', '-1', '--format=%B', await place.tip(pull))).not.toContain('@colleague');
});

test('a skipped push leaves the remote alone, as does a run that asks for no pull request', async () => {
  const { place, forge } = await hosted('github', { features: ['a', 'b'] });
  const before = place.git('ls-remote', 'origin');
  await place.expectExit(3, 'code', '--pr-each', '--feature', 'a');
  await place.expectExit(0, 'skip');
  await place.expectExit(3, 'resume');
  expect(await place.receipt('a')).toMatchObject({ status: 'blocked', branch: 'harness/a' });

  await place.expectExit(0, 'code', '--feature', 'b', '--no-checkpoint');
  expect([place.landed(), place.git('ls-remote', 'origin'), await forge.pullRequests()]).toEqual([['b'], before, []]);
  expect(place.turns().at(-1).env).not.toHaveProperty(TOKEN_VARIABLE);
});

test('what cannot work is said before any turn', async () => {
  const { place, forge } = await hosted('gitea');
  const refusal = async (...flags) => {
    const { exitCode, stderr } = await place.harness('code', ...flags);
    return exitCode === 0 ? '' : stderr;
  };
  expect(await refusal('--pr', '--branch', 'main')).toContain('cannot also be its branch');
  expect(await refusal('--issue', '99')).toContain('99');
  expect(await refusal('--issue', 'seven')).toContain("Expected an issue's number");
  expect(await refusal('--pr', '--vcs', 'off')).toContain('need a git repository');
  place.git('config', 'remote.origin.pushurl', place.git('remote', 'get-url', 'origin').replace(/\/\/.*@/, '//'));
  expect(await refusal('--pr')).toContain('git push failed');
  place.env[TOKEN_VARIABLE] = await forge.maintainer.readOnlyToken();
  expect(await refusal('--pr')).toMatch(/token/);
  delete place.env[TOKEN_VARIABLE];
  expect(await refusal('--pr-each')).toContain(`Set ${TOKEN_VARIABLE}`);
  expect(place.turns()).toEqual([]);
});

test.for(Object.keys(FORGES))(
  "on %s, a contributor's work starts from upstream, is pushed to the fork and is followed there",
  async (kind) => {
    const { place, forge } = await hosted(kind);
    await forge.contributor.fork(place);
    const upstream = await forge.colleague.push('main', { 'theirs.txt': 'newer than the fork\n' });
    const { number, base } = await place.propose('--pr-each');
    await forge.maintainer.comment(number, 'One more file, please');
    await place.follow();

    const tip = await place.tip({ number, branch: 'harness/a' });
    expect([base, place.git('rev-parse', `${tip}~2`)]).toEqual(['main', upstream]);
    expect((await forge.comments(number)).map(({ author }) => author)).toEqual(['maintainer', 'contributor']);
  },
);

test('a feature that was changed in review and squashed stays done in a plain run after `git pull`', async () => {
  const { place, forge } = await hosted('github', { features: ['a', { id: 'b', dependencies: ['a'] }] });
  const pull = await place.propose('--pr-each', '--feature', 'a');
  await forge.colleague.push(pull.branch, { 'a.txt': 'as the reviewer wants it\n' });
  await forge.maintainer.merge(pull.number, 'squash');
  await place.follow();
  place.git('pull', '-q', 'origin', 'main');

  await place.expectExit(0, 'code');
  expect(place.turns('lucy').map(({ feature }) => feature)).toEqual(['a', 'b']);
  expect(place.read('a.txt')).toBe('as the reviewer wants it\n');
  expect(place.statuses()).toEqual({ a: 'completed', b: 'completed' });
});
