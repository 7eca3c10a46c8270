import { chmodSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CUT_OFF, readPatch } from '../../source/text/diff.ts';
import { addedLines } from '../../source/workspace/added-lines.ts';
import { gitIn } from '../../source/workspace/git.ts';
import { openHistory, patchOf } from '../../source/workspace/history.ts';
import { scratch } from '../support/scratch.ts';

/** A repository whose last commit is what `edit` did to these files. */
function edited(files, edit) {
  const place = scratch(files);
  place.git('init', '-q');
  place.git('config', 'diff.suppressBlankEmpty', 'true');
  place.commit();
  edit(place);
  place.commit();
  return gitIn(place.root, place.env);
}

const shown = ({ path, remarks, hunks }) => [
  path,
  ...remarks,
  ...hunks.flat().map(({ shownNumber, sign, text }) => `${shownNumber}${sign}${text}`),
];

test("every kind of change in git's patch is read, whatever the file is called", async () => {
  const files = { 'a "b".sql': '-- old', binary: '\0', gone: 'x\n', old: 'moved\n', script: 's\n', z: 'one\n\n' };
  const git = edited(files, (place) => {
    place.write({ 'a "b".sql': '++ new\r\n@@ -1 +1 @@\n', binary: '\0\0', z: 'two\n\n' });
    rmSync(place.path('gone'));
    renameSync(place.path('old'), place.path('new é'));
    chmodSync(place.path('script'), 0o755);
  });
  expect(readPatch(await patchOf(git, 'HEAD^', 'HEAD')).map(shown)).toEqual([
    ['a "b".sql', '1--- old', '1+++ new\r', '2+@@ -1 +1 @@'],
    ['binary', 'binary file'],
    ['gone', 'deleted file', '1-x'],
    ['new é', 'renamed from old'],
    ['script', 'new mode 100755'],
    ['z', '1-one', '1+two', '2 '],
  ]);
});

test('a patch that was cut off anywhere is read up to there, and says so', async () => {
  const git = edited({ a: '1\n2\n', b: '3\n4\n' }, (place) => place.write({ a: '5\n6\n', b: '7\n8\n' }));
  const patch = await patchOf(git, 'HEAD^', 'HEAD');
  for (let end = patch.indexOf('diff --git a/b') + 'diff --git '.length; end < patch.length; end++) {
    const files = readPatch(`${patch.slice(0, end)}\n${CUT_OFF}`);
    expect(files[0].hunks.flat()).toHaveLength(4);
    expect(files.at(-1).remarks).toEqual([CUT_OFF]);
  }
});

test('the added lines of two files are kept apart, though a patch spells their names alike', async () => {
  const git = edited({ other: '' }, (place) => place.write({ key: 'first\n', 'key ': 'second\n' }));
  const history = openHistory(git, { home: '', signs: false });
  const added = await addedLines({ git, history, prefix: '' }, 'HEAD^', 'HEAD', await history.changes('HEAD^', 'HEAD'));
  expect(added.map(({ path, text }) => [path, text])).toEqual([
    ['key', 'first'],
    ['key ', 'second'],
  ]);
});
