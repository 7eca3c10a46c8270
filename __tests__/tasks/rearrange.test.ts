import { describe, expect, test } from 'vitest';
import { rewordFeature, swapFeatures } from '../../source/tasks/rearrange.ts';
import { BOARDS, backlogTask, boardIn, feature, native, sprint } from './support.ts';

const asOnWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

describe.each(Object.entries(BOARDS))('%s', (format, { name, text }) => {
  test('a new title changes the title alone', () => {
    const board = boardIn(name, asOnWindows(text));
    for (const { key, title, criteria } of board.read().features.slice(1))
      rewordFeature(...board.at, key, title.replace('jars', '"tins"'), criteria);
    const tins = format === 'checklist' ? '$1 "tins"' : '$1 \\"tins\\"';
    expect(board.text()).toBe(asOnWindows(text).replace(/(List|Find) jars/g, tins));
  });

  test("criteria are replaced, unless they are the user's subtasks", () => {
    const board = boardIn(name, text);
    const reword = () => rewordFeature(...board.at, board.column('key')[1], 'List jars', ['By date', 'Paged']);
    if (format !== 'task-master') return expect(reword().criteria).toEqual(['By date', 'Paged']);
    expect(reword).toThrow('"Sorted" cannot be taken out');
    expect(board.text()).toBe(text);
  });

  test('two features swap and swap back, unless one names the other as a dependency', () => {
    const board = boardIn(name, asOnWindows(text));
    const [, upper, lower] = board.column('key');
    const swap = () => swapFeatures(...board.at, upper, lower);
    if (format !== 'ralph' && format !== 'checklist') return expect(swap).toThrow('so it cannot go first');
    swap();
    expect(board.column('key').slice(1)).toEqual([lower, upper]);
    expect(board.read().features[2].dependencies).toEqual([lower]);
    swapFeatures(...board.at, lower, upper);
    expect(board.text()).toBe(asOnWindows(text));
  });
});

test('a feature that moves up takes the higher priority with it', () => {
  const board = boardIn('features.json', native(sprint('s', [feature('a', { priority: 'high' }), feature('b')])));
  swapFeatures(...board.at, 's/a', 's/b');
  expect(board.json().sprints[0].features).toEqual([feature('b', { priority: 'high' }), feature('a')]);
});

test('a task is not moved out of its section, nor in a folder of tasks', () => {
  const list = boardIn('tasks.md', '## One\n- [ ] T001 Store\n## Two\n- [ ] T002 List\n');
  expect(() => swapFeatures(...list.at, ...list.column('key'))).toThrow('different sections');
  const files = Object.fromEntries([1, 2].map((n) => [`backlog/tasks/task-${n}.md`, backlogTask(n, 'To Do')]));
  const folder = boardIn('backlog/tasks', null, files);
  expect(() => swapFeatures(...folder.at, ...folder.column('key'))).toThrow("board's own tool");
});
