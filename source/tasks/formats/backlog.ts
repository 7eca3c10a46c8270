// Backlog.md keeps a file for each task, so its board is the folder `backlog/tasks`.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Edit } from 'jsonc-parser';
import { joinParts } from '../../text/markdown.ts';
import { oneLine } from '../../text/printable.ts';
import { foldersIn } from '../../text/read-text.ts';
import { filesIn, joinFiles, splitFiles, type TextFile } from '../board-text.ts';
import { idsLike, slug } from '../ids.ts';
import { inertLine } from '../mask-markdown.ts';
import { MEDIUM, plainWord, priorityWord, readItemState, readPriority } from '../status-words.ts';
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
import { needsEdit, tickedIn } from './checklist-edits.ts';
import { type ChecklistTask, findTasks, type Section } from './checklist-tasks.ts';
import { readFrontMatter, readYamlFields, type YamlField } from './front-matter.ts';
import { labelled } from './json-item.ts';
import { textOrNothing } from './spec-tool.ts';

/** Its offsets count from `source.start`. */
interface TaskPlace extends FilePlace {
  source: TextFile;
  fields: Map<string, YamlField>;
  fieldsEnd: number;
  criteria: ChecklistTask[];
}

type Item = TaskItem<TaskPlace>;
type Statuses = ReturnType<typeof readStatuses>;

const ROOT_CONFIG = 'backlog.config.yml';
const ID_IN_NAME = /^[a-z]+-\d+(?:\.\d+)*/i;

export function findBacklog(root: string): string | null {
  const named = readYamlFields(textOrNothing(join(root, ROOT_CONFIG))).get('backlog_directory')?.text;
  return (named ? [named] : ['backlog', '.backlog']).map((name) => join(root, name, 'tasks')).find(existsSync) ?? null;
}

/** A project names its own statuses. Backlog.md takes the last for done, but some lists end with "Won't Do". */
function readStatuses(config: Map<string, YamlField>) {
  const listed = config.get('statuses')?.list ?? [];
  const all = listed.length > 0 ? listed : ['To Do', 'In Progress', 'Done'];
  const cancelled = all.find((word) => readItemState(word).held === 'cancelled');
  const done = all.findLast((word) => readItemState(word).status === 'completed') ?? all.at(-1) ?? '';
  const isOpen = (word: string) => readItemState(word).status === 'pending' && !readItemState(word).held;
  const open = [config.get('default_status')?.text ?? '', ...all].find((word) => word && isOpen(word)) ?? 'To Do';
  return { all, open, done, cancelled };
}

function stateOf(word: string, { all, open, done }: Statuses): ItemState {
  const is = (other: string) => plainWord(other) === plainWord(word);
  if (is(done)) return { status: 'completed' };
  if (is(open)) return { status: 'pending' };
  if (/review/i.test(word)) return { status: 'in_progress', held: 'in review' };
  const state = readItemState(word);
  return state.unknownWord && (is('Draft') || all.some(is)) ? { status: 'pending', held: word } : state;
}

/** `task-007`, `TASK-7` and `7` are one id. */
function plainId(id: string): string {
  return id.replace(/^[a-z]+-|(?<!\d)0+(?=\d)/gi, '').toLowerCase();
}

