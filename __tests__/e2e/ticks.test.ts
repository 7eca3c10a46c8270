// The tick travels in the feature's commit, and nothing else of the board does.
import { expect, test } from 'vitest';
import { built, CHECKLIST, checklistProject, commitOf, HELD_ON_SECOND, present } from '../support/busy-project.ts';
import { project } from '../support/project.ts';

const ALL_TICKED = '- [x] T1 One\n- [x] T2 Two\n';

const filesIn = (place, id) => place.git('show', '--name-only', '--format=', commitOf(place, id)).split('\n');

/** The lines of the board that the feature's commit removes and adds. */
const boardDiff = (place, id, board) =>
  place
    .git('show', '--format=', '--unified=0', commitOf(place, id), '--', board)
    .split('\n')
    .filter((line) => /^[-+](?!-- |\+\+ )/.test(line))
    .map((line) => line.replace(/^([-+]) +|,$/g, '$1'));

test("a feature's commit holds its code and its tick, and the checkout stays clean", async () => {
  const place = checklistProject({ script: HELD_ON_SECOND });
  place.start('code');
  await place.reached('held');
  expect(filesIn(place, 'T1')).toEqual(['T1.txt', 'tasks.md']);
  expect(boardDiff(place, 'T1', 'tasks.md')).toEqual(['-- [ ] T1 One', '+- [x] T1 One']);
  expect(place.git('status', '--porcelain', 'tasks.md')).toBe('');
});

test('a planned sprint is committed before its first feature, whose commit holds only its own tick', async () => {
  const place = project({
    features: [],
    script: { robin: (_, { sprint }) => ({ plan: 'The plan.', sprint: sprint('Alpha', 'Beta') }) },
  });
  await place.expectExit(0, 'sprint', 'Two things', '--no-checkpoint');
  await place.expectExit(0, 'code', '--parallel', '2');
  const [first] = place.landed();
  const tick = boardDiff(place, first, 'features.json');
  expect(tick.filter((line) => line === '+"status": "completed"')).toHaveLength(1);
  expect(tick.filter((line) => !line.includes('"status"'))).toEqual([]);
  expect(filesIn(place, first)).toEqual(['features.json', `${first}.txt`]);
  const { sprints } = JSON.parse(place.git('show', `${commitOf(place, first)}:features.json`));
  expect(sprints.flatMap(({ features }) => features.map(({ status }) => status)).sort()).toEqual([
    'completed',
    'pending',
  ]);
});

test('ticks on adjacent lines cost no turn when they land, and either can be undone', async () => {
  const place = checklistProject({ files: { 'tasks.md': '- [ ] T1 [P] One\n- [ ] T2 [P] Two\n' } });
  await place.expectExit(0, 'code', '--parallel', '2');
  expect(place.calls().sort()).toEqual(['lucy T1 1', 'lucy T2 1', 'peter T1 1', 'peter T2 1']);
  expect(boardDiff(place, 'T1', 'tasks.md')).toEqual(['-- [ ] T1 [P] One', '+- [x] T1 [P] One']);
  expect(boardDiff(place, 'T2', 'tasks.md')).toEqual(['-- [ ] T2 [P] Two', '+- [x] T2 [P] Two']);

  await place.expectExit(0, 'undo', 'T1', '-y');
  expect(present(place)).toEqual(['T2']);
  expect(place.git('show', 'HEAD:tasks.md')).toBe('- [ ] T1 [P] One\n- [x] T2 [P] Two');
});

test('staged and unstaged edits of the board stay as they were, and `git commit -a` keeps the ticks', async () => {
  const place = checklistProject();
  place.write({ 'tasks.md': `# Staged\n${CHECKLIST}` });
  place.git('add', 'tasks.md');
  place.write({ 'tasks.md': `# Staged\n${CHECKLIST}\nNot staged\n` });
  await place.expectExit(0, 'code');

  const stored = (revision) => `${place.git('show', `${revision}:tasks.md`)}\n`;
  expect(stored('HEAD')).toBe(ALL_TICKED);
  expect(stored('')).toBe(`# Staged\n${ALL_TICKED}`);
  expect(place.read('tasks.md')).toBe(`# Staged\n${ALL_TICKED}\nNot staged\n`);
  place.git('commit', '-qam', 'My notes');
  expect(stored('HEAD')).toBe(`# Staged\n${ALL_TICKED}\nNot staged\n`);
});

test('an entry that the user has not committed is ticked on disk alone', async () => {
  const place = checklistProject({ files: { 'tasks.md': '- [ ] T1 One\n' } });
  place.write({ 'tasks.md': CHECKLIST });
  await place.expectExit(0, 'code');
  expect(place.read('tasks.md')).toBe(ALL_TICKED);
  expect(filesIn(place, 'T1')).toEqual(['T1.txt', 'tasks.md']);
  expect(filesIn(place, 'T2')).toEqual(['T2.txt']);
});

test.each([
  ['untracked', {}],
  ['ignored', { '.gitignore': 'tasks.md\n' }],
])('a board that is %s is ticked on disk, and undo unticks it', async (_name, files) => {
  const place = project({ features: null, files });
  place.write({ 'tasks.md': CHECKLIST });
  await place.expectExit(0, 'code', '--once');
  await place.expectExit(0, 'code');
  expect(built(place)).toEqual(['T1', 'T2']);
  expect(place.read('tasks.md')).toBe(ALL_TICKED);
  expect(filesIn(place, 'T1')).toEqual(['T1.txt']);

  await place.expectExit(0, 'undo', 'T2', '-y');
  expect(place.read('tasks.md')).toBe('- [x] T1 One\n- [ ] T2 Two\n');
});

test.each([
  ['skip', '- [x] T1 One\n', ['T1']],
  ['approve', '- [x] T1 One\n', []],
])('Lucy gains nothing by ticking her story in the checkout: the user may %s it', async (choice, board, landed) => {
  const place = checklistProject({
    files: { 'tasks.md': '- [ ] T1 One\n' },
    script: {
      lucy(_, { exists, folder, mark, write }) {
        if (!exists(`${folder}/ticked`)) write(`${folder}/project/tasks.md`, '- [x] T1 One\n');
        mark('ticked');
      },
    },
  });
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'problem', feature: 'T1' });
  expect(place.git('show', 'HEAD:tasks.md')).toBe('- [ ] T1 One');

  await place.expectExit(0, choice);
  await place.expectExit(0, 'resume');
  expect(place.read('tasks.md')).toBe(board);
  expect(place.landed()).toEqual(landed);
});

test('a renumbering that is not committed keeps no tick out of its commit, so a stash loses none', async () => {
  const place = checklistProject();
  place.write({ 'tasks.md': '- [ ] T2 One\n- [ ] T3 Two\n' });
  await place.expectExit(0, 'code');
  place.git('stash');
  expect(place.read('tasks.md')).toBe(ALL_TICKED);
});
