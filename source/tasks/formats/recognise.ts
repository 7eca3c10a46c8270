import { dirname, extname, relative } from 'node:path';
import { FileError } from '../../errors.ts';
import { pasteable, safeName } from '../../text/names.ts';
import { isFolder } from '../board-text.ts';
import { type Fields, parseFields } from '../json/fields.ts';
import type { TaskFile } from '../task-file.ts';
import { findBacklog, parseBacklog } from './backlog.ts';
import { bmadStory, isBmadEpics, isBmadStory } from './bmad.ts';
import { type Dialect, parseChecklist } from './checklist.ts';
import { findPhases, parseFeatureList } from './feature-list.ts';
import { readFrontMatter } from './front-matter.ts';
import { isGsdPlan, parseGsdPlan } from './gsd-plan.ts';
import { gsdRoadmap, isGsdRoadmap, repeatedPhase } from './gsd-roadmap.ts';
import { kiro } from './kiro.ts';
import { parseNative } from './native.ts';
import { openSpec } from './openspec.ts';
import { parseRalph } from './ralph.ts';
import { keepReleasedMeaning } from './released-lists.ts';
import { specKit } from './spec-kit.ts';
import { isListOf, type SpecTool } from './spec-tool.ts';
import { findTags, parseTaskMaster } from './task-master.ts';

interface JsonFormat {
  matches(top: Fields): boolean;
  /** `sprint` is the id to use if the file names no sprints of its own. */
  parse(top: Fields, sprint: string, file: string): TaskFile;
}

const has = (top: Fields, ...keys: string[]) => top.keyOf(...keys) !== undefined;

/** The first that matches reads the file. A Task Master tag may have any name, such as "sprints" or "features". */
const JSON_FORMATS: JsonFormat[] = [
  {
    matches: (top) => has(top, 'sprints', 'archived_sprint') && !has(top.child('sprints'), 'tasks'),
    parse: parseNative,
  },
  { matches: (top) => has(top, 'userStories'), parse: parseRalph },
  {
    matches: (top) => Array.isArray(top.value) || Array.isArray(top.get('features')),
    parse: (top, sprint) => parseFeatureList(top, sprint),
  },
  { matches: (top) => findTags(top).size > 0, parse: (top, _sprint, file) => parseTaskMaster(top, file) },
  {
    matches: (top) => findPhases(top).length > 0,
    parse: (top, sprint) => parseFeatureList(top, sprint, findPhases(top)),
  },
  { matches: (top) => has(top, 'features', 'stories'), parse: (top, sprint) => parseFeatureList(top, sprint) },
];

/** Their specs are looked for in this order. A Kiro list also lies in a folder named `specs`. */
export const SPEC_TOOLS = [specKit, kiro, openSpec];

export function specToolOf(file: string, text: string): SpecTool | undefined {
  return SPEC_TOOLS.findLast((tool) => isListOf(tool, file) || tool.wrote?.(text, dirname(file)));
}

export const BEADS = {
  message: 'Beads keeps its issues in a database, which harness cannot tick',
  fix: 'Write the open ones in a Markdown checklist, and name that with --board',
};

export function splitOffer(plan: string, root: string): string {
  return `\`harness code --plan ${pasteable(relative(root, plan), 'FILE')}\` has Robin split the plan into features`;
}

/** Where a board is looked for, in this order. */
export const USUAL_PLACES = [
  'features.json',
  'prd.json',
  'scripts/ralph/prd.json',
  'feature_list.json',
  '.taskmaster/tasks/tasks.json',
  'tasks.md',
];