function readTask(source: TextFile, folder: string, sprint: string, statuses: Statuses): Item | null {
  const { text, name } = source;
  const { fields, end: fieldsEnd = 0 } = readFrontMatter(text) ?? {};
  const id = fields?.get('id')?.text;
  if (!fields || !id) return null;
  const { sections, tasks } = findTasks(text);
  const parts = sections.filter(({ level, heading }) => level === 2 && (heading?.start ?? 0) > fieldsEnd);
  const isCriteria = (section: Section | null): boolean =>
    section !== null && (/^Acceptance Criteria/i.test(section.heading?.words ?? '') || isCriteria(section.parent));
  const criteria = tasks.filter(({ section }) => isCriteria(section));
  const between = (start: number, next: Section | undefined) =>
    text
      .slice(start, next?.heading?.start)
      .replace(/\r\n?/g, '\n')
      .replace(/^<!-- [A-Z_:]+ -->\n?/gm, '')
      .trim();
  const texts = parts.map((part, index) => ({
    part,
    label: part.heading?.words ?? '',
    body: between(part.heading?.end ?? 0, parts[index + 1]),
  }));
  const description = texts.find(({ label }) => /^Description/i.test(label));
  const others = texts.filter((one) => one !== description && !(criteria.length > 0 && isCriteria(one.part)));
  const values = (key: string) => fields.get(key)?.list ?? [];
  const line = () => lineFinder(text)(fields.get('status')?.start ?? 0);
  return {
    place: { source, fields, fieldsEnd, criteria, file: join(folder, name), line },
    id,
    sprint,
    title: fields.get('title')?.text || id,
    description: joinParts(between(fieldsEnd + '---'.length, parts[0]), description?.body),
    criteria: criteria.map(({ head, lines }) =>
      [head.words.replace(/^#\d+\s+/, ''), ...lines.map(({ words }) => words)].join(' '),
    ),
    notes: joinParts(
      ...others.map(({ label, body }) => labelled(label, body)),
      labelled('See', [...values('references'), ...values('documentation')].join('\n')),
    ),
    state: stateOf(fields.get('status')?.text ?? '', statuses),
    ticked: criteria.flatMap(tickedIn),
    priority: readPriority(fields.get('priority')?.text ?? '', MEDIUM),
    needs: values('dependencies'),
    files: [],
  };
}

/** A dependency in `completed/` is met. A parent waits for its subtasks, unless they wait for it. */
function linkTasks(items: Item[], completed: string[]): void {
  const byId = new Map(items.map((item) => [plainId(item.id ?? ''), item]));
  const met = new Set(completed.map(plainId));
  const children = new Map<Item, Item[]>();
  for (const item of items) {
    item.needs = item.needs.flatMap((need) => byId.get(plainId(need))?.id ?? (met.has(plainId(need)) ? [] : need));
    const parent = byId.get(plainId(item.place.fields.get('parent_task_id')?.text ?? ''));
    if (!parent || parent === item) continue;
    item.notes = joinParts(labelled(`Part of ${parent.id}, ${parent.title}`, parent.description), item.notes);
    if (!children.get(parent)?.push(item)) children.set(parent, [item]);
  }
  for (const [parent, own] of children) {
    if (!own.some(({ needs }) => needs.includes(parent.id ?? ''))) parent.needs.push(...own.map(({ id }) => id ?? ''));
  }
}

function setField({ source, fields, fieldsEnd }: TaskPlace, key: string, yaml: string): Edit {
  const field = fields.get(key);
  if (field) return { offset: source.start + field.start, length: field.end - field.start, content: ` ${yaml}` };
  return { offset: source.start + fieldsEnd, length: 0, content: `${key}: ${yaml}${lineEnd(source.text)}` };
}

function setWord(place: TaskPlace, word: string): Edit {
  const quote = /["']/.exec(place.source.text.charAt((place.fields.get('status')?.start ?? 0) + 1))?.[0] ?? '';
  return setField(place, 'status', /^[\p{L} ]+$/u.test(word) ? quote + word + quote : JSON.stringify(word));
}

function writeCriteria(criteria: string[], first = 1): string[] {
  return criteria.map((criterion, index) => `- [ ] #${first + index} ${inertLine(oneLine(criterion))}`);
}

function writeTask(feature: NewFeature, status: string): { name: string; text: string } {
  const paragraph = (text: string | null) => inertLine(oneLine(text ?? ''));
  const lines = [
    '---',
    `id: ${feature.id}`,
    `title: ${JSON.stringify(oneLine(feature.title))}`,
    `status: ${JSON.stringify(status)}`,
    'assignee: []',
    `created_date: '${new Date().toISOString().slice(0, 10)}'`,
    'labels: []',
    `dependencies: ${JSON.stringify(feature.dependencies)}`,
    `priority: ${priorityWord(feature.priority)}`,
    '---',
    '\n## Description\n',
    '<!-- SECTION:DESCRIPTION:BEGIN -->',
    joinParts(paragraph(feature.description), paragraph(feature.technical_notes)),
    '<!-- SECTION:DESCRIPTION:END -->',
    '\n## Acceptance Criteria',
    '<!-- AC:BEGIN -->',
    ...writeCriteria(feature.acceptance_criteria),
    '<!-- AC:END -->\n',
  ];
  return { name: `${feature.id?.toLowerCase()} - ${slug(feature.title, '-')}.md`, text: lines.join('\n') };
}

/** `text` is the folder's files, joined. */
export function parseBacklog(text: string, sprint: string, folder: string, root: string): TaskFile<TaskPlace> {
  const home = dirname(folder);
  const configs = [join(root, ROOT_CONFIG), join(home, 'config.yml'), join(home, 'config.yaml')];
  const config = readYamlFields(configs.map(textOrNothing).find(Boolean) ?? '');
  const statuses = readStatuses(config);
  const idsIn = (name: string) => filesIn(join(home, name)).flatMap((file) => ID_IN_NAME.exec(file) ?? []);

  const warnings: BoardProblem[] = [];
  const items = splitFiles(text).flatMap((source) => {
    const item = readTask(source, folder, sprint, statuses);
    const message = 'this has no front matter with an id, so it is not read as a task';
    if (!item && !/^readme\.md$/i.test(source.name))
      warnings.push({ file: join(folder, source.name), line: 1, message, fix: 'Create it with `backlog task create`' });
    return item ?? [];
  });
  for (const file of foldersIn(folder))
    warnings.push({
      file,
      line: null,
      message: 'tasks in a subfolder are not read, as in Backlog.md',
      fix: 'Move them up',
    });
  // The order of the cards in a column breaks ties in priority.
  const ordinal = ({ place }: Item) => Number(place.fields.get('ordinal')?.text || Number.MAX_SAFE_INTEGER);
  items.sort((one, other) => ordinal(one) - ordinal(other));
  linkTasks(items, idsIn('completed'));

  const name = config.get('project_name')?.text || null;
  const setNeeds = ({ place, needs: present }: Item, needs: string[]) =>
    needs.join() === present.join() ? [] : [setField(place, 'dependencies', JSON.stringify(needs))];
  return {
    format: 'backlog',
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, '', items)],
    items,
    waits: 'board',
    warnings,
    storedTitle: oneLine,
    setStatus({ place, state }, status, _reason, staysTicked) {
      const isDone = status === 'completed';
      if (!needsEdit(state.status, status)) return [];
      const ticks = (isDone || state.status === 'completed' ? place.criteria : [])
        .flatMap(({ head }) => (!staysTicked?.(head.words) && head.box) || [])
        .filter((box) => (box.state.status === 'completed') !== isDone)
        .map(({ start, mark }) => ({
          offset: place.source.start + start,
          length: mark.length,
          content: isDone ? 'x' : ' ',
        }));
      return [setWord(place, isDone ? statuses.done : statuses.open), ...ticks];
    },
    setCancelled: ({ place }, isCancelled) =>
      statuses.cancelled ? [setWord(place, isCancelled ? statuses.cancelled : statuses.open)] : [],
    nextIds(_sprint, count) {
      const ids = [...items.map(({ id }) => id ?? ''), ...idsIn('completed'), ...idsIn('archive/tasks')];
      const model = (ids[0] ?? `${config.get('task_prefix')?.text.toUpperCase() || 'TASK'}-1`).replace(/\..*/, '');
      const taken = ids.map((id) => model.replace(/\d+$/, '') + plainId(id).replace(/\..*/, ''));
      return idsLike(model, taken, count);
    },
    add(_sprint, features) {
      const content = joinFiles(features.map((feature) => writeTask(feature, statuses.open)));
      return [{ offset: text.length, length: 0, content }];
    },
    // The criteria are the user's, so new ones are added and none is removed.
    update(item, feature) {
      const { place, criteria, title } = item;
      const { source } = place;
      const added = feature.acceptance_criteria.filter((one) => !criteria.includes(inertLine(oneLine(one))));
      const last = place.criteria.at(-1);
      const lines = [...(last ? [] : ['', '## Acceptance Criteria']), ...writeCriteria(added, criteria.length + 1)];
      const offset = source.start + (last ? (last.lines.at(-1) ?? last.head).end : source.text.trimEnd().length);
      const content = added.length > 0 ? ['', ...lines].join(lineEnd(source.text)) : '';
      return [
        ...(feature.title === title ? [] : [setField(place, 'title', JSON.stringify(feature.title))]),
        ...setNeeds(item, feature.dependencies),
        { offset, length: 0, content },
      ];
    },
    setNeeds,
  };
}
