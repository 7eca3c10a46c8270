import type { Edit } from 'jsonc-parser';
import { oneLine } from '../../text/printable.ts';
import { continueIds } from '../ids.ts';
import { type FilePlace, impliedSprint, type NewFeature, type TaskFile, type TaskItem } from '../task-file.ts';
import { lineEnd, lineFinder } from '../text-offsets.ts';
import { type ChecklistTask, findTasks } from './checklist-tasks.ts';

type ChecklistPlace = FilePlace & ChecklistTask & { titleStart: number };

// `T012`, `**T012**`, `[T012]` or `WEB-12:`, then Spec Kit's mark for parallel work, before or after a story label.
const ID = /^(?:\*\*|\[)?(T\d+[a-z]?(?:\.\d+)*|[A-Z]+-\d+(?=(?:\*\*)?:)):?(?:\*\*|\])?:?\s+(?=\S)/;
const PARALLEL = /^(?:\[P\]\s+(?=\S)|(?=(?:\[\w+\]\s){1,3}\[P\]))/i;

/** One line, which cannot close a comment that the user left open. */
function listLine(text: string): string {
  return oneLine(text).replaceAll('-->', '--\\>');
}

/** Quotes keep a title from being read back as an id or a mark. */
function storedTitle(title: string): string {
  const line = listLine(title);
  return line === '' || ID.test(line) || PARALLEL.test(line) ? `"${line}"` : line;
}

function detailsOf({ description, technical_notes }: NewFeature): string[] {
  return [description, technical_notes].map((text) => listLine(text ?? '')).filter(Boolean);
}

function criteriaOf(feature: NewFeature): string[] {
  return feature.acceptance_criteria.map(listLine).filter(Boolean);
}

/** Spec Kit's `tasks.md`, or any Markdown checklist. */
export function parseChecklist(text: string, sprint: string): TaskFile<ChecklistPlace> {
  const { title: name, tasks } = findTasks(text);
  const [eol, lineAt] = [lineEnd(text), lineFinder(text)];
  let afterParallel = false;
  const items = tasks.map((task): TaskItem<ChecklistPlace> => {
    const words = text.slice(task.box + 2, task.lineEnd).trimStart();
    const [idMark = '', id = null] = ID.exec(words) ?? [];
    const parallelMark = PARALLEL.exec(words.slice(idMark.length))?.[0];
    const title = words.slice(idMark.length + (parallelMark?.length ?? 0));
    const together = afterParallel && task.adjacent && parallelMark !== undefined;
    afterParallel = parallelMark !== undefined;
    return {
      place: { ...task, titleStart: task.lineEnd - title.length, line: () => lineAt(task.start) },
      id,
      sprint,
      title: title.trim(),
      description: task.details.join('\n'),
      criteria: task.criteria.map((criterion) => criterion.text).filter(Boolean),
      notes: task.heading && `Listed under: ${task.heading}`,
      state: { status: /x/i.test(text.charAt(task.box)) ? 'completed' : 'pending' },
      priority: 0,
      needs: [],
      files: [],
      together,
    };
  });
  const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
  const under = (bullet: string, mark: string, lines: string[]) =>
    lines.map((line) => `${eol}${bullet.replace(/\S/g, ' ')}${mark} ${line}`).join('');
  const writeTask = (feature: NewFeature, bullet: string) =>
    `${bullet}[ ] ${feature.id ? `${feature.id} ` : ''}${storedTitle(feature.title)}` +
    under(bullet, '>', detailsOf(feature)) +
    under(bullet, '-', criteriaOf(feature));

  return {
    format: 'checklist',
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, '', items)],
    items,
    waits: 'order',
    storedTitle,
    setStatus({ place, state }, status) {
      if (status === state.status || status === 'in_progress' || status === 'blocked') return [];
      const tick = tasks.some(({ box }) => text[box] === 'X') ? 'X' : 'x';
      return [{ offset: place.box, length: 1, content: status === 'completed' ? tick : ' ' }];
    },
    nextIds: (_sprint, count) => continueIds(items, count, 'T001'),
    add(_sprint, features, before) {
      const neighbour = before?.place ?? tasks.at(-1);
      const added = features.map((feature) => writeTask(feature, neighbour?.bullet ?? '- ')).join(eol);
      if (before) return [insert(before.place.start, added + eol)];
      if (neighbour) return [insert(neighbour.end, eol + added)];
      return [insert(text.length, (/[\r\n]$/.test(text) ? eol : eol + eol) + added + eol)];
    },
    update({ place, title, description, criteria }, feature) {
      const newDetails = detailsOf(feature).filter((detail) => !oneLine(description).includes(detail));
      const wanted = criteriaOf(feature);
      const dropped = place.criteria.filter(({ text }) => wanted.length > 0 && !wanted.includes(oneLine(text)));
      const added = wanted.filter((criterion) => !criteria.map(oneLine).includes(criterion));
      return [
        { offset: place.titleStart, length: title.length, content: storedTitle(feature.title) },
        insert(place.lineEnd, under(place.bullet, '>', newDetails)),
        ...dropped.map(({ start, end }) => {
          const offset = start - (text.startsWith('\r\n', start - 2) ? 2 : 1);
          return { offset, length: end - offset, content: '' };
        }),
        insert(place.end, under(place.bullet, '-', added)),
      ];
    },
  };
}
