// The outline of a Markdown file: its headings, its boxes, and what lies under each. Numbers are offsets in the file.

import { maskMarkdown } from '../mask-markdown.ts';
import { readItemState } from '../status-words.ts';
import type { ItemState } from '../task-file.ts';

export interface Box {
  /** Where the text between the brackets starts. */
  start: number;
  mark: string;
  state: ItemState;
  /** Kiro's `[ ]*`. */
  isStarred: boolean;
  wordsStart: number;
}

export interface ChecklistLine {
  start: number;
  end: number;
  indent: number;
  /** Indentation and bullet, up to the box. Empty if the line is no list item. */
  bullet: string;
  box: Box | null;
  /** What follows the bullet and the box. A fenced block is one line. */
  words: string;
  /** It is starred, or lies under a line that is. */
  isOptional: boolean;
  /** It goes on with the text of the line just above it. */
  isWrapped: boolean;
}

export interface Section {
  /** Its `bullet` is the hashes. */
  heading: ChecklistLine | null;
  level: number;
  parent: Section | null;
  /** The lines directly under the heading that belong to no task. */
  prose: ChecklistLine[];
}

/** An outermost box, or a heading, with the lines under it. */
export interface ChecklistTask {
  head: ChecklistLine;
  lines: ChecklistLine[];
  section: Section;
}

