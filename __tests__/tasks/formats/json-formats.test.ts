import { describe, expect, test } from 'vitest';
import { addFeatures, saveSprint, setCancelled, setStatus, splitFeature } from '../../../source/tasks/edit-board.ts';
import { BOARDS, boardIn, draft } from '../support.ts';

test.each(['ralph', 'feature-list', 'checklist'])('%s has no word for in progress or blocked', (format) => {
  const { name, text } = BOARDS[format];
  const board = boardIn(name, text);
  for (const status of ['in_progress', 'blocked']) setStatus(...board.at, board.column('key')[1], status, 'Why');
  expect(board.text()).toBe(text);
});

describe('Ralph', () => {
  const story = (id, priority, passes = false) => ({ id, title: id, priority, passes });

  test('stories wait by priority, and a completed one lets none jump the queue', () => {
    const userStories = [story('c', 10), story('a', 1), story('b', '2', true), story('d')];
    expect(boardIn('prd.json', { userStories }).needs()).toEqual([['a', 'b'], [], ['a'], ['c']]);
  });

  test('commands reach the notes, the branch is offered, and keys outlive a new project name', () => {
    const prd = { branchName: 'ralph/x', verificationCommands: { lint: 'make lint' }, userStories: [story('a', 1)] };
    for (const project of ['One', 'Two']) {
      expect(boardIn('prd.json', { ...prd, project }).read()).toMatchObject({
        name: project,
        suggestedBranch: 'ralph/x',
        features: [{ key: 'prd/a', notes: expect.stringContaining('lint: make lint') }],
      });
    }
  });
});

describe('feature_list.json', () => {
  test('steps are the criteria where there are no others, and else reach the notes', () => {
    const { features } = boardIn('list.json', [
      { name: 'Both', steps: ['Open it'], acceptance: ['It opens'] },
      { name: 'Null', acceptance_criteria: null, steps: ['Close it'] },
    ]).read();
    expect(features).toMatchObject([
      { criteria: ['It opens'], notes: 'Steps:\nOpen it' },
      { criteria: ['Close it'], notes: '' },
    ]);
  });

  test.each([
    [['failing'], 'passing'],
    [['todo', 'Done'], 'Done'],
    [['pending'], 'completed'],
  ])('with the words %j, done is %s', (words, done) => {
    const board = boardIn('list.json', { features: words.map((status, id) => ({ id, name: 'N', status })) });
    setStatus(...board.at, 'list/0', 'completed');
    expect(board.json().features[0]).toEqual({ id: 0, name: 'N', status: done });
    setStatus(...board.at, 'list/0', 'pending');
    expect(board.json().features[0].status).toBe(words[0]);
  });

  test('reopening clears both ways of saying done', () => {
    const board = boardIn('list.json', [{ id: 1, passes: true, status: 'done' }]);
    setStatus(...board.at, 'list/1', 'pending');
    expect(board.column('status')).toEqual(['pending']);
  });

  test('without ids, a key does not depend on position, and new features get no id', () => {
    const [a, b] = ['A', 'B'].map((name) => ({ name, acceptance: ['Works'], passes: false }));
    const board = boardIn('list.json', [a, b]);
    const keys = board.column('key');
    expect(boardIn('list.json', [b, a]).column('key')).toEqual(keys.toReversed());
    const parts = splitFeature(...board.at, keys[1], [draft('x')]);
    expect(board.json()[1]).toEqual({ name: 'Build x', acceptance: ['x works'], passes: false });
    expect(board.read().features[2]).toMatchObject({ key: keys[1], dependencies: parts });
  });

  test('without ids, a fix that comes back is a new feature with a new key', () => {
    const board = boardIn('list.json', [{ name: 'A', passes: true }]);
    const seen = new Set();
    for (let round = 0; round < 3; round++) {
      const [key] = addFeatures(...board.at, null, [draft('fix')]);
      expect(board.read().features.at(-1)).toMatchObject({ key, status: 'pending', fault: null });
      setStatus(...board.at, key, 'completed');
      seen.add(key);
    }
    expect(seen.size).toBe(3);
  });

  test('numeric ids stay numbers', () => {
    const board = boardIn('list.json', BOARDS['feature-list'].text);
    addFeatures(...board.at, null, [draft('a', { description: 'More', dependencies: ['3'] })]);
    const added = { id: 4, description: 'Build a', steps: ['a works'], notes: 'More', dependencies: [3] };
    expect(board.json()[3]).toEqual({ ...added, passes: false });
  });
});

