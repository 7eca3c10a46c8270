import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openWork } from '../../source/workspace/read-work.ts';
import {
  createRepository,
  currentBranch,
  dirtyPaths,
  excludePrivately,
  gitState,
  hasIdentity,
  ignoredLocalFiles,
  listFiles,
} from '../../source/workspace/repository.ts';
import { repository, scratch } from '../support/scratch.ts';
import { enter, projectIn } from './fixture.ts';

test('a folder without git', async () => {
  const { root } = enter(scratch({ 'a/b.js': '', 'node_modules/x.js': '', '.agent-harness/x': '', '.env': '' }));
  await excludePrivately(root, ['a']);
  const answers = await Promise.all(
    [gitState, currentBranch, dirtyPaths, ignoredLocalFiles, listFiles].map((ask) => ask(root)),
  );
  expect(answers).toEqual(['none', null, null, ['.env'], ['.env', 'a/b.js']]);
});

test('a folder that the repository around it ignores has no git', async () => {
  const place = enter(repository({ '.gitignore': 'scratch/\n', 'scratch/app/a.js': '' }));
  expect(await gitState(place.path('scratch/app'))).toBe('none');
});

test.each([
  [['ours.md', 'ignored', 'missing'], 'ours.md'],
  [[], ''],
])('the first commit of %j holds nothing else', async (files, expected) => {
  const place = enter(scratch({ 'ours.md': '', ignored: '', staged: '', '.gitignore': 'ignored' }));
  place.git('init', '-q');
  place.git('add', 'staged');
  expect(await gitState(place.root)).toBe('unborn');
  await createRepository(place.root, files);
  expect([await gitState(place.root), await currentBranch(place.root)]).toEqual(['ready', 'main']);
  expect([place.git('ls-tree', '--name-only', 'HEAD'), place.git('diff', '--cached', '--name-only')]).toEqual([
    expected,
    'staged',
  ]);
});

test('no repository is made without an identity', async () => {
  const place = enter(scratch({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' }));
  expect(await hasIdentity(place.root)).toBe(false);
  await expect(createRepository(place.root, [])).rejects.toThrow('user.email');
  expect(await gitState(place.root)).toBe('none');
});

test('paths are those of the project, not of the monorepo', async () => {
  const place = enter(
    repository({ 'app/kept': '', 'app/gone': '', 'other/x': '', '.gitignore': '.env*\n.npmrc\nnode_modules\n' }),
  );
  const root = place.path('app');
  place.write({
    'other/x': '1',
    '.env': '',
    'app/新 建/a': '',
    'app/[a] b': '',
    'app/.env.local': '',
    'app/api/.npmrc': '',
    'app/node_modules/p/.env': '',
  });
  rmSync(place.path('app/gone'));
  await excludePrivately(root, ['[a] b']);
  await excludePrivately(root, ['[a] b']);
  expect(place.read('.git/info/exclude').match(/app/g)).toHaveLength(1);
  expect(await dirtyPaths(root)).toEqual(['gone', '新 建/a']);
  expect(await listFiles(root)).toEqual(['kept', '新 建/a']);
  expect(await ignoredLocalFiles(root)).toEqual(['.env.local', 'api/.npmrc']);
});

test("a diff is plain and bounded, whatever the user's settings", async () => {
  const place = enter(repository({ 'app/a': '' }));
  place.git('config', 'color.ui', 'always');
  place.git('config', 'diff.external', 'missing');
  place.write({ 'app/文.txt': 'line\n'.repeat(1_000_000) });
  place.commit();
  const diff = await (await openWork(projectIn(place, 'app'), false)).diff('HEAD^', 'HEAD');
  expect(diff).toMatch(/^diff --git a\/app\/文.txt/);
  expect(diff.length).toBeLessThan(2_000_100);
  expect(diff.slice(-100)).toContain('cut off');
});
