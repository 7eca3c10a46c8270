import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeWarning } from '../../source/model/warnings.ts';
import { repository } from '../support/scratch.ts';
import { ANYWHERE, hook, open } from './fixture.ts';

const FILES = { 'a.txt': '1\n2\n3\n4\n5\n6\n', 'features.json': '{}' };

async function attempt(place, message = 'feat: x', signal = undefined) {
  const opened = await open(place);
  opened.shell('echo ugly > new.js');
  const saved = await opened.lane.save(opened.base, 'draft');
  return { ...opened, result: await opened.lane.commit(saved, opened.base, message, signal) };
}

test('a failing hook rejects the commit with its output, and the work stays', async () => {
  const place = repository(FILES);
  hook(place, 'commit-msg', 'echo "bad subject: $(cat "$1")" >&2; exit 1');
  const { result, read } = await attempt(place);
  expect(result).toEqual({ kind: 'rejected', output: 'bad subject: feat: x\n', isAboutMessage: true });
  expect(read('new.js')).toBe('ugly\n');
});

test.each([
  ['stages them', 'for f in $(git diff --cached --name-only -- "*.js"); do echo neat > $f; git add $f; done', 'neat'],
  ['fails for having done so', 'grep -q neat new.js || { echo neat > new.js; exit 1; }', 'neat'],
  ['leaves them unstaged', 'echo neat > new.js', 'ugly'],
  ['stages the board too', 'echo neat | sed "w features.json" > new.js; git add -u', 'neat'],
])('the lane holds what was committed when a hook rewrites files and %s', async (_, script, expected) => {
  const place = repository(FILES);
  hook(place, 'pre-commit', script);
  const { result, read, paths } = await attempt(place);
  expect(place.git('show', `${result.commit}:new.js`)).toBe(expected);
  expect(read('new.js')).toBe(`${expected}\n`);
  expect(await paths(result.commit)).toEqual(['new.js']);
  expect(result.tree).toBe(place.git('rev-parse', `${result.commit}^{tree}`));
});

test('a hook that stages everything does not bring in what setup left', async () => {
  const place = repository(FILES);
  hook(place, 'pre-commit', 'git add -A');
  const { lane, shell, build, paths } = await open(place);
  shell('mkdir node_modules; touch node_modules/x.js yarn.lock');
  await lane.markSetUp('install');
  expect(await paths(await build('touch new.js'))).toEqual(['new.js']);
});

test('a hook that hangs can be stopped', async () => {
  const place = repository(FILES);
  hook(place, 'pre-commit', `touch ${place.base}/started; sleep 600`);
  const stop = new AbortController();
  const pending = attempt(place, 'feat: x', stop.signal);
  await expect.poll(() => existsSync(`${place.base}/started`)).toBe(true);
  stop.abort();
  expect((await pending).result.kind).toBe('rejected');
});

test('hooks that the lane lacks are named', async () => {
  const place = repository(FILES);
  place.write({ '.husky/_/.gitignore': '*' });
  hook(place, 'pre-commit', 'exit 1', '.husky/_');
  place.git('config', 'core.hooksPath', '.husky/_');
  expect((await attempt(place)).result.warnings.map(describeWarning)).toEqual([
    expect.stringContaining('no .husky/_/pre-commit'),
  ]);
});

test('the message stays text', async () => {
  const place = repository(FILES);
  place.git('config', 'commit.cleanup', 'strip');
  const message = '#12 $(touch x) "解析" --amend';
  const { result } = await attempt(place, message);
  expect(place.git('log', '-1', '--format=%s', result.commit)).toBe(message);
});

test('a rebase keeps the message, and a conflict keeps its markers until Lucy removes them', async () => {
  const place = repository(FILES);
  const { workspace, lane, base, build, read, shell } = await open(place);
  const [apart, clashing] = [await build('echo 7 >> a.txt'), await build('echo mine > a.txt')];
  place.write({ 'a.txt': `0\n${FILES['a.txt']}` });
  place.commit();
  const onto = await workspace.head();

  const rebased = await lane.rebase(apart, base, onto);
  expect(rebased.kind).toBe('rebased');
  expect(place.git('log', '-1', '--format=%P %B', rebased.commit)).toBe(`${onto} feat: work\n\nFeature: f1`);
  expect(read('a.txt')).toBe('0\n1\n2\n3\n4\n5\n6\n7\n');

  const conflict = await lane.rebase(clashing, base, onto);
  expect(conflict).toMatchObject({ kind: 'conflict', paths: ['a.txt'] });
  expect(await workspace.violations(onto, conflict.commit, ANYWHERE)).toEqual(['a.txt still holds conflict markers.']);
  shell('echo both > a.txt');
  expect(await workspace.violations(onto, await lane.save(onto, 'x'), ANYWHERE)).toEqual([]);
});

test('a rebase reports a file that the branch has deleted', async () => {
  const place = repository(FILES);
  const { workspace, lane, base, build } = await open(place);
  const commit = await build('echo 7 >> a.txt');
  place.git('rm', '-q', 'a.txt');
  place.commit();
  expect(await lane.rebase(commit, base, await workspace.head())).toMatchObject({ kind: 'conflict', paths: ['a.txt'] });
});
