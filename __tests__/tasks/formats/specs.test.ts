import { symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addFeatures, setStatus } from '../../../source/tasks/edit-board.ts';
import { findBoard, findBoardForPlan, findSprint, whyNoBoard } from '../../../source/tasks/find-board.ts';
import { describeSpec } from '../../../source/tasks/spec-documents.ts';
import { shortHash } from '../../../source/text/names.ts';
import { scratch } from '../../support/scratch.ts';
import { boardIn, draft } from '../support.ts';

const [OPEN, DONE] = ['- [ ] 1. Open\n', '- [x] 1. Done\n- [ ]* 2. Optional\n'];

describe('Kiro', () => {
  const REQUIREMENTS = `### Requirement 1: Shelves
**User Story:** As a cook, I want shelves.
#### Acceptance Criteria
1. A shelf SHALL hold
   ten jars
2. A shelf SHALL have a name
3. A shelf SHALL be level
### Requisito 2
1. A lid SHALL close
`;
  const TASKS = `# Plan
- [x] 1. Shelves
  - [x] 1.1 Build one
    - _Requirements: 1.1-1.2_
  - [ ] 1.2 Name it
  - [ ]* 1.3 Level it
    - **Validates: Requirements 1.3**
- [-] 2. Lids
- [ ] 2.1 Close them
  - _Requirements: 2, 9.9_
- [ ]* 3. Polish
- [ ] 4. Checkpoint
`;
  const kiro = (tasks, more = { 'requirements.md': REQUIREMENTS }) =>
    boardIn(
      '.kiro/specs/jars/tasks.md',
      tasks,
      Object.fromEntries(Object.entries(more).map(([name, text]) => [`.kiro/specs/jars/${name}`, text])),
    );

  test.each(['\n', '\r\n'])(
    'a task holds its subtasks, and the requirements that they cite are its criteria',
    (eol) => {
      const board = kiro(TASKS.replaceAll('\n', eol), { 'requirements.md': REQUIREMENTS.replaceAll('\n', eol) });
      expect(board.read().features).toMatchObject([
        {
          id: '1',
          status: 'pending',
          criteria: ['A shelf SHALL hold ten jars (requirement 1.1)', 'A shelf SHALL have a name (requirement 1.2)'],
          description: '- 1.1 Build one\n  - _Requirements: 1.1-1.2_\n- 1.2 Name it',
        },
        { id: '2', status: 'in_progress', criteria: ['A lid SHALL close (requirement 2.1)'] },
        { id: '3', held: true },
        { id: '4', criteria: ['Checkpoint'] },
      ]);
      expect(board.needs()).toEqual([[], ['1'], [], ['2']]);
      expect(board.warnings()).toEqual(['10: requirement 9.9 was not found, so it is no criterion']);
    },
  );

  test('subtasks are ticked with their task, and optional ones are left', () => {
    const board = kiro(TASKS);
    const [fingerprints, [first, second]] = [board.column('fingerprint'), board.column('key')];
    setStatus(...board.at, first, 'in_progress');
    expect(board.text()).toBe(TASKS);
    for (const key of [first, second]) setStatus(...board.at, key, 'completed');
    expect(board.text()).toBe(TASKS.replace(/\[[ -]\] (?=[12])/g, '[x] '));
    expect(board.column('fingerprint')).toEqual(fingerprints);
  });

  test('a star after the number is optional too, and a task whose subtasks are done is done', () => {
    const board = kiro('- [-] 1. Lids\n  - [x] 1.1 Close\n  - [ ] 1.2* Polish\n- [ ] 2.1* Shine\n');
    expect(board.read().features).toMatchObject([{ status: 'completed' }, { id: '2.1', title: 'Shine', held: true }]);
    expect(board.warnings()).toEqual(['1: all its subtasks are ticked, so this counts as done']);
  });

  test('neighbours marked (P) run together, though not across a heading', () => {
    const board = kiro('## A\n- [ ] 1.1 (P) a\n- [ ] 1.2 (P) b\n## B\n- [ ] 2.1 (P) c\n- [ ] 2.2 d\n');
    expect(board.needs()).toEqual([[], [], ['1.1', '1.2'], ['2.1']]);
  });

  test('a bug fix cites the clauses of bugfix.md', () => {
    const board = kiro('- [ ] 1. Fix\n  - _Requirements: 2.1_\n', {
      'bugfix.md': '### Expected\n\n2.1 It SHALL shut\n',
    });
    expect(board.column('criteria')).toEqual([['It SHALL shut (requirement 2.1)']]);
  });

  test('tasks of one wave run together, and a new one goes ahead of the graph', () => {
    const waves = JSON.stringify({ waves: [['1'], ['2.1', '3']].map((tasks) => ({ tasks })) });
    const board = kiro(`- [ ] 1. a\n- [ ] 2. b\n  - [ ] 2.1 c\n- [ ] 3. d\n\n\`\`\`json\n${waves}\n\`\`\`\n`);
    const [key] = addFeatures(...board.at, null, [draft('x')]);
    expect(board.needs().map((needs) => needs.length)).toEqual([0, 1, 1, 2]);
    expect(board.text()).toContain('- [ ] 3. d\n- [ ] 4. Build x\n');
    expect(board.column('key')[3]).toBe(key);
  });
});

