import { describe, expect, test } from 'vitest';
import { addFeatures, saveSprint, setStatus, splitFeature } from '../../../source/tasks/edit-board.ts';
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

  test('a new sprint is a new tag, unless the file has no tags', () => {
    const sprint = { name: 'Master', goal: 'More', features: [draft('a', { dependencies: ['1'] })] };
    const save = (content) => saveSprint(...boardIn('t.json', content).at, sprint, { into: null, status: 'planning' });
    expect(save({ master: { tasks: [task(1, 'done')] } }).keys).toEqual(['master-2/1']);
    expect(save({ tasks: [task(1, 'done')] }).keys).toEqual(['master/2']);
  });
});
