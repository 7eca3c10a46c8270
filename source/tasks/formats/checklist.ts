import { joinParts } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { type BoardProblem, type ItemState, impliedSprint, type TaskFile } from '../task-file.ts';
import { lineFinder } from '../text-offsets.ts';
import { boxesOf, type ChecklistItem, checklistEdits, spanOf, tickedIn } from './checklist-edits.ts';
import {
  type ChecklistLine,
  type ChecklistTask,
  findTasks,
  isHeading,
  outlineOf,
  readHead,
  type Section,
  unwrap,
} from './checklist-tasks.ts';
import { refusalOf, warnOfStrays, withoutClosingChecks } from './stray-tasks.ts';
import { groupUnderHeadings } from './task-headings.ts';
import { joinTestsToCode } from './tests-first.ts';

export type Warn = (offset: number, message: string, fix: string) => void;

/** Where a tool's lists differ from a plain checklist. */
export interface Dialect {
  format: string;
  /** Any open box under a ticked task keeps it open. Otherwise only one with a number does. */
  countsEveryBox?: boolean;
  /** Decides which outermost boxes are tasks. */
  arrange?(tasks: ChecklistTask[], warn: Warn, sections: Section[]): ChecklistTask[];
  /** Adds what the tool's other files say about the tasks. */
  complete?(items: ChecklistItem[], warn: Warn, sections: Section[]): void;
}

const GENERIC_TITLE = /^(implementation plan|tasks|todo)$/i;
const CONTEXT_LIMIT = 3000;
const STEP = /^\W*Step\s+\d/i;

/** With `isFinished`, the task's own tick decides, whatever is open under it. */
function stateOf(task: ChecklistTask, { countsEveryBox }: Dialect, isFinished: boolean, warn: Warn): ItemState {
  const { head, lines } = task;
  const due = new Set(boxesOf(task));
  const open = lines.filter(({ box }) => box && due.has(box) && box.state.status !== 'completed');
  const isBegun = open.some(({ box }) => box?.state.status === 'in_progress');
  const own: ItemState = head.box?.state ?? { status: open.length > 0 ? 'pending' : 'completed' };
  const isNumbered = (line: ChecklistLine) => Boolean(readHead(line).id ?? readHead(line).number);

  if (own.status === 'completed') {
    if (isFinished || head.isOptional || !open.some((line) => countsEveryBox || isNumbered(line))) {
      for (const { start } of open)
        warn(start, 'this box is open under a ticked task, so it is not run', 'Untick the task to have it done');
      return own;
    }
    return { status: isBegun ? 'in_progress' : 'pending' };
  }
  if (readHead(head).isStruck) return { status: 'pending', held: 'cancelled' };
  const hasOnlyOptionalWork = lines.length > 0 && lines.every(({ isOptional }) => isOptional);
  if (head.isOptional || hasOnlyOptionalWork) return { status: 'pending', held: 'optional' };
  return isBegun ? { ...own, status: 'in_progress' } : own;
}

/** What a task's key and fingerprint are made from. Journals hold those, so this must stay as it is. */
function wordingOf({ head, lines, section }: ChecklistTask) {
  const { id, number, title } = readHead(head);
  const isItem = (line: ChecklistLine) => line.bullet !== '' && !isHeading(line);
  const criteria = lines.filter(isItem).map(({ box, words }) => (box?.isStarred ? `[ ]* ${words}` : words));
  const details = lines.filter((line) => !isItem(line)).map(({ words }) => words.replace(/^> ?/, ''));
  return {
    title: id === null && number !== null ? head.words : title,
    description: details.join('\n'),
    criteria: criteria.filter(Boolean),
    notes: section.heading ? `Listed under: ${section.heading.words}` : '',
  };
}

/** The headings over a task, with the text under each, such as a phase's goal. */
function contextOf(section: Section | null, known: Map<Section, string>): string {
  if (!section) return '';
  const { heading, parent, prose } = section;
  const context =
    known.get(section) ??
    joinParts(
      contextOf(parent, known),
      heading && !GENERIC_TITLE.test(heading.words) && `Listed under: ${heading.words}`,
      clip(outlineOf(prose.filter(({ words }) => !/^[-*_]{3,}$/.test(words))), CONTEXT_LIMIT),
    );
  known.set(section, context);
  return context;
}