test('Spec Kit: cited requirements join the criteria, and [P] gives way to a dependency', () => {
  const tasks = `## Phase 3: User Story 1
**Goal**: Jars are listed
- [ ] T001 [P] [US1] Model in src/jar.py (FR-002)
- [ ] T002 [P] [US1] Store in src/store.py
- [ ] T003 [P] [US1] List (depends on T002)
## Validation
- [ ] Each task names a file
`;
  const spec = '### Functional Requirements\n- **FR-001**: Keep jars\n- **FR-002**: Date jars\n';
  const board = boardIn('specs/001-jars/tasks.md', tasks, { 'specs/001-jars/spec.md': spec });
  expect(board.read().features[0]).toMatchObject({
    criteria: ['[US1] Model in src/jar.py (FR-002)', 'Date jars (requirement FR-002)'],
    files: ['src/jar.py'],
    notes: expect.stringContaining('Jars are listed'),
  });
  expect(board.needs()).toEqual([[], [], ['T001', 'T002']]);
  expect(board.warnings()).toEqual([expect.stringMatching(/^7: no box under this heading has a task id/)]);
});

test('OpenSpec: every box counts, and one that cannot be run is named', () => {
  const board = boardIn('openspec/changes/jars/tasks.md', '- [x] 1.1 Store\n  - [ ] Twice\n```\n- [ ] Example\n```\n');
  expect(board.column('status')).toEqual(['pending']);
  expect(board.warnings()).toEqual([expect.stringMatching(/^4: OpenSpec counts this box/)]);
});

describe('the spec that runs', () => {
  const SPEC_KIT = { 'specs/001-a/tasks.md': OPEN, 'specs/002-b/tasks.md': OPEN, 'specs/003-c/tasks.md': OPEN };
  const onBranch = (name) => ({ '.git/HEAD': `ref: refs/heads/${name}\n` });
  const recorded = (folder) => ({ '.specify/feature.json': { feature_directory: folder } });

  test.each([
    ['specs/003-c/tasks.md', { ...SPEC_KIT, ...onBranch('main'), ...recorded('specs/gone') }],
    ['specs/002-b/tasks.md', { ...SPEC_KIT, ...onBranch('feat/002-fix') }],
    ['specs/001-a/tasks.md', { ...SPEC_KIT, ...onBranch('002-b'), ...recorded('specs/001-a') }],
    ['.kiro/specs/a/tasks.md', { '.kiro/specs/a/tasks.md': OPEN, '.kiro/specs/b/tasks.md': DONE, 'specs/x/y.rb': '' }],
    [
      'openspec/changes/a/tasks.md',
      { 'openspec/changes/a/tasks.md': DONE, 'openspec/changes/archive/x/tasks.md': OPEN },
    ],
    ['.specify/specs/001-a/tasks.md', { '.specify/specs/001-a/tasks.md': OPEN }],
    ['work/tasks', { 'backlog.config.yml': 'backlog_directory: "work"\n', 'work/tasks/readme.md': '' }],
  ])('is %s', (found, files) => {
    const { root } = scratch(files);
    expect(relative(root, findBoard(root))).toBe(found);
  });

  test.each([
    ['open tasks: a, b. Pick one with --sprint', { '.kiro/specs/a/tasks.md': OPEN, '.kiro/specs/b/tasks.md': OPEN }],
    ['code --plan specs/004-d/plan.md', { ...SPEC_KIT, ...recorded('specs/004-d'), 'specs/004-d/plan.md': 'Plan' }],
    ['Beads', { '.beads/issues.jsonl': '' }],
  ])('is not guessed: %s', (reason, files) => {
    const { root } = scratch(files);
    expect(findBoard(root)).toBeNull();
    expect(whyNoBoard(root)).toContain(reason);
  });

  test('can be named', () => {
    const { root, path } = scratch({ ...SPEC_KIT, '.kiro/specs/jars/tasks.md': OPEN });
    expect(findSprint(root, '001').board).toBe(path('specs/001-a/tasks.md'));
    expect(findSprint(root, 'jars').board).toBe(path('.kiro/specs/jars/tasks.md'));
    expect(() => findSprint(root, 'lids')).toThrow('There are: 001-a, 002-b, 003-c, jars.');
  });
});

