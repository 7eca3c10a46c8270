import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { boardOf, project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const CHAIN = ['a', { id: 'b', dependencies: ['a'] }, 'other', { id: 'c', dependencies: ['b'] }];
const present = (place) => ['a', 'b', 'c', 'other'].filter((id) => existsSync(place.path(`${id}.txt`)));
const standing = (place) => [place.git('rev-parse', 'HEAD'), place.git('status', '--porcelain'), place.statuses()];

test('undo lists the dependents, asks, reverts them in a new commit and reopens them', async () => {
  const place = project({ features: CHAIN });
  await place.expectExit(0, 'code');
  const before = standing(place);

  const { stderr } = await place.expectExit(2, 'undo', 'a');
  expect(stderr).toMatch(/c Feature c\n.*b Feature b\n.*a Feature a\n.*pass -y/);
  const terminal = openTerminal(place, ['undo', 'a']);
  await terminal.waitFor('Undo them?');
  terminal.press(`n${KEY.enter}`);
  await terminal.exited;
  expect(standing(place)).toEqual(before);

  await place.expectExit(0, 'undo', 'a', '-y');
  expect(present(place)).toEqual(['other']);
  expect(place.statuses()).toEqual({ a: 'pending', b: 'pending', c: 'pending', other: 'completed' });
  expect(place.git('log', '--reverse', '--format=%s', `${before[0]}..`)).toBe(
    'revert: c, b, a\nchore: update the board',
  );
  expect(place.git('merge-base', before[0], 'HEAD')).toBe(before[0]);
  expect(place.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect((await place.expectExit(2, 'undo', 'a', '-y')).stderr).toContain('no commit to revert');

  await place.expectExit(0, 'code');
  expect(present(place)).toEqual(['a', 'b', 'c', 'other']);
});

test.each([
  ['a later commit conflicts', /conflicts with later commits.*a\.txt/, { 'a.txt': 'mine\n' }, true],
  ['the gates fail without it', /Gates fail on the reverted tree/, { 'needs-a': '' }, true],
  ['the user is editing its file', /uncommitted changes to a\.txt/, { 'a.txt': 'mine\n' }, false],
])('nothing changes when %s', async (_name, reason, files, isCommitted) => {
  const place = project({ config: { gates: [{ name: 'test', run: 'test -e a.txt || test ! -e needs-a' }] } });
  await place.expectExit(0, 'code');
  place.write({ ...files, 'main.js': '' });
  if (isCommitted) place.commit('Mine');
  const before = standing(place);

  expect((await place.expectExit(1, 'undo', 'a', '-y')).stderr).toMatch(reason);
  expect(standing(place)).toEqual(before);
  expect((await place.receipt('a')).status).toBe('completed');
});

test('a dependent that is under way does not land on the undone feature', async () => {
  const place = project({
    features: CHAIN.slice(0, 2),
    script: {
      async lucy({ feature }, { mark, until }) {
        mark(`at-${feature}`);
        if (feature === 'b') await until('go');
      },
    },
  });
  const run = place.start('code');
  await place.reached('at-b');
  await place.expectExit(0, 'undo', 'a', '-y');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.landed()).toEqual(['a', 'a', 'b']);
});

test('undo follows a run to its --branch, and leaves the checkout alone', async () => {
  const place = project();
  const main = place.git('rev-parse', 'HEAD');
  await place.expectExit(0, 'code', '--branch', 'work');
  await place.expectExit(0, 'undo', 'a', '-y');
  expect(place.git('log', '--format=%s', 'main..work')).toBe('revert: a\nfeat: Feature a');
  expect(place.git('rev-parse', 'HEAD')).toBe(main);
  expect(place.statuses()).toEqual({ a: 'pending' });
});

test("undo unticks another tool's board, and works without git", async () => {
  const place = project({
    features: null,
    git: false,
    files: { 'tasks.md': '- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n' },
  });
  await place.expectExit(0, 'code');
  await place.expectExit(0, 'undo', 'T2', '-y');
  expect(place.read('tasks.md')).toBe('- [x] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n');
  expect(['T1', 'T2', 'T3'].filter((id) => existsSync(place.path(`${id}.txt`)))).toEqual(['T1']);
});

test.each([
  ['committed', true],
  ['on disk alone', false],
])('after a renumbering that is %s, undo opens the feature that has the number now', async (_name, isCommitted) => {
  const place = project({ features: null, files: { 'tasks.md': '- [ ] T1 [P] One\n- [ ] T2 [P] Two\n' } });
  await place.expectExit(0, 'code');
  place.write({ 'tasks.md': '- [x] T1 [P] By hand\n- [x] T2 [P] One\n- [x] T3 [P] Two\n' });
  if (isCommitted) place.commit('Renumber');

  await place.expectExit(0, 'undo', 'T2', '-y');
  expect(place.git('ls-files', '*.txt')).toBe('T2.txt');
  expect(place.read('tasks.md')).toBe('- [x] T1 [P] By hand\n- [ ] T2 [P] One\n- [x] T3 [P] Two\n');
  expect(place.git('show', 'HEAD:tasks.md').match(/\[ \].*/g)).toEqual([expect.stringContaining('One')]);
  expect((await place.status()).features).toMatchObject({ completed: 2, pending: 1 });
});

async function killAtLanding(place) {
  const killer = `--import ${join(import.meta.dirname, '../forge/flows/kill-at.mjs')}`;
  Object.assign(place.env, { NODE_OPTIONS: killer, KILL_IN: 'code', KILL_AT: 'landing_started' });
  expect((await place.harness('code')).stderr).toContain('Killed at landing_started');
}

const rebase = ({ git }, start) =>
  git('rebase', '--autostash', git('commit-tree', '-p', start, '-m', 'Their work', `${start}^{tree}`));

test('a rebased copy of an undone commit is not taken for a landing that a kill cut short', async () => {
  const place = project({ features: ['a'] });
  const start = place.git('rev-parse', 'HEAD');
  await place.expectExit(0, 'code');
  await place.expectExit(0, 'undo', 'a', '-y');
  await killAtLanding(place);
  rebase(place, start);

  const turns = place.calls();
  await place.expectExit(0, 'resume');
  expect(place.calls()).toEqual(turns);
  expect((await place.receipt('a')).commit).toBe(place.git('log', '-1', '--format=%H', '--grep=^Feature: a'));
});

test('a rebased commit of an older feature with the same id is not taken for that landing either', async () => {
  const place = project({
    features: ['a'],
    files: { 'latest.txt': 'none\n' },
    script: {
      lucy(_, { read, write }) {
        const name = read('latest.txt') === 'none\n' ? 'first' : 'second';
        write('latest.txt', `${name}\n`);
        write(`${name}.txt`, `${name}\n`);
        return { outcome: 'done', summary: name };
      },
    },
  });
  const start = place.git('rev-parse', 'HEAD');
  await place.expectExit(0, 'code');
  place.write({ 'features.json': boardOf([{ id: 'a', title: 'Other work' }]) });
  place.commit();
  await killAtLanding(place);
  rebase(place, start);

  await place.expectExit(0, 'resume');
  expect(place.git('ls-files', '*.txt').split('\n')).toEqual(['first.txt', 'latest.txt', 'second.txt']);
});
