// What git shows of a landed feature after the user has worked on the branch, and what `undo` then takes out.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { open } from './fixture.ts';

const lines = (...names) => `${names.join('\n')}\n`;
const LIST = lines(...'abcdefghijkl');
const FILES = { 'list.txt': LIST, 'mine.txt': 'old\n' };
const PRUNE = 'git reflog expire --expire=now --all; git gc -q --prune=now';
const SQUASH = 'git reset -q --soft start; git commit -qm Everything';

/** `one` adds a file and edits the top of the list. `two` adds a file and edits the bottom. */
const FEATURES = {
  one: 'printf "one\\n\\0\\377" > one.bin; sed "s/^b$/b by one/" list.txt > new; cat new > list.txt; rm new',
  two: 'echo two > two.txt; sed "s/^k$/k by two/" list.txt > new; cat new > list.txt; rm new',
};

async function landed(scripts = FEATURES) {
  const place = repository(FILES);
  place.git('tag', 'start');
  const { workspace, reopen, build } = await open(place);
  const features = {};
  for (const [id, script] of Object.entries(scripts)) {
    const base = await workspace.head();
    const commit = await build(script, { on: base, message: `feat: ${id}\n\nFeature: ${id}` });
    await workspace.land(commit);
    await workspace.recordChange({ base, commit });
    features[id] = { id, landed: { base, commit }, latest: { base, commit }, paths: [], since: Date.now() - 60_000 };
  }
  return {
    place,
    features,
    user: (script) => execFileSync('sh', ['-ec', script], { cwd: place.root, env: place.env, stdio: 'pipe' }),
    find: async (id) => (await reopen()).findFeature(features[id]),
    async takeOut(...ids) {
      const fresh = await reopen();
      const request = { features: ids.map((id) => features[id]), head: await fresh.head(), message: 'Undo' };
      const removal = await fresh.takeOut(0, request);
      if (removal.kind === 'reverted') await fresh.land(removal.commit);
      return removal;
    },
    files: () => place.git('ls-files').split('\n'),
  };
}

const ALONE = { one: 'echo one > one.txt' };
const EDIT = 'sed "s/by one/by me/" list.txt > new; cat new > list.txt; rm new';

test.each([
  ['squashed and pruned', `${SQUASH}; ${PRUNE}`, { hasCommit: false, code: 'there' }],
  ['squashed and edited', `${EDIT}; git add -A; ${SQUASH}`, { hasCommit: false, code: 'changed' }],
  ['squashed with its trailer', `${SQUASH} -m "Feature: one"; ${PRUNE}`, { hasCommit: true, isReverted: false }],
  ['dropped', `git rebase -q --onto start HEAD~; ${PRUNE}`, { hasCommit: false, code: 'absent', isUncommitted: false }],
  ['half squashed', 'git reset -q --soft start', { hasCommit: false, code: 'absent', isUncommitted: true }],
  ['reverted', 'git revert --no-edit HEAD~', { isReverted: true, code: 'backed_out' }],
  ['reverted twice', 'git revert --no-edit HEAD~; git revert --no-edit HEAD', { isReverted: false, hasCommit: true }],
  ['reverted in a squash', `${SQUASH} -m "Feature: one"; git revert --no-edit HEAD`, { isReverted: true }],
  ['reverted in a squash with no trailer', `${SQUASH}; git revert --no-edit HEAD`, { isReverted: true }],
])('a feature that was %s', async (_name, script, traces) => {
  const { user, find } = await landed();
  user(script);
  expect(await find('one')).toMatchObject(traces);
});

test.each([
  ['renamed', 'git mv one.txt moved.txt; git commit -qm Move', { hasCommit: true, code: 'changed' }],
  ['renamed in an amend', 'git mv one.txt moved.txt; git commit -q --amend --no-edit', { hasCommit: true }],
  ['renamed in a squash', `git mv one.txt moved.txt; ${SQUASH}`, { hasCommit: false, code: 'changed' }],
  ['reverted with no word of it', 'git revert -n HEAD; git commit -qm Oops', { code: 'backed_out' }],
  ['deleted among other work', 'git rm -q one.txt; echo new > mine.txt; git commit -qam Tidy', { code: 'absent' }],
  ['deleted by a later feature', 'git rm -q one.txt; git commit -qm New -m "Feature: two"', { code: 'changed' }],
])("a feature's only file that was %s", async (_name, script, traces) => {
  const { user, find } = await landed(ALONE);
  user(script);
  expect(await find('one')).toMatchObject({ isReverted: false, ...traces });
});

