import { describe, expect, test } from 'vitest';
import { addFeatures, setStatus } from '../../../source/tasks/edit-board.ts';
import { rewordFeature } from '../../../source/tasks/rearrange.ts';
import { describeSpec } from '../../../source/tasks/spec-documents.ts';
import { boardIn, draft } from '../support.ts';

const PLAN_FILE = '.planning/phases/02-jars/02-01-PLAN.md';
const PLAN = `---
phase: 02-jars
plan: 01
wave: 1
---

<objective>
Know what is on the shelf.
</objective>

<tasks>

<task type="auto">
  <name>Task 1: Store a jar</name>
  <files>src/jars.js, src/shelf.js</files>
  <action>Keep its weight, if that is &lt; 5 kg.</action>
  <acceptance_criteria>
    - A jar has a label
    - A jar has a weight,
      in grams
  </acceptance_criteria>
  <done>A stored jar is listed</done>
</task>

<task type="checkpoint:human-verify" gate="blocking">
  <what-built>The shelf</what-built>
</task>

<task type="auto">
  <name>Task 3: Take a jar out</name>
  <done>It is no longer listed</done>
</task>

</tasks>

<verification>
- [ ] The tests pass
</verification>
`;

const ROADMAP = `# Roadmap: Pantry

## Phases

- [x] **Phase 1: Shelves** - Somewhere to put things
- [ ] **Phase 2: Jars** - Things to put there
- [ ] **Phase 3: Labels** - Know what they are

### Phase 1: Shelves
**Plans**: 1 plan

- [ ] 01-01: Build a shelf

### Phase 2: Jars
**Plans**: 2 plans

Plans:
- [ ] 02-01-PLAN.md — Store jars
- [ ] 02-02-PLAN.md — Count jars

### Phase 3: Labels
**Goal**: Every jar can be told apart
**Success Criteria** (what must be TRUE):
  1. A label has a date
  2. A label can be printed
**Plans**: TBD

- [ ] 03-01: TBD
`;

const STORY = `# Story 1.2: Use-by dates

Status: ready-for-dev

## Acceptance Criteria

1. A jar has a date.
2. **Given** an old jar
   **Then** it is red.
3. Dates are local.

## Tasks / Subtasks

- [ ] Store the date (AC: #1)
  - [ ] Add a column
- [ ] Show old jars (AC: 1-2)

## Dev Notes

Honey never goes off.

## Definition of Done

- [ ] A colleague has read it
`;

describe('a GSD plan', () => {
  test('its tasks are the features, and its checks are not', () => {
    const board = boardIn(PLAN_FILE, PLAN);
    expect(board.column('title')).toEqual(['Store a jar', 'The shelf', 'Take a jar out']);
    expect(board.column('held')).toEqual([false, true, false]);
    expect(board.needs()).toEqual([[], [], ['1']]);
    expect(board.read().features[0]).toMatchObject({
      criteria: ['A jar has a label', 'A jar has a weight, in grams', 'A stored jar is listed'],
      description: '<action>Keep its weight, if that is < 5 kg.</action>',
      files: ['src/jars.js', 'src/shelf.js'],
    });
    expect(describeSpec(board.read(), board.place.root)).toContain('The tests pass');
  });

  test.each(['\n', '\r\n'])('a tick is one attribute, and comes off again (%j)', (eol) => {
    const text = PLAN.replaceAll('\n', eol);
    const board = boardIn(PLAN_FILE, text);
    const [key] = board.column('key');
    setStatus(...board.at, key, 'completed');
    expect(board.text()).toBe(text.replace('"auto"', '"auto" status="done"'));
    expect(board.read().features[0]).toMatchObject({ key, status: 'completed' });
    setStatus(...board.at, key, 'pending');
    expect(board.text()).toBe(text);
  });

  test('tasks can be added and reworded, and their words stay text', () => {
    const board = boardIn(PLAN_FILE, PLAN);
    const [key] = addFeatures(...board.at, null, [draft('x', { title: 'Close </task> & go' })]);
    expect(board.read().features[3]).toMatchObject({ key, title: 'Close </task> & go', criteria: ['x works'] });
    const reworded = rewordFeature(...board.at, board.column('key')[2], 'Eat', ['It is no longer listed', 'Yum']);
    expect(reworded).toMatchObject({ title: 'Eat', criteria: ['Yum', 'It is no longer listed'] });
  });

  test('tasks need no element around them, and no type', () => {
    const text = '# Plan\n\n<task id="1">\n<title>Store a jar</title>\n</task>\n';
    expect(boardIn(PLAN_FILE, text).column('title')).toEqual(['Store a jar']);
  });

  test('where its tasks are headings, its closing checks are still no features', () => {
    const board = boardIn(
      PLAN_FILE,
      '### Task 1: Store a jar\n\n- [ ] It is listed\n\n## Verification\n\n- [ ] Tests pass\n',
    );
    expect(board.column('title')).toEqual(['Store a jar']);
    expect(board.warnings()).toEqual(['7: this box checks the tasks above, so it is not run']);
  });

  test('what follows a decision waits for it, and a summary ends the plan', () => {
    const text = PLAN.replace('human-verify', 'decision');
    expect(boardIn(PLAN_FILE, text).column('held')).toEqual([false, true, true]);
    const done = boardIn(PLAN_FILE, text, { [PLAN_FILE.replace('PLAN', 'SUMMARY')]: 'Done' });
    expect(done.column('status')).toEqual(['completed', 'completed', 'completed']);
  });
});

