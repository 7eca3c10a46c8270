import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addFeatures, setStatus } from '../../../source/tasks/edit-board.ts';
import { boardIn, draft } from '../support.ts';

const checklist = (...lines) => boardIn('tasks.md', `${lines.join('\n')}\n`);

test('only live, top-level boxes are tasks', () => {
  const board = checklist(
    '\uFEFF- [ ] T020a [P] [US1] Weigh flour',
    '  on the small scale',
    '  - [x] In grams',
    '- [P] marks parallel work',
    '  - [ ] under a plain bullet',
    '````md\n```\n- [ ] fenced\n```\n````',
    '<!--\n- [ ] commented out\n-->',
    '* [x] **T021** Sift',
    '1. [ ] WEB-7: Bake',
    '- [ ] UTF-8 labels',
    '- [ ]',
    '- [x](a-link)',
  );
  expect(board.read().features).toMatchObject([
    { id: 'T020a', title: '[US1] Weigh flour', description: 'on the small scale', criteria: ['In grams'] },
    { id: 'T021', title: 'Sift', status: 'completed' },
    { id: 'WEB-7', title: 'Bake' },
    { title: 'UTF-8 labels' },
  ]);
});

test('no-break spaces from a web page hide no task', () => {
  const lines = ['- [x] T1 Weigh', '- [ ] T2 [US1] [P] Sift', '  - Twice', '- [ ] T3 [P] Stir'];
  const board = checklist(...lines.map((line) => line.replaceAll(' ', '\u00A0')));
  expect(board.read().features).toMatchObject([
    { id: 'T1', status: 'completed' },
    { id: 'T2', status: 'pending', criteria: ['Twice'] },
    { id: 'T3', status: 'pending' },
  ]);
  expect(board.needs()).toEqual([[], ['T1'], ['T1']]);
});

test('a fence that never closes hides no task', () => {
  expect(checklist('```', '- [ ] One').column('title')).toEqual(['One']);
});

test('adjacent [P] items run together, though not across a heading', () => {
  const board = checklist(
    ...['- [ ] T1 a', '- [ ] T2 [P] b', '- [x] T3 [US1] [P] c'],
    ...['## Next', '- [x] T4 [P] d', '- [ ] T5 e'],
  );
  expect(board.needs()).toEqual([[], ['T1'], ['T1'], ['T2', 'T3'], ['T2', 'T4']]);
});

test('two wide stages share one list of dependencies', () => {
  const stage = (from) => Array.from({ length: 10_000 }, (_, n) => `- [ ] T${from + n} [P] work`).join('\n');
  const lists = checklist(stage(0), '## Next', stage(10_000)).column('dependencies');
  expect([...new Set(lists)].map((list) => list.length)).toEqual([0, 10_000]);
});

test('tasks with the same words are ticked one at a time', () => {
  const board = checklist('## Web', '- [ ] Test it', '## Mobile', '- [ ] Test it', '- [ ] Test it');
  const keys = board.column('key');
  setStatus(...board.at, keys[1], 'completed');
  expect(board.column('status')).toEqual(['pending', 'completed', 'pending']);
  expect(board.column('key')).toEqual(keys);
  expect(board.problems()).toEqual([]);
});

test('new tasks follow the last one, in its style', () => {
  const board = checklist('* [ ] One', '  more', '', 'The end.');
  addFeatures(...board.at, null, [draft('a', { description: 'Two\nlines' })]);
  expect(board.text()).toBe('* [ ] One\n  more\n* [ ] Build a\n  > Two lines\n  - a works\n\nThe end.\n');
});

test('in any text, ticking a task changes one character, and a new task joins the rest', () => {
  const pieces = ['- [ ] ', '- [x] ', '1. [ ] ', '- ', '  ', '\t', '\n', '\n', '\n', '\r\n', '\r', '```', '~~~'];
  const piece = fc.constantFrom(...pieces, '<!--', '-->', '# ', 'T1 ', '[P] ', 'word', '😀', '\u2028', '\u00a0');
  const board = checklist();
  const property = fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (chosen) => {
    const text = chosen.join('');
    board.place.write({ 'tasks.md': text });
    const before = board.read().features;
    expect(new Set(before.map(({ key }) => key)).size).toBe(before.length);
    const open = before.findLast(({ status }) => status === 'pending');
    if (open) setStatus(...board.at, open.key, 'completed');
    const changed = board
      .text()
      .split('')
      .filter((character, index) => character !== text[index]);
    expect(changed).toEqual(open ? ['x'] : []);
    const keys = addFeatures(...board.at, null, [draft('a', { title: 'a --> b' })]);
    expect(board.column('key')).toEqual([...before.map(({ key }) => key), keys[0]]);
  });
  fc.assert(property, { seed: 5, numRuns: Number(process.env.HARNESS_FUZZ_RUNS ?? 300) });
});