test.each([
  ['an older commit that a rebase made new', 'git reset -q --hard start; echo older > mine.txt', false],
  ['its own commit, reworded', 'git reset -q --soft start', true],
])('a trailer on %s', async (_name, script, hasCommit) => {
  const { user, find } = await landed({ one: 'echo one > mine.txt' });
  user(`${script}; git commit -qam "Other words" -m "Feature: one"`);
  expect(await find('one')).toMatchObject({ hasCommit });
});

test('its commit is still known by its subject after an amend has edited all of its files', async () => {
  const { user, find } = await landed(ALONE);
  user('echo mine > one.txt; git commit -qa --amend --no-edit');
  expect(await find('one')).toMatchObject({ hasCommit: true, code: 'changed' });
});

test.each([
  ['a squash', `echo new > mine.txt; git add -A; ${SQUASH} -m "Feature: one" -m "Feature: two"`],
  ['a squash with no trailer', `echo new > mine.txt; git add -A; ${SQUASH}`],
  ['an amend', 'echo new > mine.txt; git commit -qa --amend --no-edit'],
])('after %s and a prune, each feature comes out alone', async (_name, script) => {
  const { place, features, user, takeOut, files, find } = await landed();
  user(`${script}; ${PRUNE}`);
  expect(() => place.git('cat-file', '-e', features.two.landed.commit)).toThrow();

  await takeOut('two');
  expect(files()).toEqual(['list.txt', 'mine.txt', 'one.bin']);
  expect(place.read('list.txt')).toBe(LIST.replace('b', 'b by one'));
  expect(await find('one')).toMatchObject({ isReverted: false, code: 'there' });
  await takeOut('one');
  expect([files(), place.read('list.txt'), place.read('mine.txt')]).toEqual([['list.txt', 'mine.txt'], LIST, 'new\n']);
  expect(place.git('fsck', '--no-dangling')).toBe('');
});

test('its files are followed through renames, and a file with the same content stays', async () => {
  const { place, user, takeOut, files } = await landed({ ...FEATURES, twin: 'cat two.txt > twin.txt' });
  user('mkdir lib; git mv two.txt list.txt lib; git commit -qm Move; git mv lib src; git commit -qm Again');
  await takeOut('two');
  expect(files()).toEqual(['mine.txt', 'one.bin', 'src/list.txt', 'twin.txt']);
  expect(place.read('src/list.txt')).toBe(LIST.replace('b', 'b by one'));
});

test('several features come out in one commit, though one renamed the file of another', async () => {
  const { place, takeOut, files } = await landed({ ...ALONE, two: 'cat one.txt > two.txt; rm one.txt mine.txt' });
  const before = place.git('rev-parse', 'HEAD');
  await takeOut('two', 'one');
  expect([files(), place.git('rev-parse', 'HEAD~')]).toEqual([['list.txt', 'mine.txt'], before]);
});

test.each([
  ['its line was edited in a squash', `${EDIT}; git add -A; ${SQUASH}`, { kind: 'conflict', paths: ['list.txt'] }],
  ['its file went in a squash', `git mv one.bin other.bin; ${SQUASH}`, { kind: 'lost', paths: ['one.bin'] }],
  ['it was reverted already', 'git revert --no-edit HEAD~', { kind: 'lost' }],
])('it is refused if %s', async (_name, script, refusal) => {
  const { user, takeOut } = await landed();
  user(script);
  expect(await takeOut('one')).toMatchObject(refusal);
});

test("it is refused if a file that it deleted would replace the user's folder", async () => {
  const { user, takeOut } = await landed({ one: 'rm mine.txt' });
  user('mkdir mine.txt; echo new > mine.txt/notes; git add -A; git commit -qm Notes');
  expect(await takeOut('one')).toMatchObject({ kind: 'lost' });
});

test('with no record, as from release 0.1, its own commit serves until git prunes it', async () => {
  const { place, user, takeOut, files } = await landed();
  rmSync(place.path('.git/harness/landed'), { recursive: true });
  user(`${SQUASH} -m "Feature: one"`);
  await takeOut('two');
  expect(files()).toEqual(['list.txt', 'mine.txt', 'one.bin']);
  user(PRUNE);
  expect(await takeOut('one')).toEqual({ kind: 'unrecorded', id: 'one' });
});
