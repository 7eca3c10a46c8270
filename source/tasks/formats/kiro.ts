import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { joinParts } from '../../text/markdown.ts';
import { isRecord } from '../json/fields.ts';
import type { Warn } from './checklist.ts';
import { boxesOf, type ChecklistItem } from './checklist-edits.ts';
import { type ChecklistTask, outlineOf, readHead } from './checklist-tasks.ts';
import { Requirements, SHARED_REQUIREMENTS } from './requirements.ts';
import { type SpecTool, textOrNothing, unfinishedSpecs, withoutChecklists } from './spec-tool.ts';

// `_Requirements: 2.1, 3.4_` or `**Validates: Requirements 2.1**`, in the language that the spec was written in.
const CITES =
  /(?:^|\s(?=_))[_*]*(?:\p{L}+[:：][*\s]*)?(?:Requirements?|Requisitos?|Requerimientos?|Exigences?|Anforderung(?:en)?|Требовани[яе]|要件|要求|需求|요구\s?사항)[_*]*(?:\s?[:：]|\s(?=\d))(.*)/iu;

// In any other language, the shape alone: a word or two in italics, and then nothing but numbers such as `2.1`.
const CITES_BY_SHAPE = /^_[\p{L}\p{M} ]{1,30}[:：]\s*(\d+\.\d+(?:\s*[,،、，–-]\s*\d+\.\d+)*)_$/u;

const citationIn = (words: string) => (CITES.exec(words) ?? CITES_BY_SHAPE.exec(words))?.[1];
const hasNumber = ({ head }: ChecklistTask) => Boolean(readHead(head).number ?? readHead(head).id);

/** Kiro often writes `2.1` level with `2.`, and means it as a subtask all the same. */
function nestByNumber(tasks: ChecklistTask[]): ChecklistTask[] {
  const nested: ChecklistTask[] = [];
  for (const task of tasks) {
    const parent = nested.at(-1);
    if (parent && readHead(task.head).number?.startsWith(`${readHead(parent.head).number}.`))
      parent.lines.push(task.head, ...task.lines);
    else nested.push(task);
  }
  return nested;
}

function citeRequirements(item: ChecklistItem, requirements: Requirements, warn: Warn): void {
  const due = item.place.lines.filter(({ isOptional }) => !isOptional);
  const cited = [item.place.head, ...due].flatMap(({ start, words }) => {
    const { criteria, missing } = requirements.citedIn(citationIn(words)?.replace(/\([^)]*\)/g, '') ?? '');
    if (missing.length > 0 && item.state.status !== 'completed' && !item.state.held)
      warn(start, `requirement ${missing.join(', ')} was not found, so it is no criterion`, 'Correct the number');
    return criteria;
  });
  if (cited.length === 0) item.criteria = item.criteria.filter((criterion) => citationIn(criterion) === undefined);
  else {
    item.cited = [...new Set(cited)];
    item.criteria = item.cited;
    item.description = outlineOf(due);
    item.notes = joinParts(SHARED_REQUIREMENTS, item.notes);
  }
}

/** Kiro runs only the innermost tasks, and often leaves their parent unticked. */
function followSubtasks(item: ChecklistItem, warn: Warn): void {
  const { head, lines } = item.place;
  const subtasks = lines.filter((line) => line.box && !line.isOptional && readHead(line).number);
  if (item.state.status === 'completed' || item.state.held || subtasks.length === 0) return;
  if (boxesOf(item.place).some((box) => box !== head.box && box.state.status !== 'completed')) return;
  item.state = { status: 'completed' };
  warn(head.start, 'all its subtasks are ticked, so this counts as done', 'Tick it, or untick one of them');
}

/** The graph at the end of the list puts tasks in waves, and those of one wave can run at once. */
function joinWaves(items: ChecklistItem[], text: string): void {
  const start = text.search(/\{\s*"waves"/);
  const graph: unknown = start === -1 ? null : parse(text.slice(start));
  const waves: unknown[] = isRecord(graph) && Array.isArray(graph.waves) ? graph.waves : [];
  const waveOf = new Map(
    waves.flatMap((wave, index) => [isRecord(wave) ? wave.tasks : wave].flat().map((task) => [String(task), index])),
  );
  const onlyWave = ({ place: { head, lines } }: ChecklistItem) => {
    const boxes = [head, ...lines].filter(({ box, isOptional }) => box && !isOptional);
    const found = new Set(boxes.flatMap((line) => waveOf.get(readHead(line).number ?? '') ?? []));
    return found.size === 1 ? [...found][0] : undefined;
  };
  const inWave = items.map(onlyWave);
  for (const [index, item] of items.entries())
    item.together ||= inWave[index] !== undefined && inWave[index] === inWave[index - 1];
}

/** Some lists mark parallel work with `(P)`, where Spec Kit has `[P]`. */
function joinMarked(items: ChecklistItem[]): void {
  const isMarked = ({ title }: ChecklistItem) => title.startsWith('(P) ');
  for (const [index, item] of items.entries()) {
    const previous = items[index - 1];
    item.together ||= previous?.place.section === item.place.section && isMarked(previous) && isMarked(item);
  }
}

export const kiro: SpecTool = {
  folders: ['.kiro/specs'],
  wrote: (text) => /^[ \t]+- _Requirements: \d/m.test(text),
  activeSpecs: unfinishedSpecs,
  guides: ['.kiro/steering'],
  dialect: (text, folder) => ({
    format: 'kiro',
    countsEveryBox: true,
    arrange: (tasks, warn) => withoutChecklists(nestByNumber(tasks), hasNumber, '9.1', warn),
    complete(items, warn) {
      const stated = textOrNothing(join(folder, 'requirements.md')) || textOrNothing(join(folder, 'bugfix.md'));
      const requirements = new Requirements(stated);
      for (const item of items) {
        followSubtasks(item, warn);
        citeRequirements(item, requirements, warn);
      }
      joinWaves(items, text);
      joinMarked(items);
    },
  }),
};
