import { expect, test } from 'vitest';
import { changeBoardText } from '../../../source/tasks/board-text.ts';
import { addFeatures, setCancelled, setStatus, splitFeature } from '../../../source/tasks/edit-board.ts';
import { backlogTask, boardIn, draft } from '../support.ts';

function backlog(tasks, others = {}) {
  const files = tasks.map((text, index) => [`backlog/tasks/task-${index + 1} - a.md`, text]);
  return boardIn('backlog/tasks', null, { ...Object.fromEntries(files), ...others });
}

test.each([
  ['as it is', (text) => text],
  ['with CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('a task saved %s is read, and its tick changes its status and its criteria alone', (_how, save) => {
  const text = save(backlogTask(1, 'To Do').replace('Task 1', '>-\n  Store: the\n  jars'));
  const board = backlog([text]);
  const [feature] = board.read().features;
  expect(feature).toMatchObject({
    id: 'TASK-1',
    title: 'Store: the jars',
    description: 'Why 1',
    criteria: ['1 works'],
  });
  const read = () => board.place.read('backlog/tasks/task-1 - a.md');
  setStatus(...board.at, feature.key, 'in_progress');
  expect(read()).toBe(text);
  setStatus(...board.at, feature.key, 'completed');
  expect(read()).toBe(text.replace('To Do', 'Done').replace('[ ]', '[x]'));
  setStatus(...board.at, feature.key, 'pending');
  expect(read()).toBe(text);
});

test('a parent waits for its subtasks, and a completed dependency is met', () => {
  const board = backlog(
    [
      backlogTask(1, 'To Do'),
      backlogTask('1.1', 'To Do', 'parent_task_id: task-1\ndependencies:\n  - task-09\n  - task-3'),
      backlogTask(3, 'To Do', "dependencies: ['task-8']"),
      'Some notes',
    ],
    { 'backlog/completed/task-9 - old.md': '', 'backlog/tasks/epic/task-7 - a.md': '' },
  );
  expect(board.needs()).toEqual([['TASK-1.1'], ['TASK-3'], []]);
  expect(board.problems()).toMatchObject([
    { file: board.place.path('backlog/tasks/task-3 - a.md'), message: 'feature TASK-3: unknown dependency task-8' },
  ]);
  expect(board.warnings()).toEqual([expect.stringContaining('subfolder'), expect.stringContaining('no front matter')]);
});

test("the project's own statuses are read and written", () => {
  const config = { 'backlog/config.yml': `statuses: ["Neu", "Test", "Won't Do", "Fertig"]\n` };
  const board = backlog([backlogTask(1, 'Neu'), backlogTask(2, 'Test'), backlogTask(3, 'Neu')], config);
  setStatus(...board.at, 'backlog-tasks/TASK-1', 'completed');
  expect(setCancelled(...board.at, 'backlog-tasks/TASK-3', true)).toBe(true);
  expect(board.place.read('backlog/tasks/task-1 - a.md')).toContain('status: Fertig\n');
  expect(board.read().features).toMatchObject([{ status: 'completed' }, { held: true }, { cancelled: true }]);
  expect(setCancelled(...backlog([backlogTask(1, 'To Do')]).at, 'backlog-tasks/TASK-1', true)).toBe(false);
});

test('a new feature is a new file, numbered past the completed ones', () => {
  const board = backlog([backlogTask(1, 'To Do')], { 'backlog/completed/task-4 - old.md': '' });
  const title = '../"Lids"\0\n---';
  const add = () => addFeatures(...board.at, null, [draft('a', { title, description: '## Acceptance Criteria' })]);
  expect([add(), add()]).toEqual([['backlog-tasks/TASK-5'], ['backlog-tasks/TASK-5']]);
  expect(board.place.read('backlog/tasks/task-5 - lids.md')).toContain('- [ ] #1 a works\n');
  const parts = splitFeature(...board.at, 'backlog-tasks/TASK-1', [draft('b')]);
  expect(board.read().features).toMatchObject([{ dependencies: parts }, { criteria: ['a works'] }, { id: 'TASK-6' }]);
});

test('what the user saves in the middle of a change to the folder is kept', () => {
  const board = backlog([backlogTask(1, 'To Do'), backlogTask(2, 'To Do')]);
  changeBoardText(board.at[0], (text) => {
    if (!text.includes('Mine')) board.place.write({ 'backlog/tasks/task-2 - a.md': backlogTask('2 Mine', 'To Do') });
    return { text: text.replaceAll('To Do', 'Done') };
  });
  expect(board.column('title')).toEqual(['Task 1', 'Task 2 Mine']);
  expect(board.column('status')).toEqual(['completed', 'completed']);
});
