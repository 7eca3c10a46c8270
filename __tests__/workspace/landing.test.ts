import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { hook, open } from './fixture.ts';

const FILES = {
  'a.txt': 'a\n',
  'b.txt': 'b\n',
  'c.txt': 'c\n',
  'd.txt': 'd\n',
  'features.json': '{}',
  '.gitignore': '*.log\n',
};
const LANDED = { kind: 'landed' };
const clash = (text) => ({ kind: 'clash', reason: expect.stringContaining(text) });

test("the user's dirty, staged, deleted, untracked and ignored files survive a landing", async () => {
  const place = repository(FILES);
  place.git('config', 'merge.autoStash', 'true');
  place.git('config', 'branch.main.mergeOptions', '--no-ff');
  const { workspace, build, shell } = await open(place);
  const commit = await build('echo new > a.txt');
  shell(
    'echo dirty > b.txt; echo staged > c.txt; git add c.txt; echo more >> c.txt; rm d.txt; touch mine x.log',
    place.root,
  );
  const look = () => shell('git status --porcelain --ignored; git diff; git diff --cached; git stash list', place.root);
  const before = look();

  expect(await workspace.isLanded(commit)).toBe(false);
  expect(await workspace.land(commit)).toEqual(LANDED);
  expect([look(), place.read('a.txt'), await workspace.head()]).toEqual([before, 'new\n', commit]);
  place.commit('Later');
  expect([await workspace.isLanded(commit), await workspace.land(commit)]).toEqual([true, LANDED]);
});

test.each([
  ['echo mine > a.txt', 'a.txt'],
  ['echo mine > a.txt; git add a.txt', 'a.txt'],
  ['rm a.txt', 'a.txt'],
  ['git mv a.txt moved.txt', 'a.txt'],
  ['git update-index --assume-unchanged a.txt; echo mine > a.txt', 'a.txt'],
  ['mkdir new; echo mine > new/file', 'new/file'],
  ['echo mine > new', 'new'],
  ['echo mine > kept.log', 'kept.log'],
  ['git switch -qc other', 'has left main'],
  ['git checkout -q --detach', 'has left main'],
  [
    'git switch -qc x; git commit -q --allow-empty -m x; git switch -q main; git merge -q --no-ff --no-commit x',
    'merge is under way',
  ],
  ['touch .git/index.lock', 'index.lock'],
  ['touch .git/refs/heads/main.lock', 'main.lock'],
])('after `%s` a landing clashes and changes nothing', async (script, reason) => {
  const place = repository(FILES);
  place.git('config', 'merge.autoStash', 'true');
  const { workspace, build, shell, base } = await open(place);
  const commit = await build('echo new > a.txt; mkdir new; touch new/file kept.log; echo > .gitignore');
  shell(script, place.root);
  const look = () =>
    shell(
      'git --no-optional-locks status -sb --ignored; grep -r "" *; ls .git .git/refs/heads | grep lock || :',
      place.root,
    );
  const before = look();
  expect(await workspace.land(commit)).toEqual(clash(reason));
  expect([look(), await workspace.head()]).toEqual([before, base]);
});

test('a lock that goes away is waited for', async () => {
  const place = repository(FILES);
  const { workspace, build } = await open(place);
  const commit = await build('echo new > a.txt');
  place.write({ '.git/index.lock': '' });
  setTimeout(() => rmSync(place.path('.git/index.lock')), 300);
  expect(await workspace.land(commit)).toEqual(LANDED);
});

test('a merge that changed the files but not the branch is no success, and can be finished', async () => {
  const place = repository(FILES);
  const { workspace, build } = await open(place);
  const commit = await build('echo new > a.txt; rm b.txt; touch e.txt');
  hook(place, 'reference-transaction', '! grep -q refs/heads/main');
  expect(await workspace.land(commit)).toEqual(clash('would not move main'));
  rmSync(place.path('.git/hooks/reference-transaction'));
  expect(await workspace.land(commit)).toEqual(LANDED);
  expect(place.git('status', '--porcelain')).toBe('');
});

test('the branch has moved when the user commits, or drops a commit', async () => {
  const place = repository(FILES);
  place.commit('Dropped later');
  const { workspace, build } = await open(place);
  const commit = await build('echo new > a.txt');
  place.commit('Theirs');
  expect(await workspace.land(commit)).toEqual({ kind: 'moved' });
  place.git('reset', '-q', '--hard', 'HEAD~2');
  expect(await workspace.land(commit)).toEqual({ kind: 'moved' });
});

