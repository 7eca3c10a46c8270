// The cases of a clean, a move and a pruned branch that lost-files.test.ts leaves out.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  CHECKLIST,
  checklistProject,
  commitOf,
  HELD_ON_SECOND,
  moveProject,
  present,
} from '../support/busy-project.ts';
import { project, TURN_TOKENS } from '../support/project.ts';

const JOURNAL = '.agent-harness/journal.jsonl';
const PRIVATE = '.agent-harness/config.yaml';

/** a has been reviewed, and waits to land. */
async function waiting(settings = {}, prepare = (_place) => {}) {
  const place = project({ config: { checkpoints: 'feature' }, ...settings });
  prepare(place);
  await place.expectExit(3, 'code');
  return place;
}

function prune(place, branch) {
  place.git('branch', '-D', branch);
  place.git('reflog', 'expire', '--expire=now', '--all');
  place.git('gc', '-q', '--prune=now');
}

test('looking at a stashed run puts nothing back, so the stash can be popped', async () => {
  const place = await waiting();
  place.git('stash', '-a', '-q');
  expect((await place.status()).checkpoint.kind).toBe('feature');
  expect((await place.receipt('a')).model.summary).toBe('Built a');
  place.git('stash', 'pop', '-q');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test.each([true, false])('after a clean, our folder is ignored only if it was before (%s)', async (isIgnored) => {
  const place = await waiting();
  if (!isIgnored) rmSync(place.path('.agent-harness/.gitignore'));
  await place.status();
  place.git('clean', '-fdxq');
  await place.expectExit(0, 'approve');
  expect(place.git('status', '--porcelain').includes('.agent-harness')).toBe(!isIgnored);
});

test('a journal that was cut short on purpose wins over its spare', async () => {
  const place = await waiting();
  const cut = place.journal().findIndex(({ actor }) => actor === 'peter');
  place.write({ [JOURNAL]: `${place.read(JOURNAL).split('\n').slice(0, cut).join('\n')}\n` });
  await place.expectExit(3, 'resume');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  const journal = place.read(JOURNAL);
  place.git('clean', '-fdxq');
  await place.expectExit(0, 'approve');
  expect(place.read(JOURNAL).startsWith(journal)).toBe(true);
});

test('a private config survives a clean, unless it was emptied or deleted first', async () => {
  const place = project();
  const parallelAfterClean = async () => {
    place.git('clean', '-fdxq');
    return (await place.expectExit(0, 'config', 'get', 'parallel')).stdout.trim();
  };
  await place.expectExit(0, 'config', 'set', '--private', 'parallel', '3');
  expect(await parallelAfterClean()).toBe('3');
  await place.expectExit(0, 'config', 'unset', '--private', 'parallel');
  expect(await parallelAfterClean()).toBe('1');
  await place.expectExit(0, 'config', 'set', '--private', 'parallel', '3');
  rmSync(place.path(PRIVATE));
  await place.status();
  expect(await parallelAfterClean()).toBe('1');
});

test('an ignored board and config come back after a clean, while their run is unfinished', async () => {
  const place = await waiting({}, ({ git, write }) => {
    git('rm', '-q', '--cached', 'features.json', 'harness.yaml');
    git('commit', '-qm', 'Keep these private');
    write({ '.git/info/exclude': 'features.json\nharness.yaml\nprogress.md\n' });
  });
  const config = place.read('harness.yaml');
  place.git('clean', '-fdxq');
  expect(await place.status()).toMatchObject({ features: { total: 1 }, checkpoint: { kind: 'feature' } });
  expect((await place.expectExit(0, 'resume', '--no-checkpoint')).stderr).toContain('features.json was gone');
  expect([place.statuses(), place.read('harness.yaml')]).toEqual([{ a: 'completed' }, config]);

  place.git('clean', '-fdxq');
  await place.expectExit(2, 'code');
  expect(existsSync(place.path('features.json'))).toBe(false);
});

test('`resume` puts back an untracked checklist that went on its own, as the run left it', async () => {
  const place = checklistProject({ script: HELD_ON_SECOND });
  place.git('rm', '-q', '--cached', 'tasks.md');
  place.git('commit', '-qm', 'Stop tracking the list');
  place.write({ '.git/info/exclude': 'tasks.md\n' });
  const run = place.start('code');
  await place.reached('held');
  run.kill('SIGINT');
  await run;
  const first = commitOf(place, 'T1');
  rmSync(place.path('tasks.md'));
  place.release('go');
  await place.expectExit(0, 'resume');
  expect(place.read('tasks.md')).toBe(CHECKLIST.replaceAll('[ ]', '[x]'));
  expect([present(place), commitOf(place, 'T1')]).toEqual([['T1', 'T2'], first]);
});

test('each worktree and each folder of a repository has a spare of its own', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  place.write({ 'inner/features.json': place.read('features.json'), 'inner/harness.yaml': 'checkpoints: feature\n' });
  place.commit();
  const worktree = join(place.base, 'worktree');
  place.git('worktree', 'add', '-q', worktree);
  await place.expectExit(3, 'code', '--project', join(worktree, 'inner'));
  place.git('-C', worktree, 'clean', '-fdxq');
  const spent = async (folder) =>
    JSON.parse((await place.harness('status', '--json', '--project', folder)).stdout).usage.counted;
  const folders = [join(worktree, 'inner'), worktree, place.path('inner')];
  expect(await Promise.all(folders.map(spent))).toEqual([2 * TURN_TOKENS, 0, 0]);
});

test.each([true, false])('the edits of a killed turn come along with a moved project (git: %s)', async (git) => {
  const place = project({ git, features: ['a', 'b'], script: HELD_ON_SECOND });
  const run = place.start('code');
  await place.reached('held');
  run.kill('SIGKILL');
  await run;
  place.setScript({});
  const lane = place.turns('lucy').at(-1).cwd;
  const moved = moveProject(place);
  await place.expectExit(0, 'resume', '--project', moved);
  expect(readFileSync(join(moved, 'begun.txt'), 'utf8')).toBe('begun\n');
  expect(existsSync(lane)).toBe(false);
});

test('without git, a copy and its original both land the work that waited', async () => {
  const place = await waiting({ git: false });
  const copy = join(place.base, 'copy');
  cpSync(place.root, copy, { recursive: true });
  for (const folder of [copy, place.root]) {
    await place.expectExit(0, 'resume', '--no-checkpoint', '--project', folder);
    expect(readdirSync(folder)).toContain('a.txt');
  }
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test("a copy of a project whose run stands aside ticks its own board, and not the original's", async () => {
  const place = await waiting();
  await place.expectExit(3, 'code', 'Fix the typo');
  const [copy, board] = [join(place.base, 'copy'), place.read('features.json')];
  cpSync(place.root, copy, { recursive: true });
  for (const _run of ['the change', 'the saved run'])
    await place.harness('resume', '--no-checkpoint', '--project', copy);
  expect(JSON.parse(readFileSync(join(copy, 'features.json'), 'utf8')).sprints[0].features).toMatchObject([
    { status: 'completed' },
    { status: 'completed' },
  ]);
  expect(place.read('features.json')).toBe(board);
});

const SCRIPTS = {
  blocked: {
    lucy(_turn, { write }) {
      write('begun.txt', 'begun\n');
      return { outcome: 'blocked', summary: 'No way', notes: '' };
    },
  },
  review: {
    async peter(_turn, { mark, until }) {
      mark('held');
      await until('go');
    },
  },
};

async function stoppedAt(stage) {
  if (stage === 'deliver') return waiting();
  const place = project({ script: SCRIPTS[stage] });
  if (stage === 'check') {
    const run = `test ! -e a.txt || test -e ${place.base}/held || { touch ${place.base}/held; sleep 60; }`;
    place.write({ 'harness.yaml': JSON.stringify({ gates: [{ name: 'test', run }] }) });
    place.commit();
  }
  const run = place.start('code');
  if (stage !== 'blocked') await place.reached('held').then(() => run.kill('SIGINT'));
  await run;
  place.setScript({});
  if (stage === 'blocked') await place.expectExit(0, 'retry', 'a');
  return place;
}

test.each(['check', 'review', 'deliver', 'blocked'])('work pruned at %s starts again, and says why', async (stage) => {
  const place = await stoppedAt(stage);
  prune(place, 'harness/a');
  expect((await place.expectExit(0, 'code', '--no-checkpoint')).stderr).toMatch(/harness\/a.*starts again/);
  expect([place.landed(), place.turns('lucy').length]).toEqual([['a'], 2]);
  expect((await place.receipt('a')).verdict).toBe('verified');
});

test.each([
  ['deliver', 'a.txt'],
  ['blocked', 'begun.txt'],
])('with only its branch gone at %s, the work is kept', async (stage, file) => {
  const place = await stoppedAt(stage);
  place.git('branch', '-D', 'harness/a');
  expect((await place.expectExit(0, 'code', '--no-checkpoint')).stderr).not.toContain('starts again');
  expect(existsSync(place.path(file))).toBe(true);
});
