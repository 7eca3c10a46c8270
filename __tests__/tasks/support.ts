import { boardProblems, boardWarnings, parseBoard, readBoard } from '../../source/tasks/read-board.ts';
import { scratch } from '../support/scratch.ts';

/** A board file in a scratch project. `at` is the `(file, root)` that every board function starts with. A folder has no content. */
export function boardIn(name, content, others = {}) {
  const place = scratch({ ...(content !== null && { [name]: content }), ...others });
  const at = [place.path(name), place.root];
  const read = () => readBoard(...at);
  return {
    place,
    at,
    read,
    text: () => place.read(name),
    json: () => JSON.parse(place.read(name)),
    problems: () => boardProblems(...at),
    warnings: () => boardWarnings(parseBoard(...at)).map(({ line, message }) => `${line}: ${message}`),
    column: (field) => read().features.map((feature) => feature[field]),
    needs() {
      const { features } = read();
      const ids = new Map(features.map(({ key, id }) => [key, id]));
      return features.map(({ dependencies }) => dependencies.map((key) => ids.get(key)));
    },
  };
}

export function draft(key, more = {}) {
  return {
    key,
    title: `Build ${key}`,
    description: null,
    acceptance_criteria: [`${key} works`],
    technical_notes: null,
    category: null,
    priority: null,
    estimated_complexity: null,
    dependencies: [],
    files_affected: [],
    ...more,
  };
}

export const feature = (id, more = {}) => ({ id, title: `Feature ${id}`, status: 'pending', ...more });
export const sprint = (id, features, status = 'in_progress') => ({ id, name: `Sprint ${id}`, status, features });
export const native = (...sprints) => ({ project: { name: 'Pantry' }, sprints });

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** In each: a completed feature, then two open ones, of which the last waits for the other. */
export const BOARDS = {
  native: {
    name: 'features.json',
    text: json(
      native(
        sprint('sprint-001', [
          feature('s1-feat-001', { title: 'Store jars', status: 'completed' }),
          feature('s1-feat-002', { title: 'List jars', acceptance_criteria: ['Sorted'], owner: 'kitchen' }),
          feature('s1-feat-003', { title: 'Find jars', dependencies: ['s1-feat-002'] }),
        ]),
      ),
    ),
    tick: ['"pending"', '"completed"'],
    newIds: ['s1-feat-004', 's1-feat-005'],
  },
  ralph: {
    name: 'scripts/ralph/prd.json',
    text: json({
      branchName: 'ralph/pantry',
      userStories: [
        { id: 'JAR-01', title: 'Store jars', priority: 1, passes: true },
        { id: 'JAR-02', title: 'List jars', acceptanceCriteria: ['Sorted'], priority: 2, passes: false },
        { id: 'JAR-03', title: 'Find jars', priority: 3, passes: false },
      ],
    }),
    tick: ['false', 'true'],
    newIds: ['JAR-04', 'JAR-05'],
  },
  'feature-list': {
    name: 'feature_list.json',
    text: json([
      { id: 1, description: 'Store jars', steps: [], passes: true },
      { id: 2, description: 'List jars', steps: ['Sorted'], passes: false },
      { id: 3, description: 'Find jars', steps: [], dependencies: [2], passes: false },
    ]),
    tick: ['false', 'true'],
    newIds: ['4', '5'],
  },
  'task-master': {
    name: '.taskmaster/tasks/tasks.json',
    text: json({
      master: {
        tasks: [
          { id: 1, title: 'Store jars', status: 'done' },
          { id: 2, title: 'List jars', status: 'pending', subtasks: [{ id: 1, title: 'Sorted', status: 'pending' }] },
          { id: 3, title: 'Find jars', status: 'pending', dependencies: ['2'] },
        ],
      },
    }),
    // The task, and then its subtask.
    tick: [/"pending"(.*?)"pending"/s, '"done"$1"done"'],
    newIds: ['4', '5'],
  },
  checklist: {
    name: 'specs/001-pantry/tasks.md',
    text: '# Pantry\n\n- [X] T001 Store jars\n- [ ] T002 List jars\n  - Sorted\n- [ ] T003 Find jars\n\n## Notes\n',
    tick: ['[ ]', '[X]'],
    newIds: ['T004', 'T005'],
  },
};

export const backlogTask = (number, status, more = 'dependencies: []') => `---
id: TASK-${number}
title: Task ${number}
status: ${status}
assignee: @cook
${more}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why ${number}
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 ${number} works
<!-- AC:END -->
`;
