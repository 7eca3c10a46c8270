// A landed feature is known by its trailer and its content, whatever happens to its commit id.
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
  return place;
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

test('so it is on a branch that it was cherry-picked to', async () => {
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
