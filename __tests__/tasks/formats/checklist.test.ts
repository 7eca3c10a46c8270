import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ownWording } from '../../../source/model/identity.ts';
import { addFeatures, setStatus } from '../../../source/tasks/edit-board.ts';
import { shortHash } from '../../../source/text/names.ts';
import { boardIn, draft } from '../support.ts';

const checklist = (...lines) => boardIn('tasks.md', `${lines.join('\n')}\n`);

test('only live, outermost boxes are tasks', () => {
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
    { title: 'under a plain bullet' },
    { id: 'T021', title: 'Sift', status: 'completed' },
    { id: 'WEB-7', title: 'Bake' },
    { title: 'UTF-8 labels' },
  ]);
});

test('a task in progress is a task, and an unknown mark is a fault on its line', () => {
  const lines = ['## 1. Jars', '- [x] 1.1 Store', '- [~] 1.2 List', '- [-] 1.3 Print', '-[ ] 1.4 Wash', '- [] 1.5 Dry'];
  const board = checklist(...lines, '- [?] 1.6 Stack');
  expect(board.read().features.map(({ id, title, status }) => `${id} ${title} ${status}`)).toEqual([
    '1.1 Store completed',
    '1.2 List in_progress',
    '1.3 Print in_progress',
    '1.4 Wash pending',
    '1.5 Dry pending',
    '1.6 Stack pending',
  ]);
  expect(board.problems()).toMatchObject([{ line: 7, message: 'feature 1.6: unknown status "[?]"' }]);
  for (const key of board.column('key')) setStatus(...board.at, key, 'completed');
  expect(
    board
      .text()
      .match(/\[.?\]/g)
      .join(''),
  ).toBe('[x]'.repeat(6));
});

test('what looks like a task and is not run is named with its line', () => {
  const board = checklist(
    '- [x] T001 Store',
    '  - [ ] Twice',
    '- T002 List',
    '- T001 goes first, and `[ ]` means open',
    '> - [ ] Quoted',
    '| [ ] | In a table |',
    '### Task 3: Print',
  );
  expect(board.column('status')).toEqual(['completed']);
  expect(board.warnings().map((warning) => Number.parseInt(warning, 10))).toEqual([2, 3, 5, 6, 7]);
});

test.each([
  ['* **Task 1.2: Wash**', [2]],
  ['**Task 1.2:** Wash', [2]],
  ['- 1.2 Wash', [2]],
  ['- Task 1.1: see the notes', []],
  ['## Coverage\n- 4.2 is left for later', []],
  ['1.5 litres is the largest jar', []],
])('a task that lost its box is named: %j', (text, lines) => {
  const board = checklist('* [x] **Task 1.1: Store**', text);
  expect(board.warnings().map((warning) => Number.parseInt(warning, 10))).toEqual(lines);
});

test('a row of a summary table is named only if the list lacks its task', () => {
  const board = checklist('- [x] 1. Jars', '  - [x] 1.1 Store', '', '| 1.1 | Store | [ ] |', '| 1.2 | Wash | [ ] |');
  expect(board.warnings()).toEqual(['5: this looks like a task, but is not read as one']);
});

test('the number of a step or a row hides no task', () => {
  const board = checklist('## Task 1: Jars', '- [ ] 2. Store', '## Task 2: Lids', '## Later', '| 1 | Wash | [ ] |');
  expect(board.warnings().map((warning) => Number.parseInt(warning, 10))).toEqual([3, 5]);
});

test.each(['\n', '\r\n'])('wrapped text is one criterion, and its task keeps its title and fingerprint', (eol) => {
  const lines = [
    ...['- [ ] T1 Print a label for', '      each jar on', '      the shelf'],
    ...[
      '- [ ] T2 Sort',
      '  - Oldest first, unless',
      '    it is open',
      '    _Why: waste_',
      '  - By name',
      '',
      '    Aside',
    ],
  ];
  expect(boardIn('tasks.md', lines.join(eol)).read().features).toMatchObject([
    {
      title: 'Print a label for',
      criteria: ['Print a label for each jar on the shelf'],
      fingerprint: shortHash('Print a label for\0Print a label for: each jar on\nthe shelf'),
    },
    {
      criteria: ['Oldest first, unless it is open', 'By name'],
      description: '_Why: waste_\nAside',
      fingerprint: shortHash('Sort\0Oldest first, unless\0By name'),
    },
  ]);
});

