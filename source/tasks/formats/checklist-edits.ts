import type { Edit } from 'jsonc-parser';
import type { FeatureStatus } from '../../model/board.ts';
import { oneLine } from '../../text/printable.ts';
import { continueIds, idsLike } from '../ids.ts';
import type { FilePlace, NewFeature, TaskFile, TaskItem } from '../task-file.ts';
import { lineEnd } from '../text-offsets.ts';
import { type Box, type ChecklistLine, type ChecklistTask, isHeading, readHead, unwrap } from './checklist-tasks.ts';

export type ChecklistItem = TaskItem<FilePlace & ChecklistTask>;
type Edits = Pick<TaskFile<ChecklistItem['place']>, 'storedTitle' | 'setStatus' | 'nextIds' | 'add' | 'update'>;

/** The boxes that are ticked when the task is done: its own, and those of the subtasks that it must do. */
export function boxesOf({ head, lines }: ChecklistTask): Box[] {
  const due = lines.filter((line) => !line.isOptional && !line.box?.state.held && !readHead(line).isStruck);
  return [head, ...due].flatMap(({ box }) => box ?? []);
}

export function tickedIn({ head, lines }: ChecklistTask): string[] {
  return [head, ...lines].filter(({ box }) => box?.state.status === 'completed').map(({ words }) => words);
}

/** Work in progress is left unmarked, so that a stopped run leaves no edit behind. The user's own mark stays. */
export function needsEdit(from: FeatureStatus, to: FeatureStatus): boolean {
  return to !== from && (to === 'completed' || (to === 'pending' && from !== 'in_progress'));
}

/** One line, which cannot close a comment that the user left open. */
function listLine(text: string): string {
  return oneLine(text).replaceAll('-->', '--\\>');
}

/** Quotes keep a title from being read back as an id or a mark. */
function storedTitle(title: string): string {
  const words = listLine(title);
  const head = readHead({ words });
  return words === '' || head.title !== words || head.isParallel || /^(?:\\?\*\s|~~)/.test(words)
    ? `"${words}"`
    : words;
}

function detailsOf({ description, technical_notes }: NewFeature): string[] {
  return [description, technical_notes].map((text) => listLine(text ?? '')).filter(Boolean);
}

function criteriaLinesOf(feature: NewFeature): string[] {
  return feature.acceptance_criteria.map(listLine).filter(Boolean);
}

const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const endOf = ({ head, lines }: ChecklistTask) => (lines.at(-1) ?? head).end;

/** A task's bullet stays where it is, so that a numbered list stays in order. */
export function spanOf(task: ChecklistTask) {
  const { head, section } = task;
  const phase = isHeading(head) ? section.parent : section;
  return { start: head.start + head.bullet.length, end: endOf(task), group: phase?.heading?.start ?? -1 };
}

export function checklistEdits(text: string, items: ChecklistItem[]): Edits {
  const eol = lineEnd(text);
  const last = items.at(-1);

  function writeDetails(head: Pick<ChecklistLine, 'bullet'>, lines: string[], mark: '>' | '-'): string {
    const lead = isHeading(head) ? { '>': '>', '-': '- [ ]' }[mark] : head.bullet.replace(/\S/g, ' ') + mark;
    return lines.map((line) => `${eol}${lead} ${line}`).join('');
  }

  function writeTask(feature: NewFeature, head: Pick<ChecklistLine, 'bullet' | 'box'>): string {
    const [id, title, criteria] = [feature.id ?? '', storedTitle(feature.title), criteriaLinesOf(feature)];
    const first =
      isHeading(head) && !head.box && id
        ? `${head.bullet}${/^T\d/.test(id) ? '' : 'Task '}${id}: ${title}`
        : `${head.bullet}[ ] ${id}${/^\d+$/.test(id) ? '.' : ''}${id && ' '}${title}`;
    // A heading is ticked through the boxes under it.
    const boxes = isHeading(head) && criteria.length === 0 ? [title] : criteria;
    return first + writeDetails(head, detailsOf(feature), '>') + writeDetails(head, boxes, '-');
  }

  return {
    storedTitle,
    setStatus({ place, state }, status, _reason, staysTicked) {
      const isDone = status === 'completed';
      if (!needsEdit(state.status, status)) return [];
      const tick = items.some((item) => item.place.head.box?.mark === 'X') ? 'X' : 'x';
      const kept = new Set([place.head, ...place.lines].map(({ box, words }) => staysTicked?.(words) && box));
      return boxesOf(place)
        .filter((box) => !kept.has(box) && (box.state.status === 'completed') !== isDone)
        .map(({ start, mark }) => ({ offset: start, length: mark.length, content: isDone ? tick : ' ' }));
    },
    nextIds(_sprint, count) {
      const numbers = items.map(({ number }) => number ?? null);
      return last?.number ? idsLike(last.number, numbers, count) : continueIds(items, count, 'T001');
    },
    add(_sprint, features, before) {
      const neighbour = (before ?? last)?.place;
      const head = neighbour?.head ?? { bullet: '- ', box: null };
      const gap = isHeading(head) ? eol + eol : eol;
      const added = features.map((feature) => writeTask(feature, head)).join(gap);
      if (before) return [insert(before.place.head.start, added + gap)];
      if (neighbour) return [insert(endOf(neighbour), gap + added)];
      return [insert(text.length, (/[\r\n]$/.test(text) ? eol : eol + eol) + added + eol)];
    },
    update({ place, title, description, criteria }, feature) {
      const { head } = place;
      const lines = unwrap(place.lines);
      const newDetails = detailsOf(feature).filter((detail) => !oneLine(description).includes(detail));
      const wanted = criteriaLinesOf(feature);
      const present = [...criteria, ...lines.map(({ words }) => words)].map(oneLine);
      const added = wanted.filter((criterion) => !present.includes(criterion));
      // Only a plain bullet that is a criterion goes: subtasks and citations are the user's.
      const dropped = lines.filter(
        ({ bullet, box, words }) =>
          bullet && !box && criteria.includes(words) && wanted.length > 0 && !wanted.includes(oneLine(words)),
      );
      const titleEnd = head.start + text.slice(head.start, head.end).trimEnd().length;
      const { titleLength } = readHead(head);
      const retitle = { offset: titleEnd - titleLength, length: titleLength, content: storedTitle(feature.title) };
      return [
        ...(retitle.content === title ? [] : [retitle]),
        insert(head.end, writeDetails(head, newDetails, '>')),
        ...dropped.map(({ start, end }) => {
          const offset = start - (text.startsWith('\r\n', start - 2) ? 2 : 1);
          return { offset, length: end - offset, content: '' };
        }),
        insert(endOf(place), writeDetails(head, added, '-')),
      ];
    },
  };
}
