// A story of BMAD's, or one of its specs. One file holds the criteria, the tasks that cite them, and other checklists.

import { maskMarkdown } from '../mask-markdown.ts';
import { plainWord } from '../status-words.ts';
import type { Dialect, Warn } from './checklist.ts';
import type { ChecklistItem } from './checklist-edits.ts';
import {
  type ChecklistLine,
  type ChecklistTask,
  findTasks,
  isHeading,
  isUnder,
  keepTasks,
  pointsOf,
  type Section,
} from './checklist-tasks.ts';
import { addCited } from './requirements.ts';

const STORY_TITLE = /^ ?# \W*Story\b/m;
const OWN_HEADING = /^#{2,3} \W*(?:Tasks ?(?:\/|&|and) ?(?:Subtasks|Acceptance)|Dev Agent Record)|^ ?# Tech[- ]Spec:/im;
const CRITERIA =
  /^[^\p{L}]*(?:Acceptance Criteria|Crit[eèé]r\p{L}+ d\p{L}?['’ ]ac|Akzeptanzkriterien|验收标准|受け?入れ?(?:基準|条件))/iu;
const TASKS =
  /^[^\p{L}]*(?:(?:Implementation |Technical |Dev(?:elopment)? )?Tasks\b|Review (?:Follow-?ups|Findings))/iu;
const CITATION = /\bACs?(?![a-z])[\s:：#-]*((?:all\b|[\d\s,，、#&–-]|and\b|AC)+)/gi;
const NUMBERED = /^[\s*_]*(?:AC[\s#-]*(?:\d+[.-])*(\d+)|(\d+)[.):]\s)/i;
const STATUS = /^[ \t#*-]*Status\**:?\**\s*[^\p{L}\n]*([\p{L} _-]+)/imu;
const HOLDS: Record<string, string> = {
  done: 'the story is done',
  complete: 'the story is done',
  completed: 'the story is done',
  review: 'in review',
  inreview: 'in review',
  readyforreview: 'in review',
  cancelled: 'cancelled',
};

export function isBmadStory(text: string): boolean {
  const live = maskMarkdown(text);
  return OWN_HEADING.test(live) || (STORY_TITLE.test(live) && /^#{2,3} \W*Acceptance Criteria/im.test(live));
}

/** BMAD's list of epics states each story's criteria, sometimes as boxes, and none of its tasks. */
export function isBmadEpics(text: string): boolean {
  const live = maskMarkdown(text);
  const count = (pattern: RegExp) => live.match(pattern)?.length ?? 0;
  const hasStories = count(/^#{2,4} \W*Story \d+\.\d/gm) > 1 && count(/^[#* ]+Acceptance Criteria/gim) > 1;
  return hasStories && count(/^[#* ]+(?:\w+ )?Tasks\b/gim) === 0;
}

/** The lines of the first section on criteria, or else those after such a label among the tasks. */
function criteriaLines(text: string): ChecklistLine[] {
  const { sections, tasks } = findTasks(text);
  const linesOf = (wanted: (section: Section) => boolean) =>
    [
      ...sections.filter(wanted).flatMap(({ heading, prose }) => [...(heading ? [heading] : []), ...prose]),
      ...tasks.filter(({ section }) => wanted(section)).flatMap(({ head, lines }) => [head, ...lines]),
    ].sort((one, other) => one.start - other.start);
  const home = sections.find(({ heading }) => CRITERIA.test(heading?.words ?? ''));
  const isInHome = (section: Section | null): boolean =>
    section !== null && (section === home || isInHome(section.parent));
  if (home) return linesOf(isInHome).slice(1);
  const amongTasks = linesOf(({ heading }) => /^Tasks & Acceptance/i.test(heading?.words ?? ''));
  const label = amongTasks.findIndex(({ words }) => CRITERIA.test(words));
  return label === -1 ? [] : amongTasks.slice(label + 1);
}

/** Each criterion with its number: a label such as `AC2`, else a place in a numbered list, else its order. */
function readCriteria(all: ChecklistLine[]): { number: number; text: string }[] {
  const lines = all.filter(({ words }) => !/^[-*_]{3,}$/.test(words));
  const least = lines.reduce((indent, line) => Math.min(indent, line.indent), Infinity);
  const labelOf = ({ bullet, words }: ChecklistLine) => NUMBERED.exec(words) ?? NUMBERED.exec(`${bullet} `);
  const kinds: ((line: ChecklistLine) => unknown)[] = [
    ({ words }) => NUMBERED.exec(words)?.[1],
    labelOf,
    ({ bullet, words }) => bullet === '' && /^\W*Given\b/.test(words),
    isHeading,
  ];
  const outermost = lines.filter(({ indent }) => indent < least + 2);
  const starts = kinds.map((isStart) => outermost.filter(isStart)).find((found) => found.length > 0);
  if (!starts) return pointsOf(lines).map((text, index) => ({ number: index + 1, text }));

  const isStart = new Set(starts);
  const criteria: { number: number; text: string }[] = [];
  let current: (typeof criteria)[number] | null = null;
  for (const line of lines) {
    const label = isStart.has(line) ? labelOf(line) : null;
    // Text ahead of the first criterion, or under a heading between two, may be one that nobody numbered.
    if (isStart.has(line))
      current = { number: Number(label?.[1] ?? label?.[2] ?? starts.indexOf(line) + 1), text: line.words };
    else if (isHeading(line)) current = null;
    else if (current) current.text += ` ${line.words}`;
    else if (line.bullet) current = { number: Number.NaN, text: line.words };
    if (current && criteria.at(-1) !== current) criteria.push(current);
  }
  return criteria;
}

function cites({ head, lines, section }: ChecklistTask, number: number): boolean {
  const words = [section.heading, head, ...lines].map((line) => line?.words ?? '').join('\0');
  return [...words.matchAll(CITATION)].some(
    ([, list = '']) =>
      /^all/i.test(list) ||
      [...list.matchAll(/(\d+)(?:\s?[–-]\s?(?:AC)?#?(\d+))?/gi)].some(
        ([, from, to = from]) => Number(from) <= number && number <= Number(to),
      ),
  );
}

export function bmadStory(text: string): Dialect {
  const stated = criteriaLines(text);

  function arrange(tasks: ChecklistTask[], warn: Warn): ChecklistTask[] {
    const starts = new Set(stated.map(({ start }) => start));
    const boxes = tasks.filter(({ head }) => !starts.has(head.start));
    // A story in another language has other headings, but its tasks still cite criteria.
    const citing = new Set(boxes.filter(({ head }) => /\(AC/.test(head.words)).map(({ section }) => section));
    const isTask = ({ head, section }: ChecklistTask) =>
      isHeading(head) || isUnder(section, TASKS) || citing.has(section);
    return keepTasks(boxes, isTask, (offset) =>
      warn(offset, "this box is not among the story's tasks, so it is not run", 'Move it under "Tasks / Subtasks"'),
    );
  }

  function complete(items: ChecklistItem[], warn: Warn): void {
    const criteria = readCriteria(stated);
    const status = plainWord(STATUS.exec(maskMarkdown(text))?.[1] ?? '');
    const due = items.filter(({ state }) => state.status !== 'completed' && !state.held);
    if (criteria.length === 0 && due.length > 0)
      warn(0, 'no acceptance criteria were found in this story', 'List them under "## Acceptance Criteria"');
    // A criterion that no task cites is due when the story ends.
    const uncited = criteria.filter(({ number }) => !items.some(({ place }) => cites(place, number)));
    for (const item of items) {
      const own = criteria.filter(
        (one) => cites(item.place, one.number) || (item === due.at(-1) && uncited.includes(one)),
      );
      addCited(
        item,
        own.map(({ text }) => text),
      );
    }
    if (Object.hasOwn(HOLDS, status)) for (const item of due) item.state = { status: 'pending', held: HOLDS[status] };
  }

  return { format: 'bmad', arrange, complete };
}
