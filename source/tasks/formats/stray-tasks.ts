// Names the lines that look like tasks, and that are neither one nor part of one.

import type { TaskFile } from '../task-file.ts';
import type { Warn } from './checklist.ts';
import type { ChecklistItem } from './checklist-edits.ts';
import {
  type ChecklistLine,
  type ChecklistTask,
  isHeading,
  isUnder,
  keepTasks,
  readHead,
  type Section,
} from './checklist-tasks.ts';
import { isTaskHeading } from './task-headings.ts';

function nameOf(line: Pick<ChecklistLine, 'words'>): string {
  const { id, number } = readHead(line);
  return id ?? number ?? '';
}

/** `2.1` and `14.3` have one shape, and so have `WEB-7` and `WEB-12`. */
const shapeOf = (name: string) => name.replace(/\d+[a-z]?/g, '0');

/** A bare `2` may number a step or a row, and have nothing to do with task 2. */
const isDistinct = (name: string) => /\D/.test(name);

function hasBox({ bullet, words }: ChecklistLine): boolean {
  return /\[[ xX]\](?!\()/.test(words.replace(/`[^`]*`/g, '')) || (bullet !== '' && /^\[[^P\d]\]\s/.test(words));
}

/** The task that a line with no box seems to state. `shapes` are those of the tasks under its heading. */
function statedName(line: ChecklistLine, shapes: Set<string>): string | undefined {
  const { bullet, words } = line;
  const id = bullet || words.startsWith('|') ? /^(?:\W|\[\w+\])*(T\d{3,}[a-z]?)\b/.exec(words)?.[1] : undefined;
  const name = nameOf(line);
  const isLabelled = /^\W*Task\s+[\w.]+\**\s?[:–—-]/.test(words);
  return id ?? (isLabelled || ((bullet || words.startsWith('**')) && shapes.has(shapeOf(name))) ? name : undefined);
}

export function warnOfStrays(sections: Section[], items: ChecklistItem[], warn: Warn): void {
  const read = new Set(items.flatMap(({ place }) => [place.head, ...place.lines]));
  const subtasks = items.flatMap(({ place }) => place.lines.filter(({ box }) => box)).map(nameOf);
  const names = new Set([...items.map(({ place }) => nameOf(place.head)), ...subtasks.filter(isDistinct)]);
  names.delete('');
  const parents = new Set<Section | null>();
  const shapes = new Map(sections.map((section) => [section, new Set<string>()]));
  for (const { place, id, number } of items) {
    shapes.get(place.section)?.add(shapeOf(id ?? number ?? ''));
    for (let at: Section | null = place.section; at; at = at.parent) parents.add(at);
  }
  const isSummaryRow = ({ words }: ChecklistLine) => {
    const first = /^\|[\s*]*([\w.-]+)[\s*]*\|/.exec(words)?.[1] ?? '';
    return isDistinct(first) && names.has(first);
  };

  for (const [section, own] of shapes) {
    const { heading, prose } = section;
    if (isTaskHeading(heading) && !parents.has(section) && !names.has(nameOf(heading)))
      warn(heading.start, 'this task has no box, so it is not run', 'Put a `- [ ]` line under it');
    for (const line of prose) {
      if (read.has(line) || /^(?:```|~~~)/.test(line.words) || isSummaryRow(line)) continue;
      const name = statedName(line, own);
      if (hasBox(line) || (name && !names.has(name)))
        warn(line.start, 'this looks like a task, but is not read as one', 'Start its line with `- [ ]` and its title');
    }
  }
}

const CHECKS =
  /^[^\p{L}]*(?:final |manual |overall )?(?:verification|validation|acceptance|(?:success|exit|completion) criteria|definition of done|done when|test(?:ing)? checklist|checklist)/iu;
const STEPS = /^[^\p{L}]*(?:(?:task|step|phase)\s+\d|(?:implementation )?(?:tasks|steps)\W*$)/iu;

const isCheck = (section: Section) => isUnder(section, CHECKS);

/** Where headings are the tasks, boxes under a closing heading such as "Verification" only check them. */
export function withoutClosingChecks(tasks: ChecklistTask[], warn: Warn): ChecklistTask[] {
  if (!tasks.some(({ head }) => isHeading(head))) return tasks;
  const isTask = ({ head, section }: ChecklistTask) => isHeading(head) || nameOf(head) !== '' || !isCheck(section);
  return keepTasks(tasks, isTask, (offset) =>
    warn(offset, 'this box checks the tasks above, so it is not run', 'Move it under a task'),
  );
}

/** A plan may state its work in prose, and have boxes only for the checks at its end. Those must not run in its place. */
export function refusalOf(sections: Section[], items: ChecklistItem[], boxes: number): TaskFile['refusal'] {
  const refuse = (message: string, line: number | null = null) => ({ line, message });
  if (items.length === 0 && boxes > 0) return refuse('none of its boxes is a task');
  if (items.length === 0)
    return sections.some(({ prose }) => prose.length > 0)
      ? refuse('this has no tasks, which start with `- [ ]`')
      : undefined;
  const hasSteps = sections.some((section) => STEPS.test(section.heading?.words ?? '') && !isCheck(section));
  if (!hasSteps || !items.every(({ id, place }) => id === null && isCheck(place.section))) return undefined;
  return refuse('its only boxes check the result, and its steps have none', items[0]?.place.line());
}
