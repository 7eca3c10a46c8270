import { expect, test } from 'vitest';
import { FORGES, hosted } from './support.ts';

const built = (place) => place.turns('lucy').map(({ feature }) => feature);

test('a run with --pr takes up the branch of one that a small change replaced', async () => {
  const { place, forge } = await hosted('github', { features: ['a', 'b'] });
  await place.expectExit(3, 'code', '--pr', '--no-checkpoint', '--budget', '250');
  await place.expectExit(0, 'code', 'Say Total', '--no-checkpoint');
  const change = built(place).at(-1);

  const { stderr } = await place.expectExit(0, 'code', '--pr', '--no-checkpoint');
  expect(stderr).toMatch(/harness\/\S+ holds 1 feature from an earlier run/);
  const [pull, ...others] = await forge.pullRequests();
  expect([place.landed(await place.tip(pull)), others]).toEqual([['a', 'b'], []]);
  expect(built(place)).toEqual(['a', change, 'b']);
});

test('after a skipped push, --pr proposes that branch, unless it is asked for other work', async () => {
  const { place, forge } = await hosted('github');
  await place.expectExit(3, 'code', '--pr', '--branch', 'mine');
  await place.expectExit(0, 'skip');
  await place.expectExit(0, 'resume');
  const issue = await forge.colleague.openIssue({ title: 'Another matter' });
  const other = await place.propose('--pr', '--issue', String(issue));
  expect(place.landed(await place.tip(other))).toEqual([`issue-${issue}`]);

  await place.propose('--pr');
  const own = (await forge.pullRequests())[1];
  expect([own.branch, place.landed(await place.tip(own))]).toEqual(['mine', ['a']]);
  expect(built(place)).toEqual(['a', `issue-${issue}`]);
});

test('a small change that joins a run with --pr leaves a checkout that can pull the merge', async () => {
  const script = {
    async lucy({ feature }, { mark, until }) {
      if (feature !== 'a') return;
      mark('at work');
      await until('joined');
    },
  };
  const { place, forge } = await hosted('github', { script });
  const running = place.start('code', '--pr', '--no-checkpoint');
  await place.reached('at work');
  await place.expectExit(0, 'code', 'Say Total');
  place.release('joined');
  expect((await running).exitCode).toBe(0);
  expect(place.git('status', '--porcelain')).toBe('');
  expect((await place.status()).features).toMatchObject({ total: 2, completed: 2 });

  await forge.maintainer.merge((await forge.pullRequests())[0].number);
  place.git('pull', '-q', '--ff-only', 'origin', 'main');
  expect(place.features()).toMatchObject([{ status: 'completed' }, { title: 'Say Total', status: 'completed' }]);
});

test('what a run added to a checklist leaves the checkout, and comes back if its pull request is closed', async () => {
  const { place, forge } = await hosted('github', { features: null, files: { 'tasks.md': '- [x] One\n' } });
  const pull = await place.propose('--pr', 'Say Total');
  expect(place.git('status', '--porcelain')).toBe('');
  expect(place.git('show', `${await place.tip(pull)}:tasks.md`)).toMatch(/- \[x\] Say Total/);

  await forge.maintainer.close(pull.number);
  await place.follow();
  expect(place.read('tasks.md')).toMatch(/^- \[x\] One\n- \[ \] Say Total/);
});

test('a later change that gets the same id leaves the receipt of one that is in a pull request', async () => {
  const { place, forge } = await hosted('github', { features: [{ id: 'a', status: 'completed' }] });
  await place.propose('--pr', 'Say Total');
  await place.propose('--pr', 'Say Sum');
  const titles = (await forge.pullRequests()).map(({ title }) => title);
  expect([titles, place.git('status', '--porcelain')]).toEqual([['Say Total', 'Say Sum'], '']);
  const { pull_requests: pulls } = await place.status();
  const receipts = place.journal().filter(({ type }) => type === 'feature_landed');
  expect([pulls.length, new Set(receipts.map(({ key }) => key)).size]).toEqual([2, 2]);
});

test("a board with the user's own edits is left as it is, and the run says so", async () => {
  const { place } = await hosted('github', { features: null, files: { 'tasks.md': '- [ ] One\n' } });
  place.write({ 'tasks.md': '# Mine\n\n- [ ] One\n' });
  expect((await place.expectExit(0, 'code', '--pr', '--no-checkpoint')).stderr).toContain(
    'tasks.md has uncommitted edits in your checkout',
  );
  expect(place.read('tasks.md')).toBe('# Mine\n\n- [ ] One\n');
});

test.for(Object.keys(FORGES))(
  'on %s, an issue that was reopened after an unseen merge is built again',
  async (kind) => {
    const script = {
      lucy: (_turn, { write, exists }) => write(exists('first.txt') ? `${process.pid}.txt` : 'first.txt', 'tea\n'),
    };
    const { place, forge } = await hosted(kind, { features: null, script });
    const { maintainer } = forge;
    const issue = await maintainer.openIssue({ title: 'Add tea' });
    await maintainer.label(issue, 'ready');
    await place.propose('--issue', String(issue));

    for (const flags of [
      ['--issue', String(issue)],
      ['--label', 'ready'],
    ]) {
      await maintainer.merge((await forge.pullRequests()).at(-1).number, 'squash');
      await expect.poll(() => forge.issueState(issue)).toBe('closed');
      await maintainer.reopen(issue);
      await place.propose(...flags);
    }
    expect((await forge.pullRequests()).map(({ state }) => state)).toEqual(['merged', 'merged', 'open']);
    expect(built(place)).toHaveLength(3);
  },
);

test('a new issue with the words of one that was merged is built', async () => {
  const { place, forge } = await hosted('github', { features: null });
  const open = async () => String(await forge.maintainer.openIssue({ title: 'Update the prices' }));
  await forge.maintainer.merge((await place.propose('--issue', await open())).number);
  await place.propose('--issue', await open());
  expect(built(place)).toEqual(['issue-1', 'issue-3']);
});

test('a migration whose number another open pull request has taken goes back to Lucy', async () => {
  const script = {
    lucy({ feature, prompt }, { write, sh }) {
      sh('rm -f migrations/0002_*');
      write(`migrations/${prompt.includes('is not merged yet') ? '0003' : '0002'}_${feature}.sql`, 'select 1;\n');
      return { outcome: 'done', summary: 'Added' };
    },
  };
  const files = { 'migrations/0001_start.sql': 'select 1;\n' };
  const { place, forge } = await hosted('github', { features: ['a', 'b'], script, files });
  await place.propose('--pr-each', '--max-rounds', '1');
  const added = [];
  for (const pull of await forge.pullRequests())
    added.push(place.git('diff', '--name-only', 'HEAD', await place.tip(pull)));
  expect(added).toEqual(['migrations/0002_a.sql', 'migrations/0003_b.sql']);
});
