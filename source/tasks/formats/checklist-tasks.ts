import { maskMarkdown } from '../mask-markdown.ts';

/** A top-level checkbox line and the indented lines under it. Numbers are offsets in the file. */
export interface ChecklistTask {
  start: number;
  /** The character between the brackets. */
  box: number;
  lineEnd: number;
  end: number;
  /** Indentation and bullet, up to the box. */
  bullet: string;
  heading: string;
  /** No heading lies between it and the task before. */
  adjacent: boolean;
  criteria: { text: string; start: number; end: number }[];
  details: string[];
}

const BULLET = /^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+/;
const BOX = /^\[[ xX]\][ \t]+\S/;
const HEADING = /^ {0,3}(#{1,6})[ \t]+(?=\S)/;

function indentOf(line: string): number {
  return line.slice(0, line.search(/[^ \t]|$/)).replaceAll('\t', '    ').length;
}

export function findTasks(text: string): { title: string | null; tasks: ChecklistTask[] } {
  const tasks: ChecklistTask[] = [];
  let [title, heading, adjacent]: [string | null, string, boolean] = [null, '', false];
  /** The top-level list item that we are in, which need not be a task. */
  let parent: { indent: number; task?: ChecklistTask } | null = null;

  for (const { 0: line, index } of maskMarkdown(text).matchAll(/[^\r\n]+/g)) {
    if (line.trim() === '') continue;
    const bom = text[index] === '\uFEFF' ? 1 : 0;
    const [start, end, indent] = [index + bom, index + line.length, indentOf(line) - bom];
    const bullet = BULLET.exec(line)?.[0];
    if (parent && indent >= parent.indent + 2) {
      if (!parent.task) continue;
      parent.task.end = end;
      const words = text.slice(index + (bullet?.length ?? 0), end).trim();
      if (bullet) parent.task.criteria.push({ text: words.replace(/^\[[ xX]\]\s+/, ''), start, end });
      else parent.task.details.push(words.replace(/^> ?/, ''));
    } else if (bullet) {
      parent = { indent };
      if (!BOX.test(line.slice(bullet.length))) continue;
      const box = index + bullet.length + 1;
      const lead = bullet.slice(bom);
      parent.task = { start, box, lineEnd: end, end, bullet: lead, heading, adjacent, criteria: [], details: [] };
      tasks.push(parent.task);
      adjacent = true;
    } else {
      parent = null;
      const match = HEADING.exec(line);
      if (!match) continue;
      [heading, adjacent] = [line.slice(match[0].length).trim(), false];
      if (match[1] === '#') title ??= heading;
    }
  }
  return { title, tasks };
}