test('five lanes at once each land once', async () => {
  const place = repository(FILES);
  const { workspace, build, base } = await open(place);
  const deliver = async (number) => {
    const lane = workspace.lane(number);
    const branch = await workspace.freeBranch(`f${number}`);
    let [from, commit] = [base, await build(`touch ${number}.txt`, { using: lane })];
    await workspace.setBranch(branch, commit);
    while ((await workspace.land(commit)).kind === 'moved') {
      const onto = await workspace.head();
      [from, commit] = [onto, (await lane.rebase(commit, from, onto)).commit];
    }
    await workspace.deleteBranch(branch);
  };
  await Promise.all([1, 2, 3, 4, 5].map(deliver));
  expect(place.git('log', '--format=', '--name-only', `${base}..`).split('\n').sort()).toEqual([
    '1.txt',
    '2.txt',
    '3.txt',
    '4.txt',
    '5.txt',
  ]);
  expect(place.git('status', '-sb') + place.git('branch')).toBe('## main* main');
});

describe('--branch', () => {
  test('is created from HEAD, and only its ref moves', async () => {
    const place = repository(FILES);
    place.git('checkout', '-q', '--detach');
    place.write({ 'a.txt': 'dirty', 'features.json': '[]' });
    const { workspace, build, base } = await open(place, { branch: 'team/x' });
    const commit = await build('echo new > a.txt');
    expect(await workspace.land(commit)).toEqual(LANDED);
    await workspace.commitFiles([place.path('features.json')], 'board');
    expect(place.git('rev-parse', 'HEAD', 'main', 'team/x').split('\n')).toEqual([base, base, commit]);
    expect([workspace.target, place.read('a.txt')]).toEqual(['team/x', 'dirty']);
  });

  test('lands in the checkout when it is the current branch', async () => {
    const place = repository(FILES);
    const { workspace, build } = await open(place, { branch: 'main' });
    await workspace.land(await build('echo new > a.txt'));
    expect([place.read('a.txt'), place.git('status', '--porcelain')]).toEqual(['new\n', '']);
  });

  test('is not moved under another worktree', async () => {
    const place = repository(FILES);
    place.git('worktree', 'add', '-q', '../elsewhere');
    const { workspace, build } = await open(place, { branch: 'elsewhere' });
    expect(await workspace.land(await build('touch x'))).toEqual(clash('is checked out in'));
  });
});

test('a resumed run keeps to the branch that it began on', async () => {
  const place = repository(FILES);
  place.git('switch', '-qc', 'other');
  const { workspace, build } = await open(place, { target: 'main' });
  expect(await workspace.land(await build('touch x'))).toEqual(clash('has left main'));
});