function progressOf({ lines }: ChecklistTask): string {
  const listed = (label: string, wanted: (line: ChecklistLine) => boolean) => {
    const found = lines.filter((line) => line.box && wanted(line)).map(({ words }) => words);
    return found.length > 0 && `${label}: ${found.join('; ')}`;
  };
  const isDone = ({ box }: ChecklistLine) => box?.state.status === 'completed';
  return joinParts(
    listed('Done already', isDone),
    listed('Optional, and not part of this feature', (line) => line.isOptional && !isDone(line)),
  );
}

function readTask(task: ChecklistTask, contexts: Map<Section, string>) {
  const { head, section } = task;
  const { id, number, title } = readHead(head);
  const wording = wordingOf(task);
  const due = task.lines.filter(({ isOptional }) => !isOptional);
  const common = { id, number, title, wording };
  if (!isHeading(head)) {
    const { description, criteria } = wordingOf({ ...task, lines: unwrap(due) });
    // The title stays the first line, since journals know a feature by it.
    if (due.length > 0 && due.every(({ isWrapped }) => isWrapped))
      criteria.push([title, ...due.map(({ words }) => words)].join(' '));
    return { ...common, description, criteria, notes: joinParts(contextOf(section, contexts), progressOf(task)) };
  }
  // "Step 2: Watch it fail" is a way of working, which a reviewer cannot check.
  const checks = due.filter(({ box, words }) => box && !STEP.test(words)).map(({ words }) => words);
  return {
    ...common,
    description: outlineOf(due),
    criteria: checks.length > 0 ? checks : [`${title}, as the task describes it`],
    notes: joinParts(contextOf(section.parent, contexts), progressOf(task)),
  };
}

/** Any Markdown checklist. `finished` holds the offsets of the tasks that release 0.1.0 ticked. */
export function parseChecklist(
  text: string,
  sprint: string,
  dialect: Dialect = { format: 'checklist', arrange: withoutClosingChecks },
  { isGrouped = true, finished = new Set<number>() } = {},
): TaskFile<ChecklistItem['place']> & { isRegrouped: boolean } {
  const lineAt = lineFinder(text);
  const warnings: BoardProblem[] = [];
  const warn: Warn = (offset, message, fix) => void warnings.push({ line: lineAt(offset), message, fix });
  const { sections, tasks: boxes } = findTasks(text);
  const grouped = isGrouped ? groupUnderHeadings(sections, boxes) : boxes;
  const tasks = (isGrouped && dialect.arrange?.(grouped, warn, sections)) || grouped;
  const contexts = new Map<Section, string>();

  const items = tasks.map((task, index): ChecklistItem => {
    const previous = tasks[index - 1];
    const phaseOf = ({ head, section }: ChecklistTask) => (isHeading(head) ? section.parent : section);
    const isBeside = previous !== undefined && phaseOf(previous) === phaseOf(task);
    return {
      ...readTask(task, contexts),
      place: { ...task, line: () => lineAt(task.head.start), span: () => spanOf(task) },
      sprint,
      state: stateOf(task, dialect, finished.has(task.head.start), warn),
      ticked: tickedIn(task),
      priority: 0,
      needs: [],
      files: [],
      together: isBeside && readHead(previous.head).isParallel && readHead(task.head).isParallel,
    };
  });
  dialect.complete?.(items, warn, sections);
  joinTestsToCode(items);
  warnOfStrays(sections, items, warn);

  const name = sections.find(({ level }) => level === 1)?.heading?.words ?? null;
  return {
    format: dialect.format,
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, '', items)],
    items,
    waits: 'order',
    warnings,
    isRegrouped: tasks.length !== boxes.length || tasks.some(({ head }) => isHeading(head)),
    refusal: refusalOf(sections, items, boxes.length),
    ...checklistEdits(text, items),
  };
}
