import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openWork } from '../../source/workspace/read-work.ts';
import { repository, scratch } from '../support/scratch.ts';
import { open } from './fixture.ts';

const FILES = {
  'a.txt': 'a\r\n',
  'b.txt': 'b\n',
  'features.json': '{}',
  'node_modules/x/i.js': '',
  '.agent-harness/state.json': '',
  '.env': 'K=1',
};

function withoutIdentity(place) {
  place.write({
    '../home/.gitconfig': '[user]\nuseConfigOnly = true\n[core]\nautocrlf = input\n[commit]\ngpgSign = true\n',
  });
  return place;
}

test('a folder without git gets lanes and landings, and no .git', async () => {
  const place = withoutIdentity(scratch(FILES, { folder: '无 git' }));
  const { workspace, project, base, build, shell, read } = await open(place, { copy: ['.env'] });
  expect([workspace.vcs, workspace.target, read('a.txt'), read('.env')]).toEqual(['snapshot', null, 'a\r\n', 'K=1']);
  expect(shell('git ls-files')).toBe('a.txt\nb.txt\nfeatures.json');

  const commit = await build('echo more >> a.txt');
  place.write({ 'features.json': '[]' });
  expect(await workspace.land(commit)).toEqual({ kind: 'landed' });
  expect([place.read('a.txt'), place.read('features.json')]).toEqual(['a\r\nmore\n', '[]']);
  expect([await workspace.isLanded(commit), await workspace.head()]).toEqual([true, commit]);
  expect(await (await openWork(project, true)).diff(base, commit)).toContain('+more');
  expect(readdirSync(place.root)).not.toContain('.git');
});

test("a snapshot takes in the user's edits before it lands", async () => {
  const place = withoutIdentity(scratch(FILES));
  const { workspace, lane, base, build, reopen } = await open(place);
  const commit = await build('echo lucy > a.txt');
  place.write({ 'b.txt': 'user', '../state/snapshot.git/index.lock': '' });
  await reopen();
  expect(await workspace.land(commit)).toEqual({ kind: 'moved' });
  const rebased = await lane.rebase(commit, base, await workspace.head());
  expect(await workspace.land(rebased.commit)).toEqual({ kind: 'landed' });
  expect(['a.txt', 'b.txt'].map(place.read)).toEqual(['lucy\n', 'user']);
});

test('a snapshot holds the files of repositories inside it, and leaves those repositories alone', async () => {
  const place = repository({ 'a.txt': '' });
  place.git('init', '-q', 'inner');
  place.write({ 'inner/x.txt': 'x' });
  const { workspace, build } = await open(place, { vcs: 'snapshot' });
  await workspace.land(await build('echo y >> inner/x.txt'));
  expect([place.read('inner/x.txt'), existsSync(place.path('inner/.git/HEAD'))]).toEqual(['xy\n', true]);
  expect(place.git('rev-list', '--all', '--count')).toBe('1');
});

test('an empty folder is a new project, until it holds code', async () => {
  const { workspace, base, build } = await open(scratch());
  const commits = [
    base,
    await build('touch README.md LICENSE .gitignore idea.txt'),
    await build('touch requirements.txt'),
    await build('touch a.js'),
  ];
  expect(await Promise.all(commits.map(workspace.isNewProject))).toEqual([true, true, false, false]);
});

test('--vcs off edits in place, sees changes, and never restores a file', async () => {
  const place = withoutIdentity(scratch(FILES));
  const { workspace, lane, base, build, paths } = await open(place, { vcs: 'off' });
  expect(lane.directory).toBe(place.root);
  place.write({ 'features.json': '[]', 'progress.md': 'notes' });
  expect(await lane.isTouched()).toBe(false);
  place.write({ 'b.txt': 'edited' });
  expect(await lane.isTouched()).toBe(true);

  const commit = await build('touch c.txt');
  expect(await paths(commit)).toEqual(['b.txt', 'c.txt']);
  await lane.checkOut(base);
  expect([await workspace.isLanded(commit), await workspace.land(commit), await workspace.isLanded(commit)]).toEqual([
    false,
    { kind: 'landed' },
    true,
  ]);
  await expect(lane.revert(commit, commit)).rejects.toThrow('cannot roll back');
  await workspace.removeLanes();
  expect(['b.txt', 'c.txt', 'features.json'].map(place.read)).toEqual(['edited', '', '[]']);
});