describe('Task Master', () => {
  const task = (id, status, more) => ({ id, title: `Task ${id}`, status, ...more });

  test('ids count within a tag, and cancelled or deferred tasks are held', () => {
    const board = boardIn('tasks.json', {
      master: { tasks: [task(1, 'review'), task(2, 'cancelled'), task('slug', 'deferred')] },
      web: { tasks: [task('1', 'in-progress'), task('3', 'pending', { dependencies: ['1.2', '3.1', 2] })] },
    });
    expect(board.read().features).toMatchObject([
      { key: 'master/1', status: 'in_progress', fault: null },
      { held: true },
      { held: true },
      { key: 'web/1', status: 'in_progress', fault: null },
      { dependencies: ['web/1'], fault: 'unknown dependency 2' },
    ]);
    setStatus(...board.at, 'web/3', 'in_progress');
    expect(board.json().web.tasks[1].status).toBe('in-progress');
  });

  test('a task in review is not built again, and a cancelled one holds nothing back', () => {
    const tasks = [task(1, 'review'), task(2, 'pending'), task(3, 'pending', { dependencies: [1, 2] })];
    const board = boardIn('tasks.json', { master: { tasks } });
    expect(setCancelled(...board.at, 'master/2', true)).toBe(true);
    expect(board.json().master.tasks[1].status).toBe('cancelled');
    expect(board.read().features).toMatchObject([{ held: true }, { cancelled: true }, { dependencies: ['master/1'] }]);
    setCancelled(...board.at, 'master/2', false);
    expect(board.json().master.tasks).toEqual(tasks);
  });

  test.each([
    ['master', {}],
    ['web', { '.taskmaster/config.json': { global: { defaultTag: 'web' } } }],
    ['web', { '.taskmaster/state.json': '\uFEFF{ "currentTag": "web" }' }],
    [null, { '.taskmaster/state.json': { currentTag: 'gone' } }],
  ])('the current tag is %s with %j', (tag, files) => {
    const board = boardIn('.taskmaster/tasks/tasks.json', { master: { tasks: [] }, web: { tasks: [] } }, files);
    expect(board.read().currentSprint).toBe(tag);
  });

  test('a new sprint is a new tag, unless the file has no tags', () => {
    const sprint = { name: 'Master', goal: 'More', features: [draft('a', { dependencies: ['1'] })] };
    const save = (content) => saveSprint(...boardIn('t.json', content).at, sprint, { into: null, status: 'planning' });
    expect(save({ master: { tasks: [task(1, 'done')] } }).keys).toEqual(['master-2/1']);
    expect(save({ tasks: [task(1, 'done')] }).keys).toEqual(['master/2']);
  });
});

test("Ralph's dependsOn takes the place of its order", () => {
  const story = (id, priority, dependsOn) => ({ id, title: id, priority, dependsOn, passes: false });
  const board = boardIn('prd.json', { userStories: [story('US-1', 1, ['US-2']), story('US-2', 2, [])] });
  addFeatures(...board.at, null, [draft('a', { dependencies: ['US-1'] })]);
  expect(board.needs()).toEqual([['US-2'], [], ['US-1']]);
});

describe.each([
  ['a list', (items) => items],
  ['stories', (userStories) => ({ userStories })],
  ['tasks', (tasks) => ({ tasks })],
])('another key for done, in %s', (_name, wrap) => {
  test.each(['complete', 'done', 'isCompleted'])('%s is read, and ticked', (key) => {
    const board = boardIn('prd.json', wrap([true, false].map((done, id) => ({ id, title: 'a', [key]: done }))));
    const before = board.text();
    expect(board.column('status')).toEqual(['completed', 'pending']);
    setStatus(...board.at, board.column('key')[1], 'completed');
    expect(board.text()).toBe(before.replace('false', 'true'));
  });

  test('one that we do not know is a fault', () => {
    const items = [{ shipped: true }, { state: 'done' }, { shipped: false, required: true }];
    const board = boardIn('prd.json', wrap(items.map((more, id) => ({ id, title: 'a', ...more }))));
    expect(board.column('fault')).toEqual([
      '"shipped" may mean that it is done',
      '"state" may mean that it is done',
      null,
    ]);
  });
});

test('tasks nested in phases run phase by phase', () => {
  const phase = (name, ...ids) => ({ name, tasks: ids.map((id) => ({ id, title: id, status: 'pending' })) });
  const board = boardIn('prd.json', { phases: [phase('Store', 'a1', 'a2'), phase('List', 'a3')] });
  addFeatures(...board.at, null, [draft('x', { dependencies: ['a1'] })]);
  expect(board.needs()).toEqual([[], ['a1'], ['a2'], ['a3']]);
  setStatus(...board.at, 'prd/a3', 'completed');
  expect(board.json().phases[1].tasks.map(({ status }) => status)).toEqual(['completed', 'pending']);
});

test.each([
  ['.beads/issues.jsonl', '{"id":"bd-1"}\n', 'Beads'],
  ['list.jsonl', '{"id":1}\n{"id":2}\n', 'neither one JSON value nor a Markdown checklist'],
  ['tasks.yaml', 'tasks:\n  - title: a\n', 'neither one JSON value nor a Markdown checklist'],
  [
    'task-1 - a.md',
    '---\nid: task-1\nstatus: To Do\ncreated_date: 2025-01-01\n---\n- [ ] #1 a\n',
    'one task of Backlog.md',
  ],
])('%s is refused for what it is', (name, text, message) => {
  expect(boardIn(name, text).problems()[0].message).toContain(message);
});