const BULLET = /^[ \t]*(?:[-*+](?:[ \t]+|(?=\[[ xX]\]))|\d{1,9}[.)][ \t]+)/;
const HEADING = /^ {0,3}(#{1,6})[ \t]+(?:[-*][ \t]+(?=\[))?(?=\S)/;
const BOX = /^\[([^[\]]{0,12})\]([ \t]?\\?\*(?=[ \t]))?(?![(:])[ \t]*(?=\S)/u;
const STAR_AFTER_NUMBER = /^\d[\d.]*\\?\*\s/;
const NUMBERED = /^\**(?:T\d|\d+\.)/;
// A quote, a table, a fence, or a label such as `_Requirements:`.
const OWN_BLOCK = /^(?:[>|]|```|~~~|[_*]+[^:：]{1,40}[:：])/;

/** Null for brackets that are no box, such as the `[P]` of a legend. */
function stateOf(mark: string, words: string): ItemState | null {
  if (mark === '') return { status: 'pending' };
  if (/^[xX✓✔✅√]\uFE0F?$/u.test(mark)) return { status: 'completed' };
  if (/^[-~/>]$/.test(mark)) return { status: 'in_progress' };
  const unknown: ItemState = { status: 'pending', unknownWord: `[${mark}]` };
  if (/^[^\p{L}\p{N}]\uFE0F?$/u.test(mark)) return unknown;
  if (!NUMBERED.test(words) || /^(?:P|US)\d*$/i.test(mark)) return null;
  const state = readItemState(mark);
  return state.unknownWord ? unknown : state;
}

function readBox(masked: string, offset: number): Box | null {
  const [whole, mark = '', star] = BOX.exec(masked) ?? [];
  const state = whole && stateOf(mark.trim(), masked.slice(whole.length));
  return state ? { start: offset + 1, mark, state, isStarred: Boolean(star), wordsStart: offset + whole.length } : null;
}

function readLine(text: string, masked: string, index: number): ChecklistLine {
  const bom = text[index] === '\uFEFF' ? 1 : 0;
  const lead = (BULLET.exec(masked) ?? HEADING.exec(masked))?.[0] ?? '';
  const box = lead ? readBox(masked.slice(lead.length), index + lead.length) : null;
  const end = index + masked.length;
  return {
    start: index + bom,
    end,
    indent: masked.slice(bom, masked.search(/[^ \t]|$/)).replaceAll('\t', '    ').length,
    bullet: lead.slice(bom),
    box,
    words: text
      .slice(box?.wordsStart ?? index + lead.length, end)
      .trim()
      .replace(/\r\n?/g, '\n'),
    isOptional: box !== null && (box.isStarred || STAR_AFTER_NUMBER.test(text.slice(box.wordsStart, end))),
    isWrapped: false,
  };
}

export function isHeading({ bullet }: Pick<ChecklistLine, 'bullet'>): boolean {
  return bullet.includes('#');
}

/** Whether the heading of the section, or of one around it, has this name. The file's title does not count. */
export function isUnder(section: Section | null, name: RegExp): boolean {
  return (
    section !== null && section.level > 1 && (name.test(section.heading?.words ?? '') || isUnder(section.parent, name))
  );
}

/** Keeps the boxes that are tasks, and calls `warnAt` with the offset of each open box that is not. */
export function keepTasks(
  boxes: ChecklistTask[],
  isTask: (box: ChecklistTask) => boolean,
  warnAt: (offset: number) => void,
): ChecklistTask[] {
  for (const box of boxes) if (!isTask(box) && box.head.box?.state.status !== 'completed') warnAt(box.head.start);
  return boxes.filter(isTask);
}

export function findTasks(text: string): { sections: Section[]; tasks: ChecklistTask[] } {
  let section: Section = { heading: null, level: 0, parent: null, prose: [] };
  const sections = [section];
  const tasks: ChecklistTask[] = [];
  let task: ChecklistTask | null = null;
  let starred: ChecklistLine | null = null;

  for (const { 0: masked, index } of maskMarkdown(text).matchAll(/[^\r\n]+/g)) {
    if (masked.trim() === '') continue;
    const line = readLine(text, masked, index);
    if (starred && line.indent > starred.indent) line.isOptional = true;
    else starred = line.isOptional ? line : null;

    if (task && line.indent >= task.head.indent + 2) {
      const above = task.lines.at(-1) ?? task.head;
      const isNext = /^(?:\r\n?|\n)$/.test(text.slice(above.end, line.start));
      const isInside = above.isWrapped || (above.bullet !== '' && line.indent > above.indent);
      line.isWrapped = isNext && isInside && line.bullet === '' && !OWN_BLOCK.test(line.words);
      task.lines.push(line);
      continue;
    }
    task = null;
    if (isHeading(line)) {
      const level = line.bullet.replace(/[^#]/g, '').length;
      let parent = section;
      while (parent.parent && parent.level >= level) parent = parent.parent;
      section = { heading: line, level, parent, prose: [] };
      sections.push(section);
    } else if (line.box) {
      task = { head: line, lines: [], section };
      tasks.push(task);
    } else section.prose.push(line);
  }
  return { sections, tasks };
}

/** Each bullet as one line, however it was wrapped. */
export function unwrap(lines: ChecklistLine[]): ChecklistLine[] {
  const joined: ChecklistLine[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    if (last?.bullet && line.isWrapped) Object.assign(last, { end: line.end, words: `${last.words} ${line.words}` });
    else joined.push({ ...line });
  }
  return joined;
}

/** Each outermost bullet with all that is under it, as one line. Text with no bullet is one point. */
export function pointsOf(lines: ChecklistLine[]): string[] {
  const least = lines.reduce((indent, line) => (line.bullet ? Math.min(indent, line.indent) : indent), Infinity);
  const points: string[][] = [];
  for (const { bullet, indent, words } of lines) {
    if (points.length === 0 || (bullet && indent < least + 2)) points.push([]);
    points.at(-1)?.push(words);
  }
  return points.map((words) => words.join(' '));
}

/** The lines as text, without their boxes, so that a tick does not change it. */
export function outlineOf(lines: ChecklistLine[]): string {
  const least = lines.reduce((indent, line) => Math.min(indent, line.indent), Infinity);
  const show = ({ indent, bullet, words }: ChecklistLine) =>
    ' '.repeat(indent - least) + (bullet && `${bullet.trim()} `) + words;
  return lines.map(show).join('\n');
}

// `T012`, `**T012**`, `[T012]` or `WEB-12:`.
const ID = /^(?:\*\*|\[)?(T\d+[a-z]?(?:\.\d+)*|[A-Z]+-\d+(?=(?:\*\*)?:)):?(?:\*\*|\])?:?\s+(?=\S)/;
// `2.`, `2.1`, `**2.1**`, `Task 2:`, `T-012` or `T012b2`.
const NUMBER =
  /^(\*\*|~~)?(?:Task\s+)?(\d+(?:\.\d+[a-z]?)+|T-?\d[\w.-]*?|\d+[a-z]?(?=[.:])|(?<=Task\s)\w*\d\w*)[.:]?\\?(\*\*?)?:?\s+(?:[-–—]\s+)?(?=\S)/;
// Spec Kit's mark for parallel work, before or after a story label.
const PARALLEL = /^(?:\[P\]\s+(?=\S)|(?=(?:\[\w+\]\s){1,3}\[P\]))/i;

/** A task's first line. An id is its key. A number is only shown and typed, since lists are renumbered. */
export function readHead({ words }: Pick<ChecklistLine, 'words'>) {
  const [idMark = '', id = null] = ID.exec(words) ?? [];
  const [numberMark = '', opener = '', number = null, closer] = (id === null && NUMBER.exec(words)) || [];
  const rest = words.slice(idMark.length + numberMark.length);
  const parallelMark = PARALLEL.exec(rest)?.[0];
  const title = rest.slice(parallelMark?.length);
  return {
    id,
    number,
    /** `**2.1 Title**` loses both pairs of stars. */
    title: opener && closer !== opener ? title.replace(opener, '') : title,
    titleLength: title.length,
    isParallel: parallelMark !== undefined,
    isStruck: /^(?:\[\w+\]\s*)*~~/.test(rest) || opener === '~~',
  };
}