describe('a GSD roadmap', () => {
  test('a phase is built through its plans, or as one feature if it has none', () => {
    const board = boardIn('.planning/ROADMAP.md', ROADMAP, {
      [PLAN_FILE]: PLAN,
      '.planning/phases/01-shelves/01-01-PLAN.md': PLAN,
      '.planning/phases/01-shelves/01-01-SUMMARY.md': 'Done',
    });
    expect(board.column('title').map((title) => title.slice(0, 9))).toEqual([
      '01-01: Bu',
      '02-01-PLA',
      '02-02-PLA',
      '**Phase 3',
    ]);
    expect(board.column('status')).toEqual(['completed', 'pending', 'pending', 'pending']);
    expect(board.warnings()).toEqual(['12: this plan has a summary, so it counts as done']);
    expect(board.column('criteria')[1]).toContain('It is no longer listed');
    expect(board.column('criteria')[3]).toEqual(['A label has a date', 'A label can be printed']);
  });

  test("a plan of a ticked phase is held, unless the tick is a shipped milestone's", () => {
    const shipped = '\n<details>\n\n- [x] Phase 2: Spoons\n\n</details>\n';
    expect(boardIn('.planning/ROADMAP.md', ROADMAP + shipped).column('held')).toEqual([true, false, false, false]);
  });

  test('a feature that is added is one too', () => {
    const board = boardIn('.planning/ROADMAP.md', ROADMAP);
    addFeatures(...board.at, null, [draft('x')]);
    expect(board.column('title').at(-1)).toBe('Build x');
  });
});

describe('a BMAD story', () => {
  test('a task has the criteria that it cites, the last has the rest, and the notes are its spec', () => {
    const board = boardIn('docs/stories/1.2.dates.md', STORY);
    expect(board.column('criteria')).toEqual([
      ['Add a column', 'A jar has a date.'],
      ['Show old jars (AC: 1-2)', 'A jar has a date.', '**Given** an old jar **Then** it is red.', 'Dates are local.'],
    ]);
    expect(board.warnings()).toEqual(["24: this box is not among the story's tasks, so it is not run"]);
    expect(describeSpec(board.read(), board.place.root)).toContain('Honey never goes off.');
  });

  test('its tasks have the keys that they had as a plain checklist', () => {
    const keys = (text) => boardIn('story.md', text).column('key');
    const plain = STORY.slice(STORY.indexOf('- [ ] Store'), STORY.indexOf('## Dev'));
    expect(keys(STORY)).toEqual(keys(plain));
  });

  test.each([
    ['boxes', '- [ ] AC1: One\n- [ ] AC2: Two'],
    ['headings', '### AC1: One\n\n### AC2: Two'],
    ['bullets', '- One\n- Two'],
    ['scenarios', '**Given** One\n\n**Given** Two'],
  ])('criteria that are %s are no tasks', (_, criteria) => {
    const text = `# Story 1.1: A\n\n## Acceptance Criteria\n\n${criteria}\n\n## Tasks\n\n- [ ] A (AC2)\n- [ ] B (AC: 1)\n`;
    const found = boardIn('story.md', text).column('criteria');
    expect(found.map((each) => each.map((words) => words.slice(-3)))).toEqual([
      ['C2)', 'Two'],
      [' 1)', 'One'],
    ]);
  });

  test.each(['Status: done', '## Status\n\nReady for Review'])('one with %j is not run', (status) => {
    expect(boardIn('story.md', STORY.replace('Status: ready-for-dev', status)).column('held')).toEqual([true, true]);
  });
});

const EPIC = '### Story 1.1: A\n\n**Acceptance Criteria:**\n- [ ] It works\n\n';

test.each([
  [PLAN_FILE, PLAN.replace(/<tasks>.*<\/tasks>/s, '## Task 1: Store a jar'), 'has no <task> elements'],
  [PLAN_FILE, PLAN.replace('</task>', ''), 'this task never ends'],
  ['.planning/REQUIREMENTS.md', '- [ ] **JAR-01**: A jar has a label\n', 'GSD keeps no tasks in this file'],
  ['.planning/ROADMAP.md', `${ROADMAP}\n### Phase 2: Spoons\n`, 'two phases have the number 2'],
  ['epics.md', EPIC + EPIC.replace('1.1', '1.2'), 'none of their tasks'],
  ['story.md', '# Story 1.1: A\n\n## Acceptance Criteria\n\n- [ ] It works\n', 'none of its boxes is a task'],
  ['plan.md', '# Plan\n\n## Step 1: Jars\n\nStore them.\n\n## Verification\n\n- [ ] Tests pass\n', 'only boxes check'],
])('%s, whose tasks we would miss, is refused', (name, text, message) => {
  expect(boardIn(name, text).problems().at(-1).message).toContain(message);
});