const STARTS_AS_JSON = /^\s*(?:\{|\[\s*(?:[{[\]/]|$)|\/[/*])/;
const MAX_LINES = 100_000;

/** A task costs far more memory than its text, so the size of the file is not bound enough. */
function checkLength(file: string, text: string): void {
  if (text.split(/[\r\n]+/, MAX_LINES + 2).length <= MAX_LINES + 1) return;
  const message = `the file holds more than the limit of ${MAX_LINES} lines`;
  throw new FileError([{ file, line: null, message, fix: 'Split it' }]);
}

/** Named for its file: text inside may change, and two Spec Kit folders both have a `T001`. */
export function impliedSprintId(file: string, root: string): string {
  const path = relative(root, file);
  return safeName(path.slice(0, path.length - extname(path).length).replace(/[\\/]/g, '-'));
}

const GSD_RECORD =
  /(?:^|\/)\.planning\/(?:.*[/-])?(?:PROJECT|REQUIREMENTS|STATE|CONTEXT|RESEARCH|SPEC|SUMMARY|VALIDATION|VERIFICATION|UAT)\.md$/;

/** These files of GSD's and BMAD's have boxes, but the tasks have to be read from others. */
function whyNoTasks(path: string, text: string): { message: string; fix: string } | null {
  if (GSD_RECORD.test(path))
    return { message: 'GSD keeps no tasks in this file', fix: 'Name its ROADMAP.md, or a PLAN.md, with --board' };
  const phase = isGsdRoadmap(path, text) && repeatedPhase(text);
  if (phase)
    return {
      message: `two phases have the number ${phase}, so their plans cannot be told apart`,
      fix: 'Name one PLAN.md with --board',
    };
  if (!isBmadEpics(text)) return null;
  return {
    message: 'this lists stories, and none of their tasks',
    fix: "Name one story's file with --board, or this with --plan",
  };
}

function dialectOf(file: string, text: string): Dialect | undefined {
  if (isGsdRoadmap(file, text)) return gsdRoadmap(text, dirname(file));
  return isBmadStory(text) ? bmadStory(text) : undefined;
}

function parseMarkdown(file: string, root: string, text: string, sprint: string): TaskFile {
  const tool = specToolOf(file, text);
  const message = tool ? null : whyNoTasks(relative(root, file), text);
  if (!tool && !message && isGsdPlan(text)) return parseGsdPlan(text, sprint, file);
  const dialect = tool ? tool.dialect(text, dirname(file)) : dialectOf(file, text);
  const list = keepReleasedMeaning(root, (options) => parseChecklist(text, sprint, dialect, options));
  return message ? { ...list, refusal: { line: null, ...message } } : list;
}

export function recognise(file: string, root: string, text: string): TaskFile {
  const refuse = (message: string, fix: string, line: number | null = 1) =>
    new FileError([{ file, line, message, fix }]);
  const sprint = impliedSprintId(file, root);
  if (/(?:^|\/)\.beads(?:\/|$)/.test(relative(root, file)) || /^\uFEFF?\{.*"issue_type":.*\}\r?\n\{/.test(text))
    throw refuse(BEADS.message, BEADS.fix, null);
  if (isFolder(file)) {
    const backlog = parseBacklog(text, sprint, file, root);
    if (backlog.items.length > 0 || file === findBacklog(root)) return backlog;
    throw refuse('this folder has no tasks.md, and no tasks of Backlog.md', 'Name a task file', null);
  }
  const isMarkdown = /^\.(md|markdown)$/i.test(extname(file));
  if (!STARTS_AS_JSON.test(text) || (isMarkdown && /^\s*\[\[/.test(text))) {
    checkLength(file, text);
    if (['id', 'status', 'created_date'].every((key) => readFrontMatter(text)?.fields.has(key)))
      throw refuse('this is one task of Backlog.md', 'Name its folder with --board, and the task with --feature');
    const checklist = parseMarkdown(file, root, text, sprint);
    if (checklist.items.length > 0 || isMarkdown) return checklist;
  }
  if (text.trim() === '') throw refuse('the file is empty', 'Restore it, or delete it and run `harness init`');
  const isOneValue = !/^\uFEFF?\{.*\}\r?\n\{/.test(text);
  if (!(isOneValue && (STARTS_AS_JSON.test(text) || /\.jsonc?$/i.test(file))))
    throw refuse(
      'this is neither one JSON value nor a Markdown checklist, so it cannot be run',
      splitOffer(file, root),
    );
  const top = parseFields(file, text);
  const format = JSON_FORMATS.find(({ matches }) => matches(top));
  if (format) return format.parse(top, sprint, file);
  return top.refuse(
    'this is not a board: it has no "sprints", "userStories", "features", "tasks" or "phases" of tasks',
    `Add one of those lists, or name another file with --board. ${splitOffer(file, root)}`,
  );
}
