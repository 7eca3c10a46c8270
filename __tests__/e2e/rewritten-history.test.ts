// A landed feature stays done until there is evidence that it is gone, whatever happens to its commit.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built, CHECKLIST, checklistProject, commitOf, HELD_ON_SECOND, present } from '../support/busy-project.ts';

/** T1 has landed and Lucy is at work on T2 when the user acts. */
async function duringRun(act) {
  const place = checklistProject({ script: HELD_ON_SECOND, files: { 'notes.js': 'old\n' } });
  const start = place.git('rev-parse', 'HEAD');
  const run = place.start('code');
  await place.reached('held');
  act(place, start);
  place.release('go');
  const { exitCode, stderr } = await run;
  expect(exitCode, stderr).toBe(0);
  return { ...place, stderr };
}

async function expectKnown(place) {
  expect(built(place)).toEqual(['T1', 'T2']);
  expect(place.landed()).toEqual(['T1', 'T2']);
  expect(place.read('tasks.md')).toBe('- [x] T1 One\n- [x] T2 Two\n');
  expect((await place.receipt('T1')).verdict).toBe('verified');
  await place.expectExit(0, 'undo', 'T1', '-y');
  expect(present(place)).toEqual([]);
  expect(place.read('tasks.md')).toBe(CHECKLIST);
}

function pushAsColleague(place, start) {
  const theirs = join(place.base, 'theirs');
  place.git('clone', '-q', '.', theirs);
  place.git('-C', theirs, 'reset', '-q', '--hard', start);
  place.write({ [join(theirs, 'theirs.js')]: '' });
  place.git('-C', theirs, 'add', '-A');
  place.git('-C', theirs, 'commit', '-qm', 'Their work');
  return theirs;
}

test('after `git stash && git pull --rebase`, a landed feature is not built again, and can be undone', async () => {
  const place = await duringRun((place, start) => {
    const theirs = pushAsColleague(place, start);
    place.write({ 'notes.js': 'mine\n' });
    place.git('stash');
    place.git('pull', '-q', '--rebase', theirs, 'main');
  });
  await expectKnown(place);
  place.git('stash', 'pop');
  expect(place.read('notes.js')).toBe('mine\n');
});

test('so it is after its commit is amended', async () => {
  const place = await duringRun((place) => {
    place.write({ 'notes.js': 'mine\n' });
    place.git('commit', '--amend', '-qm', 'Say it my way\n\nFeature: T1', 'notes.js');
  });
  await expectKnown(place);
});

test('so it is after its file is renamed', async () => {
  const place = await duringRun((place) => {
    place.git('mv', 'T1.txt', 'moved.txt');
    place.git('commit', '-qm', 'Move it');
  });
  await expectKnown(place);
  expect(place.git('ls-files', '*.txt')).toBe('');
});

test('a feature that was squashed and edited stays done, and the run says that it believed the tick', async () => {
  const place = await duringRun((place, start) => {
    place.git('reset', '--soft', start);
    place.write({ 'T1.txt': 'mine\n' });
    place.commit('Everything');
    place.git('reflog', 'expire', '--expire=now', '--all');
    place.git('gc', '-q', '--prune=now');
  });
  expect(built(place)).toEqual(['T1', 'T2']);
  expect(place.stderr).toMatch(/T1 {2}Its change cannot be found.*stays done/);
  const { attention } = await place.status();
  expect(attention).toContainEqual(
    expect.objectContaining({ feature: 'T1', text: expect.stringMatching(/stays done/) }),
  );
});

test('a run waits for a squash that is half done, and `undo` then takes one feature out of it', async () => {
  const place = checklistProject({
    script: HELD_ON_SECOND,
    files: { 'tasks.md': '- [ ] T1 [P] One\n- [ ] T2 [P] Two\n' },
  });
  const start = place.git('rev-parse', 'HEAD');
  const run = place.start('code', '--parallel', '1');
  await place.reached('held');
  place.git('reset', '--soft', start);
  place.release('go');
  expect((await run).stderr).toContain('T1 has left main, and its files have uncommitted changes');
  place.git('commit', '-qm', 'One, my way');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(built(place)).toEqual(['T1', 'T2']);

  place.git('reset', '--soft', start);
  place.write({ 'mine.js': '' });
  place.commit('Everything\n\nFeature: T1\nFeature: T2');
  place.git('reflog', 'expire', '--expire=now', '--all');
  place.git('gc', '-q', '--prune=now');
  await place.expectExit(0, 'undo', 'T1', '-y');
  expect(place.git('show', '--name-only', '--format=')).toBe('T1.txt\ntasks.md');
  expect(place.read('tasks.md')).toBe('- [ ] T1 [P] One\n- [x] T2 [P] Two\n');
});

test('a revert that keeps the tick opens the feature in the next run, as does a commit that takes the tick off', async () => {
  const place = checklistProject();
  await place.expectExit(0, 'code');
  place.git('revert', '--no-commit', '--strategy-option=ours', commitOf(place, 'T1'));
  place.git('checkout', 'HEAD', '--', 'tasks.md');
  place.git('commit', '--no-edit');
  await place.expectExit(0, 'code');
  expect(built(place)).toEqual(['T1', 'T2', 'T1']);

  place.write({ 'tasks.md': '- [x] T1 One\n- [ ] T2 Two\n' });
  place.commit('Do it again');
  expect((await place.expectExit(0, 'code')).stderr).toContain('because it was committed unticked on main');
  expect(built(place)).toEqual(['T1', 'T2', 'T1', 'T2']);
});

test('a feature stays done on a branch that it was cherry-picked to', async () => {
  const place = checklistProject();
  place.git('branch', 'release');
  await place.expectExit(0, 'code', '--once');
  const landed = commitOf(place, 'T1');
  place.git('switch', '-q', 'release');
  place.commit('Prepare the release');
  place.git('cherry-pick', landed);

  await place.expectExit(0, 'code');
  await expectKnown(place);
});

test('a landed feature that is dropped from the branch is built again before its dependant lands', async () => {
  const place = await duringRun((place, start) => place.git('reset', '-q', '--keep', start));
  expect(place.landed()).toEqual(['T1', 'T2']);
  expect(present(place)).toEqual(['T1', 'T2']);
  expect((await place.status()).features).toMatchObject({ total: 2, completed: 2 });
});

test('a branch that a crash left on an older commit does not take back what has landed since', async () => {
  const place = checklistProject({
    files: { 'tasks.md': '- [ ] T1 [P] One\n- [ ] T2 [P] Two\n' },
    script: {
      peter: ({ feature }, { exists, folder }) =>
        feature === 'T1' && !exists(`${folder}/lenient`)
          ? { findings: [{ severity: 'major', title: 'No' }] }
          : undefined,
    },
  });
  const blockT1 = ['code', '--no-checkpoint', '--max-rounds', '1'];
  await place.expectExit(3, ...blockT1);
  const stale = place.git('rev-parse', 'harness/T1');
  await place.expectExit(0, 'retry', 'T1');
  await place.expectExit(3, ...blockT1);
  place.git('branch', '--force', 'harness/T1', stale);

  place.release('lenient');
  await place.expectExit(0, 'retry', 'T1');
  await place.expectExit(0, 'code');
  expect(present(place)).toEqual(['T1', 'T2']);
});
