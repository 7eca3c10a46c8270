// Plans in which a heading such as `### Task 2: Print the weight` is the task, and the boxes under it are its steps.

import { type ChecklistLine, type ChecklistTask, readHead, type Section } from './checklist-tasks.ts';

export function isTaskHeading(heading: ChecklistLine | null): heading is ChecklistLine {
  if (!heading) return false;
  return heading.box !== null || /^\W*(?:Task\s+[\w.-]*\d|T-?\d+[a-z]?\b(?![-–]T?\d))/.test(heading.words);
}

/** The innermost task heading that a section lies under. */
function ownerOf(section: Section | null): Section | null {
  return section && (isTaskHeading(section.heading) ? section : ownerOf(section.parent));
}

/** Boxes that are numbered as tasks stay tasks, whatever their heading says. */
function standsAlone({ head }: ChecklistTask): boolean {
  const { id, number } = readHead(head);
  return id !== null || /\D/.test(number ?? '');
}

export function groupUnderHeadings(sections: Section[], tasks: ChecklistTask[]): ChecklistTask[] {
  const groups = new Map<Section | null, ChecklistTask>();
  for (const section of sections) {
    const { heading, prose } = section;
    if (isTaskHeading(heading)) groups.set(section, { head: heading, lines: [], section });
    const group = groups.get(ownerOf(section));
    if (heading && heading !== group?.head) group?.lines.push(heading);
    for (const line of prose) group?.lines.push(line);
  }
  if (groups.size === 0) return tasks;
  for (const task of tasks) if (standsAlone(task)) groups.delete(ownerOf(task.section));

  const others = tasks.filter(({ section }) => !groups.has(ownerOf(section)));
  for (const { head, lines, section } of tasks) groups.get(ownerOf(section))?.lines.push(head, ...lines);
  const grouped = [...groups.values()].filter(({ head, lines }) => head.box || lines.some(({ box }) => box));
  for (const { lines } of grouped) lines.sort((one, other) => one.start - other.start);
  return [...others, ...grouped].sort((one, other) => one.head.start - other.head.start);
}