test('a numbered task keeps the key and the fingerprint that release 0.1.0 gave it', () => {
  const [task] = checklist('- [ ] 2. List jars', '  - [ ] 2.1 Oldest first', '  - [ ]* 2.2 Fast').read().features;
  expect(task).toMatchObject({
    id: '2',
    title: 'List jars',
    criteria: ['2.1 Oldest first'],
    key: `tasks/${shortHash('2. List jars')}`,
  });
  expect(ownWording(task)).toBe(shortHash('2. List jars\x002.1 Oldest first\0[ ]* 2.2 Fast'));
});

test('a struck-out task is cancelled, and nothing waits for it', () => {
  const board = checklist('- [ ] T1 a', '- [ ] T2 ~~b~~', '- [ ] T3 c');
  expect(board.column('cancelled')).toEqual([false, true, false]);
  expect(board.needs()).toEqual([[], [], ['T1']]);
});

test('a plan with no boxes is offered to Robin, and an empty list is valid', () => {
  expect(checklist('# Plan', 'Store the jars.').problems()).toMatchObject([
    { fix: expect.stringContaining('harness code --plan tasks.md') },
  ]);
  expect(checklist('# Tasks').problems()).toEqual([]);
});

describe('a plan whose headings are its tasks', () => {
  const PLAN = [
    ...['# Plan', 'Use sh.', '### Task 1: Weigh', '- [x] **Step 1: Test it**', 'Expect 340 g.', '```sh\n# weigh\n```'],
    ...['- [ ] **Step 2: Commit**', '### Task 2: Print', '- [ ] In grams', '## Last', '- [ ] Tidy up'],
  ];

  test('has a feature for each, with all its text', () => {
    const board = checklist(...PLAN);
    const before = board.read().features;
    expect(before).toMatchObject([
      { id: '1', title: 'Weigh', status: 'pending', criteria: ['Weigh, as the task describes it'] },
      { id: '2', title: 'Print', criteria: ['In grams'] },
      { title: 'Tidy up' },
    ]);
    expect(before[0].description).toContain('Expect 340 g.\n```sh\n# weigh\n```\n- **Step 2');
    expect(before[0].notes).toContain('Use sh.');
    setStatus(...board.at, before[0].key, 'completed');
    expect(board.text()).toBe(`${PLAN.join('\n').replace('[ ]', '[x]')}\n`);
    expect(board.read().features[0]).toMatchObject({ status: 'completed', fingerprint: before[0].fingerprint });
  });

  test('takes new features as headings', () => {
    const board = checklist(...PLAN.slice(0, -2));
    const [key] = addFeatures(...board.at, null, [draft('a')]);
    expect(board.text()).toMatch(/In grams\n\n### Task 3: Build a\n- \[ \] a works\n$/);
    expect(board.read().features[2]).toMatchObject({ key, id: '3', criteria: ['a works'] });
  });

  test.each([
    ['release 0.1.0 began it, keeps a feature for each box', {}, 4],
    ['a later release began it, is read by its headings', { tag: null }, 3],
  ])('if %s', (_name, options, count) => {
    const key = `tasks/${shortHash('**Step 2: Commit**')}`;
    const events = [
      { type: 'run_started', options },
      { type: 'feature_taken', key },
    ];
    const journal = events.map((event) => `${JSON.stringify(event)}\n`).join('');
    expect(
      boardIn('tasks.md', PLAN.join('\n'), { '.agent-harness/journal.jsonl': journal }).column('key'),
    ).toHaveLength(count);

    // After `git clean`, the board is read before the journal is put back from its spare.
    const cleaned = { '.git/HEAD': 'ref: refs/heads/main\n', '.git/harness/top/journal.jsonl': journal };
    expect(boardIn('tasks.md', PLAN.join('\n'), cleaned).column('key')).toHaveLength(count);
  });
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

test('in any text, ticking a task changes only its boxes, and a new task joins the rest', () => {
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
    expect([...new Set(changed)]).toEqual(open ? ['x'] : []);
    expect(board.text().replaceAll('[x]', '[ ]')).toBe(text.replaceAll('[x]', '[ ]'));
    const keys = addFeatures(...board.at, null, [draft('a', { title: 'a --> b' })]);
    expect(board.column('key')).toEqual([...before.map(({ key }) => key), keys[0]]);
  });
  fc.assert(property, { seed: 5, numRuns: Number(process.env.HARNESS_FUZZ_RUNS ?? 300) });
});
