import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FileError, UsageError } from '../../source/errors.ts';
import { findFeatures } from '../../source/model/board.ts';
import { findBoard } from '../../source/tasks/find-board.ts';
import { scratch } from '../support/scratch.ts';
import { boardIn, feature, native, sprint } from './support.ts';

const boardOf = (...features) => boardIn('features.json', native(sprint('s1', features)));

test('findBoard goes through the usual places in order', () => {
  const place = scratch({ 'specs/11-draft/spec.md': '' });
  expect(findBoard(place.root)).toBeNull();
  const lastToFirst = [
    'specs/9-old/tasks.md',
    'specs/10-new/tasks.md',
    'tasks.md',
    '.taskmaster/tasks/tasks.json',
    'feature_list.json',
    'scripts/ralph/prd.json',
    'prd.json',
    'features.json',
  ];
  for (const file of lastToFirst) {
    place.write({ [file]: '' });
    expect(findBoard(place.root)).toBe(place.path(file));
  }
  expect(findBoard(place.root, 'tasks.md')).toBe(place.path('tasks.md'));
  expect(() => findBoard(place.root, 'absent.md')).toThrow(UsageError);
});

test('findFeatures tries the key, the id, then any letter case', () => {
  const sprints = [sprint('s1', [feature('a'), feature('A'), feature('b')]), sprint('s2', [feature('a')])];
  const board = boardIn('features.json', native(...sprints)).read();
  const keys = (reference) => findFeatures(board, reference).map(({ key }) => key);
  expect(['s2/a', 'a', 'B', 'c'].map(keys)).toEqual([['s2/a'], ['s1/a', 's2/a'], ['s1/b'], []]);
});

test('words are read in any letter case, and a sprint on hold holds its features', () => {
  const features = [
    feature('a', { status: 'In Progress', priority: 'LOW' }),
    feature('b', { status: 'BLOCKED', blocked_reason: 'No key', priority: 'High.', files_affected: 'one.js' }),
    feature('c', { status: null, description: 'In detail' }),
  ];
  const board = boardIn('features.json', native(sprint('s1', features), sprint('s2', [feature('d')], 'On-Hold')));
  expect(board.read().features).toMatchObject([
    { status: 'in_progress', priority: 3, held: false },
    { status: 'blocked', blockedReason: 'No key', priority: 1, files: ['one.js'] },
    { status: 'pending', priority: 2, criteria: ['Feature c: In detail'] },
    { held: true },
  ]);
});

describe('faults', () => {
  test('are named with their lines, and touch only the features concerned', () => {
    const features = [
      feature('a'),
      feature('a'),
      feature('b', { dependencies: ['c'] }),
      feature('c', { dependencies: ['b'] }),
      feature('d', { dependencies: ['nowhere'] }),
      feature('e', { status: 'complted' }),
      feature('f', { dependencies: ['b', 'g'] }),
      feature('g', { status: 'completed', dependencies: ['nowhere', 'f'] }),
    ];
    const lines = features.map((one) => JSON.stringify(one)).join(',\n');
    const board = boardIn('features.json', `{"sprints": [{"id": "s1", "features": [\n${lines}]}]}`);
    expect(board.problems().map(({ line, message }) => [line, message])).toEqual([
      [2, 'feature a: duplicate id a'],
      [3, 'feature a: duplicate id a'],
      [4, 'feature b: dependency cycle b → c → b'],
      [5, 'feature c: dependency cycle b → c → b'],
      [6, 'feature d: unknown dependency nowhere'],
      [7, 'feature e: unknown status "complted"'],
    ]);
    expect(new Set(board.column('key')).size).toBe(8);
  });

  test('a chain of 20,000 is read, and a cycle of 20,000 is named briefly', () => {
    const chain = Array.from({ length: 20_000 }, (_, n) => feature(`f${n}`, { dependencies: [`f${n + 1}`] }));
    const ending = (last) => boardIn('features.json', native(sprint('s1', [...chain, last])));
    expect(ending(feature('f20000')).problems()).toEqual([]);
    const problems = ending(feature('f20000', { dependencies: ['f0'] })).problems();
    expect(problems).toHaveLength(20_001);
    expect(problems[0].message).toMatch(/f6 → 19994 more → f0$/);
  });
});

test('a dependency is looked for in its own sprint, then in others, then in the archive', () => {
  const board = boardIn(
    'features.json',
    native(
      sprint('s3', [feature('a'), feature('c', { dependencies: ['a', 'b', 'old'] })]),
      sprint('s2', [feature('a'), feature('b')]),
    ),
    {
      '.agent-harness/archived/s1_x/features.json': {
        archived_sprint: sprint('s1', [feature('old', { status: 'completed' })]),
      },
      '.agent-harness/archived/s0_torn/features.json': '{"archived_',
    },
  );
  expect(board.read().features[1]).toMatchObject({ dependencies: ['s3/a', 's2/b'], fault: null });
});

test('a feature that was archived unfinished meets no dependency', () => {
  const board = boardIn('features.json', native(sprint('s2', [feature('a', { dependencies: ['old'] })])), {
    '.agent-harness/archived/s1_x/features.json': { archived_sprint: sprint('s1', [feature('old')]) },
  });
  expect(board.read().features[0].fault).toBe('unknown dependency old');
});

describe('a file that cannot be read', () => {
  test.each([
    ['{\n"sprints": [\n{"id": "s1" "name": "x"}]}', 3, /comma expected at/],
    ['{\r\n"sprints": [', 2, /the end of the file/],
    ['{\n<<<<<<< HEAD\n"sprints": []}', 2, /merge conflict/],
    ['{"sprints":\n{"id": "s1"}}', 2, /expected a list, found {"id":"s1"}/],
    ['{"sprints": [{"id": "s1", "features": [\n\n7]}]}', 3, /expected an object, found 7/],
    ['{"sprints": [{"id": "s1", "features": [\n{}]}]}', 2, /no title/],
    ['{"sprints": [{"id": "s1"},\n{"id": "s1"}]}', 2, /two sprints have the id s1/],
    ['{"sprints": [{"id": "s1",\n"status": "soon"}]}', 2, /"soon" is not a status/],
    ['{"name": "a package"}', 1, /not a board/],
    ['null', 1, /not a board/],
    [' \n', 1, /empty/],
    [`{"sprints": [],\n"x": ${'['.repeat(100_000)}`, 2, /limit of 100/],
    [Buffer.from('\uFEFF{"sprints": []}', 'utf16le'), null, /not UTF-8/],
  ])('gets its line and cause (%#)', (content, line, message) => {
    const board = boardIn('features.json', content);
    expect(board.read).toThrow(FileError);
    expect(board.problems()).toMatchObject([{ file: board.at[0], line, message: expect.stringMatching(message) }]);
  });

  test('is refused past 20 MB', () => {
    const board = boardOf();
    truncateSync(board.at[0], 21 * 1024 * 1024);
    expect(board.read).toThrow(/limit of 20 MB/);
  });

  test('brackets in strings are no nesting', () => {
    expect(boardOf(feature('a\\', { title: `\\"${'['.repeat(200)}` })).problems()).toEqual([]);
  });
});
