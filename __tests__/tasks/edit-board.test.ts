import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addFeatures, createBoard, saveSprint, setStatus } from '../../source/tasks/edit-board.ts';
import { changeText, writeText } from '../../source/text/write-text.ts';
import { boardIn, draft, feature, native, sprint } from './support.ts';

const planned = { into: null, status: 'planning' };
const boardOf = (...sprints) => boardIn('features.json', native(...sprints));

test('createBoard makes an empty board and overwrites nothing', () => {
  const board = boardIn('features.json', 'mine');
  createBoard(board.at[0], { name: 'Pantry', description: '' });
  expect(board.text()).toBe('mine');
  rmSync(board.at[0]);
  createBoard(board.at[0], { name: 'Pantry', description: '' });
  expect(board.read()).toMatchObject({ format: 'native', name: 'Pantry', sprints: [], features: [] });
  expect(addFeatures(...board.at, null, [draft('a')])).toEqual(['sprint-001/s1-feat-001']);
  expect(board.text()).toBe(`${JSON.stringify(board.json(), null, 2)}\n`);
});

test('the status of a sprint follows its features', () => {
  const board = boardOf(
    sprint('s1', [feature('a'), feature('b')], 'planning'),
    sprint('s2', [feature('c')], 'on_hold'),
  );
  const after = (key, status) => {
    setStatus(...board.at, key, status);
    return board.json().sprints.map((one) => one.status);
  };
  expect(after('s1/a', 'blocked')).toEqual(['planning', 'on_hold']);
  expect(after('s1/a', 'completed')).toEqual(['in_progress', 'on_hold']);
  expect(after('s1/b', 'completed')).toEqual(['completed', 'on_hold']);
  expect(after('s1/a', 'pending')).toEqual(['in_progress', 'on_hold']);
  expect(after('s2/c', 'completed')).toEqual(['in_progress', 'on_hold']);
});

test.each([
  ['{ "id": "a", "status": "pending" }', '{ "id": "a", "status": "blocked", "blocked_reason": "Why" }'],
  [
    '{\r\n\t"id": "a",\r\n\t"status": "pending" // mine\r\n}',
    '{\r\n\t"id": "a",\r\n\t"status": "blocked", // mine\r\n\t"blocked_reason": "Why"\r\n}',
  ],
  ['{\n "status": "pending",\n "id": "a",\n}', '{\n "status": "blocked",\n "id": "a",\n "blocked_reason": "Why",\n}'],
])('a reason comes and goes with the blocked status (%#)', (open, blocked) => {
  const around = (text) => `{"sprints": [{"id": "s1", "status": "in_progress", "features": [${text}]}], "n": 1.0}`;
  const board = boardIn('features.json', around(open));
  setStatus(...board.at, 's1/a', 'blocked', 'Why');
  expect(board.text()).toBe(around(blocked));
  setStatus(...board.at, 's1/a', 'pending');
  expect(board.text()).toBe(around(open));
});

test('of a repeated key, the one that is read is the one that is changed', () => {
  const board = boardIn('list.json', '[{"id": 1, "passes": false, "passes": false}]');
  setStatus(...board.at, 'list/1', 'completed');
  expect(board.column('status')).toEqual(['completed']);
});

test('the mode is kept and a symbolic link is followed', () => {
  const board = boardOf(sprint('s1', [feature('a')]));
  const link = board.place.path('link.json');
  chmodSync(board.at[0], 0o660);
  symlinkSync('features.json', link);
  setStatus(link, board.place.root, 's1/a', 'completed');
  expect(board.column('status')).toEqual(['completed']);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(board.at[0]).mode & 0o777).toBe(0o660);
});

test('what the user saves in the middle of a change is kept', () => {
  const board = boardIn('notes', 'old');
  changeText(board.at[0], (text) => {
    if (text === 'old') board.place.write({ notes: 'theirs' });
    return { text: `${text} and ours` };
  });
  expect(board.text()).toBe('theirs and ours');
});

test.each([
  ['into the file', (file) => writeFileSync(file, 'new')],
  ['as a new file', (file) => execFileSync('sh', ['-c', 'printf new > "$0.new"; mv "$0.new" "$0"', file])],
])('what the user saves after our last look, %s, is kept', (_, save) => {
  const board = boardIn('notes', 'old');
  const lookThenSave = () => {
    save(board.at[0]);
    return true;
  };
  expect([writeText(board.at[0], 'ours', lookThenSave), board.text()]).toEqual([false, 'new']);
  expect(readdirSync(board.at[1]).filter((name) => name.includes('draft'))).toEqual([]);
});

test('a new sprint is numbered past the archive and keeps to the native words', () => {
  const board = boardIn('features.json', native(sprint('sprint-002', [feature('s2-feat-001')])), {
    '.agent-harness/archived/x/features.json': {
      archived_sprint: sprint('sprint-007', [feature('s7-feat-001', { status: 'completed' })]),
    },
  });
  const features = [
    draft('a', { category: 'testing', priority: 'Critical', estimated_complexity: 'huge' }),
    draft('b', { category: 'UI', dependencies: ['a', 's2-feat-001', 's7-feat-001'] }),
  ];
  expect(saveSprint(...board.at, { name: 'Labels', goal: null, features }, planned)).toEqual({
    sprint: 'sprint-008',
    keys: ['sprint-008/s8-feat-001', 'sprint-008/s8-feat-002'],
  });
  expect(board.json().sprints[1]).toMatchObject({
    status: 'planning',
    features: [
      { category: 'core', priority: 'high', estimated_complexity: 'medium', description: 'Build a' },
      { category: 'ui', priority: 'medium', dependencies: ['s8-feat-001', 's2-feat-001', 's7-feat-001'] },
    ],
  });
  saveSprint(...board.at, { name: 'Labels', goal: null, features }, { into: null, status: 'in_progress' });
  expect(board.json().sprints.map(({ status }) => status)).toEqual(['in_progress', 'in_progress']);
});

test('with no open sprint, features reopen the latest, wherever it is listed', () => {
  const done = (id) => sprint(id, [feature(`${id}-feat-001`, { status: 'completed' })], 'completed');
  const board = boardOf(done('s12'), done('s11'), sprint('s13', [], 'on_hold'));
  expect(addFeatures(...board.at, null, [draft('a')])).toEqual(['s12/s12-feat-002']);
  expect(board.json().sprints[0].status).toBe('in_progress');
});

test.each([
  ['s1', draft('a', { dependencies: ['nowhere'] }), /unknown dependency nowhere/],
  ['s1', draft('a', { dependencies: ['a'] }), /cycle/],
  ['s1', draft('a', { title: ' ' }), /needs a title/],
  ['s9', draft('a'), /no sprint s9/],
])('a bad addition changes nothing (%#)', (into, added, message) => {
  const board = boardOf(sprint('s1', []));
  const before = board.text();
  expect(() => addFeatures(...board.at, into, [added])).toThrow(message);
  expect(board.text()).toBe(before);
});

test('a board that was deleted is not made again', () => {
  const board = boardOf();
  rmSync(board.at[0]);
  expect(() => setStatus(...board.at, 's1/a', 'completed')).toThrow(/the board is missing/);
});