test.each([
  ['git checkout -q --detach', {}, 'HEAD is detached'],
  ['git checkout -q --orphan new', {}, 'no commits yet'],
  [
    'git config --global --remove-section user; git config user.useConfigOnly true',
    {},
    'git config --global user.name',
  ],
  [':', { branch: '--force' }, 'not a name'],
  [':', { branch: 'a b' }, 'not a name'],
  [':', { target: 'gone' }, 'is gone'],
  [':', { copy: ['../outside'] }, 'copy names ../outside'],
  ['rm -rf .git', { vcs: 'git' }, 'not in a git repository'],
  ['rm -rf .git', { branch: 'x' }, '--branch needs git'],
  ['rm ../bin/git', {}, 'Install git'],
])('opening after `%s` with %j says why it cannot', async (script, options, message) => {
  const place = repository(FILES);
  execFileSync('sh', ['-c', script], { cwd: place.root, env: place.env });
  await expect(open(place, options)).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

test('branch names are safe and free', async () => {
  const place = repository(FILES);
  const { workspace, base } = await open(place);
  place.git('branch', 'harness/F1');
  place.git('branch', 'harness/f1-2/sub');
  expect(await workspace.freeBranch('f1')).toBe('harness/f1-3');
  const odd = await workspace.freeBranch('../-x @{ 功能.lock');
  await workspace.setBranch(odd, base);
  expect(await workspace.branchTip(odd)).toBe(base);
  for (const branch of [odd, 'harness/F1', 'harness/f1-2/sub']) await workspace.deleteBranch(branch);
  expect(await workspace.branchTip(odd)).toBeNull();
  place.git('branch', 'harness');
  expect(await workspace.freeBranch('f1')).toBe('harness-f1');
});

describe('commitFiles', () => {
  test('commits only those files, with no hooks', async () => {
    const place = repository(FILES);
    hook(place, 'pre-commit', 'git add -u; touch ran');
    const { workspace, base, paths } = await open(place);
    place.write({ 'features.json': '[]', 'progress.md': 'x', 'x.log': '', 'a.txt': 'dirty', 'b.txt': 'staged' });
    place.git('add', 'b.txt');
    const files = ['features.json', 'progress.md', 'x.log', 'missing', '../outside'].map(place.path);
    await workspace.commitFiles(files, 'chore: board');
    await workspace.commitFiles(files, 'chore: again');
    expect(await paths(await workspace.head())).toEqual(['features.json', 'progress.md']);
    expect([place.git('rev-parse', 'HEAD^'), place.git('status', '--porcelain')]).toEqual([base, ' M a.txt\nM  b.txt']);
    expect(existsSync(place.path('ran'))).toBe(false);
  });

  test.each([
    'git switch -qc other',
    'git rev-parse HEAD > .git/MERGE_HEAD',
    'git config commit.gpgSign true; git config gpg.program missing',
  ])('does nothing after `%s`', async (script) => {
    const place = repository(FILES);
    const { workspace, base, shell } = await open(place);
    shell(`${script}; touch progress.md`, place.root);
    await workspace.commitFiles([place.path('progress.md')], 'chore: board');
    expect([place.git('rev-parse', 'HEAD'), place.git('status', '--porcelain')]).toEqual([base, '?? progress.md']);
  });
});

/** Has the user run the script once, just before our next git command of that name. */
function justBefore(place, command, script) {
  const [git, real] = [join(place.bin, 'git'), realpathSync(join(place.bin, 'git'))];
  const once = `[ -e ../done ] || { : > ../done; ${script}; }`;
  rmSync(git);
  writeFileSync(git, `#!/bin/sh\ncase " $* " in *" ${command} "*) ${once};; esac\nexec ${real} "$@"\n`, {
    mode: 0o755,
  });
}

describe('in the moment of a landing', () => {
  const tickOf = (place) => ({ files: [place.path('tasks.md')], change: (text) => text.replace('[ ]', '[x]') });

  async function aboutToLand() {
    const place = repository({ ...FILES, 'tasks.md': '- [ ] One\n' });
    place.git('branch', 'older');
    place.write({ 'c.txt': 'later\n' });
    place.commit('Later');
    const { workspace, build, base } = await open(place);
    const commit = await workspace.amendBoard(await build('echo new > a.txt; touch e.txt'), tickOf(place));
    place.write({ 'b.txt': 'mine\n' });
    return { place, workspace, base, commit, land: () => workspace.land(commit, tickOf(place)) };
  }

  test.each([
    ['status', 'git switch -qc other'],
    ['merge', 'git switch -qc other'],
    ['merge', 'git switch -q older'],
    ['merge', 'git switch -q --detach'],
  ])('before `git %s`, `%s` moves no branch and leaves no file', async (command, script) => {
    const { place, base, commit, land } = await aboutToLand();
    justBefore(place, command, script);
    expect(await land()).toEqual(clash('has left main'));
    expect([place.git('rev-parse', 'main'), place.git('branch', '--contains', commit)]).toEqual([base, '']);
    expect(place.git('status', '--porcelain')).toBe(' M b.txt');
    place.git('switch', '-q', 'main');
    expect([await land(), place.git('status', '--porcelain')]).toEqual([LANDED, ' M b.txt']);
  });

  test('a switch after the files have changed takes them back', async () => {
    const { place, base, land } = await aboutToLand();
    hook(place, 'post-index-change', '[ ! -e e.txt ] || git symbolic-ref HEAD refs/heads/other');
    place.git('branch', 'other');
    expect(await land()).toEqual(clash('has left main'));
    expect(place.git('rev-parse', 'main', 'other')).toBe(`${base}\n${base}`);
    expect(place.git('status', '--porcelain')).toBe(' M b.txt');
  });

  test('a commit that the user drops stays dropped', async () => {
    const { place, land } = await aboutToLand();
    justBefore(place, 'merge', 'git reset -q --keep older');
    expect(await land()).toEqual({ kind: 'moved' });
    expect(place.git('rev-parse', 'main')).toBe(place.git('rev-parse', 'older'));
    expect(place.git('status', '--porcelain')).toBe(' M b.txt');
  });

  test('a board that is saved while git writes the files keeps the edit, and gets the tick', async () => {
    const { place, land } = await aboutToLand();
    place.write({ '.git/info/attributes': 'a.txt filter=save\n' });
    place.git('config', 'filter.save.smudge', 'echo "- [ ] Two" >> tasks.md; cat');
    expect([await land(), place.read('tasks.md')]).toEqual([LANDED, '- [x] One\n- [ ] Two\n']);
  });

  test("the board's own commit goes to no other branch", async () => {
    const { place, workspace, base } = await aboutToLand();
    justBefore(place, 'commit', 'git switch -qc other');
    await workspace.commitFiles([place.path('b.txt')], 'chore: board');
    expect(place.git('rev-parse', 'main', 'other')).toBe(`${base}\n${base}`);
    expect(place.git('status', '--porcelain')).toBe(' M b.txt');
  });
});