test('the documents beside a list are shown within a limit, and a link out of the project is not followed', () => {
  const board = boardIn('openspec/changes/jars/tasks.md', OPEN, {
    'openspec/changes/jars/proposal.md': 'The reason',
    'openspec/changes/jars/design.md': 'long '.repeat(100_000),
    'openspec/changes/jars/specs/lids/spec.md': 'Lids close',
    'openspec/changes/other/proposal.md': 'Another change',
    'openspec/project.md': 'House rules',
    '../home/private.md': 'A diary',
  });
  const { root, path } = board.place;
  symlinkSync(path('../home/private.md'), path('openspec/changes/jars/plan.md'));
  const text = describeSpec(board.read(), root);
  expect(text).toMatch(/Lids close.*The reason.*long.*House rules.*Not shown in full.*design\.md/s);
  expect(text).not.toMatch(/Another change|A diary/);
  expect(text.length).toBeLessThan(81_000);
});

test('Kiro: a citation is known by its shape in any language, and boxes under a heading with no numbers are not tasks', () => {
  const tasks = '## Tasks\n- [ ] 1. أغطية\n  - _المتطلبات: 1.1، 1.2_\n## Success criteria\n- [ ] Lids close\n';
  const board = boardIn('.kiro/specs/lids/tasks.md', tasks, {
    '.kiro/specs/lids/requirements.md': '### المتطلب 1\n1. Closes\n2. Opens\n',
  });
  expect(board.column('criteria')).toEqual([['Closes (requirement 1.1)', 'Opens (requirement 1.2)']]);
  expect(board.warnings()).toEqual(['5: no box under this heading has a task id, so this one is not run']);
});

describe('tests that come ahead of their code', () => {
  const withCode = (board) =>
    board.read().features.flatMap(({ id, criteria }) => (/^The new tests pass/.test(criteria.at(-1)) ? id : []));

  test("are built with it, one at a time, and are told of their story's other tasks", () => {
    const tasks = `# Tasks
Every feature follows TDD.
## Phase 3: User Story 1
### Tests for User Story 1
- [ ] T001 [P] Contract test for lids in tests/lids.js
- [ ] T002 [P] Contract test for jars in tests/jars.js
### Implementation for User Story 1
- [ ] T003 Close lids
## Phase 4: Polish
- [ ] T004 [P] More unit tests
- [ ] T005 [P] Document lids
`;
    const board = boardIn('specs/001-lids/tasks.md', tasks);
    expect(withCode(board)).toEqual(['T001', 'T002']);
    expect(board.needs()).toEqual([[], ['T001'], ['T002'], ['T003'], ['T003']]);
    const notes = board.column('notes');
    expect(notes[0]).toMatch(/is part of this feature.*come next:\n- T003 Close lids\n\n/s);
    expect(notes.map((text) => text.includes('Add only what is missing'))).toEqual([false, false, true, false, false]);
  });

  test.each([
    ['## Phase 3.2: Tests First (TDD)\n- [ ] T1 Test lids\n## Phase 3.3: Core\n- [ ] T2 Lids', ['T1']],
    ['- [ ] T1 Write failing tests first (they must fail)\n- [ ] T2 Lids', ['T1']],
    ['- [ ] 1. Write an exploration test\n  - This test MUST FAIL on unfixed code\n- [ ] 2. Fix lids', ['1']],
    ['- [ ] 1.1 Failing Cypress first: a lid closes\n- [ ] 1.2 Lids', ['1.1']],
    ['- [ ] 1.1 Failing uploads are retried\n- [ ] 1.2 Lids', []],
    ['## Lids\n- [ ] T1 Lids\n\n**Tests** (if TDD is used):\n- [ ] T2 Test lids\n## Jars\n- [ ] T3 Jars', []],
    ['- [ ] T1 Fix the failing tests\n- [ ] T2 Lids', []],
    ['- [ ] T1 Write failing tests\n- [x] T2 Lids', []],
  ])('are known in %j', (tasks, expected) => {
    expect(withCode(boardIn('tasks.md', tasks))).toEqual(expected);
  });
});

test.each([
  ['release 0.1.0 ticked stays done', {}, 'completed'],
  ['it never ran is open', { tag: null }, 'pending'],
])('with an open subtask, a task that %s', (_name, options, status) => {
  const events = [
    { type: 'run_started', options },
    { type: 'feature_taken', key: `tasks/${shortHash('1. Lids')}` },
  ];
  const board = boardIn('tasks.md', '- [x] 1. Lids\n  - [ ] 1.1 Close\n- [x] 2. Jars\n  - [ ] 2.1 Fill\n', {
    '.agent-harness/journal.jsonl': events.map((event) => `${JSON.stringify(event)}\n`).join(''),
  });
  expect(board.column('status')).toEqual([status, 'pending']);
});

test.each(['.kiro/specs/lids/tasks.md', 'openspec/changes/lids/tasks.md'])(
  'a plan joins %s only if it is named',
  (file) => {
    const { root, path } = scratch({ [file]: OPEN });
    expect([findBoardForPlan(root), findBoardForPlan(root, file)]).toEqual([null, path(file)]);
  },
);
