import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { backlogTask } from '../tasks/support.ts';

test('a Kiro spec is picked, its uncommitted documents reach Lucy and Peter, and only ticks change', async () => {
  const tasks = '- [-] 1. Lids\n  - [ ] 1.1 Close\n    - _Requirements: 1.1_\n  - [ ]* 1.2 Polish\n';
  const files = { '.kiro/specs/lids/tasks.md': tasks, '.kiro/specs/other/tasks.md': '- [ ] 1. Other\n' };
  const place = project({ features: null, files, config: { gates: [] } });
  place.write({
    '.kiro/specs/lids/requirements.md': '### Requirement 1\n1. A lid SHALL close\n',
    '.kiro/specs/lids/design.md': 'Lids are metric.',
  });
  expect((await place.expectExit(2, 'code')).stderr).toContain('lids, other. Pick one with --sprint');
  await place.expectExit(0, 'code', '--sprint', 'lids');
  expect(place.calls()).toEqual(['lucy 1 1', 'peter 1 1']);
  for (const { prompt } of place.turns()) expect(prompt).toMatch(/Lids are metric.*1\. A lid SHALL close \(req/s);
  expect(place.read('.kiro/specs/lids/tasks.md')).toBe(tasks.replace(/\[[ -]\] /g, '[x] '));
  expect(place.git('status', '--porcelain', '--untracked-files=no')).toBe('');

  // The other spec is the active one by now.
  const { attention } = await place.status();
  await place.expectExit(0, 'test');
  expect(place.turns().at(-1).prompt).toMatch(/Lids are metric.*### 1: Lids/s);
  expect(attention).toMatchObject([{ kind: 'unverified', feature: '1' }]);
  expect((await place.status()).attention).toEqual(attention);
});

const [ONE, TWO] = ['backlog/tasks/task-1 - Störe.md', 'backlog/tasks/task-2 - List.md'];
const BACKLOG = { [ONE]: backlogTask(1, 'To Do'), [TWO]: backlogTask(2, 'To Do', 'dependencies: [task-1]') };
const ticked = (text) => text.replace('To Do', 'Done').replace('[ ]', '[x]');

test("a Backlog.md task is ticked in its feature's commit, beside the user's edits, and undone", async () => {
  const place = project({ features: null, files: BACKLOG });
  place.write({ [ONE]: `${BACKLOG[ONE]}Mine\n`, [TWO]: `${BACKLOG[TWO]}Mine\n` });
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['TASK-1', 'TASK-2']);
  expect(`${place.git('show', `HEAD~:${ONE}`)}\n`).toBe(ticked(BACKLOG[ONE]));
  expect(place.read(TWO)).toBe(`${ticked(BACKLOG[TWO])}Mine\n`);

  await place.expectExit(0, 'undo', '-y', 'TASK-1');
  for (const file of [ONE, TWO]) {
    expect(`${place.git('show', `HEAD:${file}`)}\n`).toBe(BACKLOG[file]);
    expect(place.read(file)).toBe(`${BACKLOG[file]}Mine\n`);
  }
  expect(place.git('diff', '--cached', '--name-only')).toBe('');
});

test("with --branch, Backlog.md's ticks go on that branch", async () => {
  const place = project({ features: null, files: BACKLOG });
  await place.expectExit(0, 'code', '--once', '--branch', 'work');
  expect(await place.status()).toMatchObject({ features: { completed: 1 }, next_feature: 'TASK-2' });
  expect(place.git('status', '--porcelain')).toBe('');
  expect(place.read(ONE)).toBe(BACKLOG[ONE]);
});

const PARTLY_DONE = '- [ ] T1 Lids\n  - [x] Close\n  - [ ] Open\n';
const subtasks = [
  { id: 1, title: 'Close', status: 'done' },
  { id: 2, title: 'Open', status: 'pending' },
];
test.each([
  ['a checklist', 'tasks.md', PARTLY_DONE, 'T1', {}],
  [
    'a task that needed no commit',
    'tasks.md',
    PARTLY_DONE,
    'T1',
    { lucy: () => ({ outcome: 'done', summary: 'There' }) },
  ],
  ['Backlog.md', ONE, BACKLOG[ONE].replace('- [ ] #1', '- [x] #2 Done before\n- [ ] #1'), 'TASK-1', {}],
  [
    'Task Master',
    '.taskmaster/tasks/tasks.json',
    JSON.stringify({ tasks: [{ id: 1, title: 'Lids', status: 'pending', subtasks }] }),
    '1',
    {},
  ],
])('in %s, undo keeps the subtasks that were ticked before', async (_name, file, text, id, script) => {
  const place = project({ features: null, files: { [file]: text }, script });
  await place.expectExit(0, 'code');
  expect(place.read(file)).not.toMatch(/\[ \]|pending/);
  await place.expectExit(0, 'undo', '-y', id);
  expect([place.read(file), place.git('status', '--porcelain')]).toEqual([text, '']);
});

test('an idea gets a board of its own beside a backlog, which is neither edited nor built', async () => {
  const place = project({ features: null, files: BACKLOG });
  const { stderr } = await place.expectExit(0, 'run', 'Labels', '--phases', 'plan,code', '--no-checkpoint');
  expect(stderr).toMatch(/Created features.json for the plan.*--board/);
  expect([place.git('ls-files', 'backlog').split('\n').length, place.read(ONE)]).toEqual([2, BACKLOG[ONE]]);
  expect(place.landed()).toEqual(Object.keys(place.statuses()));
});
