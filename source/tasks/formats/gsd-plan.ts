// A plan of GSD's. Its tasks are `<task>` elements, and its boxes only check the result.

import { existsSync } from 'node:fs';
import type { Edit } from 'jsonc-parser';
import { oneLine } from '../../text/printable.ts';
import { maskMarkdown } from '../mask-markdown.ts';
import { readItemState } from '../status-words.ts';
import {
  type BoardProblem,
  type FilePlace,
  type ItemState,
  impliedSprint,
  type NewFeature,
  type TaskFile,
  type TaskItem,
} from '../task-file.ts';
import { lineEnd, lineFinder } from '../text-offsets.ts';
import { readFrontMatter } from './front-matter.ts';

/** Numbers are offsets in the file. `tagEnd` is that of the `>` which ends its opening tag. */
interface TaskElement extends FilePlace {
  start: number;
  tagEnd: number;
  end: number;
}
type PlanTask = TaskItem<TaskElement>;

/** A plan of the type `tdd` has one `<feature>` in place of tasks. */
const OPENER = /(?<=^[ \t]{0,40}(?:<tasks>)?)<(task|feature)(?:\s[^<>]*)?>/gm;
const STATUS = /\sstatus=(["'])(.*?)\1/;
const NUMBERED_NAME = /^(?:Task\s+[\w.-]*\d\w*\s*(?:[:：.]|[–—-]\s)\s*)?/i;
const TAGS = ['name', 'files', 'done', 'acceptance_criteria'];

export function isGsdPlan(text: string): boolean {
  const live = maskMarkdown(text);
  const fields = readFrontMatter(text)?.fields;
  const hasElements =
    /^[ \t]*<(?:tasks|objective)>/m.test(live) && /^[ \t]*<(?:tasks?|feature|verification)\b/m.test(live);
  return (
    hasElements ||
    /^[ \t]*<task(?:\s[^<>]*)?>[ \t]*$|^[ \t]*<task\s+(?:type|id)=/m.test(live) ||
    Boolean(fields?.has('phase') && fields.has('wave'))
  );
}

/** GSD takes a plan as done once it has a summary. */
export function hasSummary(plan: string): boolean {
  return plan.endsWith('PLAN.md') && existsSync(plan.replace(/PLAN\.md$/, 'SUMMARY.md'));
}

const element = (tag: string) => new RegExp(`<${tag}(?:\\s[^<>]*)?>([^]*?)</${tag}>`);
const decode = (text: string) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
const encode = (text: string) => oneLine(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const textOf = (tag: string, body: string) => decode(element(tag).exec(body)?.[1] ?? '').trim();

function pointsIn(text: string): string[] {
  const points = text.split(/^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[.\] )?/m).map(oneLine);
  return points.filter(Boolean);
}

function readTask(tag: string, body: string) {
  const isCheckpoint = /\stype=["']?checkpoint/.test(tag);
  const attribute = /\s(?:name|title)="([^"]*)"/.exec(tag)?.[1];
  const own = body.replace(element('options'), '');
  const names = [
    textOf('name', own),
    attribute,
    ...['title', 'n', 'decision', 'what-built', 'action'].map((one) => textOf(one, own)),
  ];
  const name = names.find(Boolean) ?? body.replace(/<[^<>]*>/g, '').trim();
  const stated = ['acceptance_criteria', 'done'].flatMap((one) => pointsIn(textOf(one, body)));
  return {
    title: oneLine(name.split('\n')[0] ?? '').replace(NUMBERED_NAME, '') || 'Untitled task',
    description: decode(TAGS.reduce((rest, one) => rest.replace(element(one), ''), body))
      .replace(/^[ \t]+$/gm, '')
      .trim(),
    criteria: stated.length > 0 ? stated : pointsIn(textOf('behavior', body)),
    files: textOf('files', body).match(/[^\s,`]*[./][^\s,`]+/g) ?? [],
    isCheckpoint,
    // Later tasks wait for a checkpoint that asks for a decision or an action, but not for a look at the result.
    isAwaited: isCheckpoint && !tag.includes('human-verify'),
  };
}

function writeTask({ title, description, technical_notes, acceptance_criteria }: NewFeature): string[] {
  const action = encode(`${description ?? ''} ${technical_notes ?? ''}`);
  return [
    '<task type="auto">',
    `  <name>${encode(title)}</name>`,
    ...(action ? [`  <action>${action}</action>`] : []),
    '  <acceptance_criteria>',
    ...acceptance_criteria.map((criterion) => `    - ${encode(criterion)}`),
    '  </acceptance_criteria>',
    '</task>',
  ];
}

export function parseGsdPlan(text: string, sprint: string, file: string): TaskFile<TaskElement> {
  const [live, lineAt, eol, isDone] = [maskMarkdown(text), lineFinder(text), lineEnd(text), hasSummary(file)];
  const openers = [...live.matchAll(OPENER)];
  const items: PlanTask[] = [];
  let unclosed: BoardProblem | undefined;
  let awaited: string | undefined;

  for (const [position, { 0: tag, 1: name, index: start }] of openers.entries()) {
    const bodyStart = start + tag.length;
    const length = text.slice(bodyStart, openers[position + 1]?.index).lastIndexOf(`</${name}>`);
    if (length === -1) {
      unclosed ??= { line: lineAt(start), message: 'this task never ends', fix: `Close it with </${name}>` };
      continue;
    }
    const body = text.slice(bodyStart, bodyStart + length).replace(/\r\n?/g, '\n');
    const { isCheckpoint, isAwaited, ...words } = readTask(tag, body);
    const number = String(position + 1);
    const own: ItemState = isDone ? { status: 'completed' } : readItemState(STATUS.exec(tag)?.[2] ?? '');
    const held = own.status === 'completed' ? undefined : (own.held ?? (isCheckpoint ? 'for a person' : awaited));
    if (held && isAwaited) awaited ??= `waits until task ${number} has status="done"`;
    const place = { start, tagEnd: bodyStart - 1, end: bodyStart + length + `</${name}>`.length };
    items.push({
      ...words,
      place: { ...place, line: () => lineAt(start) },
      id: null,
      number,
      sprint,
      notes: '',
      state: { ...own, held },
      priority: 0,
      needs: [],
    });
  }

  const missing = { line: null, message: 'this GSD plan has no <task> elements, and any boxes are only its checks' };
  return {
    format: 'gsd-plan',
    name: null,
    sprints: [impliedSprint(sprint, sprint, textOf('objective', text), items)],
    items,
    waits: 'order',
    refusal: unclosed ?? (items.length === 0 ? missing : undefined),
    storedTitle: (title) => oneLine(title).replace(NUMBERED_NAME, ''),
    setStatus({ place: { start, tagEnd }, state }, status): Edit[] {
      if (isDone || status === state.status || (status !== 'completed' && state.status !== 'completed')) return [];
      const tag = text.slice(start, tagEnd).replace(STATUS, '');
      return [
        { offset: start, length: tagEnd - start, content: status === 'completed' ? `${tag} status="done"` : tag },
      ];
    },
    nextIds: (_sprint, count) => Array.from({ length: count }, () => null),
    add(_sprint, features, before) {
      // A task that joined a plan with a summary would count as done.
      if (isDone) return [];
      const added = features.map((feature) => writeTask(feature).join(eol)).join(eol + eol);
      if (before) return [{ offset: before.place.start, length: 0, content: added + eol + eol }];
      return [{ offset: items.at(-1)?.place.end ?? text.length, length: 0, content: eol + eol + added }];
    },
    update({ place: { start, end }, title, criteria }, feature) {
      const added = feature.acceptance_criteria.filter((criterion) => !criteria.includes(oneLine(criterion)));
      const points = added.map((criterion) => `${eol}    - ${encode(criterion)}`).join('');
      const old = text.slice(start, end);
      const named =
        title === feature.title ? old : old.replace(element('name'), () => `<name>${encode(feature.title)}</name>`);
      const [closer, wrap] = named.includes('</acceptance_criteria>')
        ? [/\s*<\/acceptance_criteria>/, points]
        : [/\s*<\/\w+>$/, points && `${eol}  <acceptance_criteria>${points}${eol}  </acceptance_criteria>`];
      return [{ offset: start, length: old.length, content: named.replace(closer, (rest) => wrap + rest) }];
    },
  };
}
