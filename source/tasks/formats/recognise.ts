import { extname, relative } from 'node:path';
import { FileError } from '../../errors.ts';
import { safeName } from '../../text/names.ts';
import { type Fields, parseFields } from '../json/fields.ts';
import type { TaskFile } from '../task-file.ts';
import { parseChecklist } from './checklist.ts';
import { parseFeatureList } from './feature-list.ts';
import { parseNative } from './native.ts';
import { parseRalph } from './ralph.ts';
import { findTags, parseTaskMaster } from './task-master.ts';

interface JsonFormat {
  matches(top: Fields): boolean;
  /** `sprint` is the id to use if the file names no sprints of its own. */
  parse(top: Fields, sprint: string): TaskFile;
}

const has = (top: Fields, ...keys: string[]) => top.keyOf(...keys) !== undefined;

/** The first that matches reads the file. A Task Master tag may have any name, such as "sprints" or "features". */
const JSON_FORMATS: JsonFormat[] = [
  {
    matches: (top) => has(top, 'sprints', 'archived_sprint') && !has(top.child('sprints'), 'tasks'),
    parse: parseNative,
  },
  { matches: (top) => has(top, 'userStories'), parse: parseRalph },
  { matches: (top) => Array.isArray(top.value) || Array.isArray(top.get('features')), parse: parseFeatureList },
  { matches: (top) => findTags(top).size > 0, parse: parseTaskMaster },
  { matches: (top) => has(top, 'features'), parse: parseFeatureList },
];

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
function impliedSprintId(file: string, root: string): string {
  const path = relative(root, file);
  return safeName(path.slice(0, path.length - extname(path).length).replace(/[\\/]/g, '-'));
}

export function recognise(file: string, root: string, text: string): TaskFile {
  const sprint = impliedSprintId(file, root);
  const isMarkdown = /^\.(md|markdown)$/i.test(extname(file));
  if (!STARTS_AS_JSON.test(text) || (isMarkdown && /^\s*\[\[/.test(text))) {
    checkLength(file, text);
    const checklist = parseChecklist(text, sprint);
    if (checklist.items.length > 0 || isMarkdown) return checklist;
  }
  if (text.trim() === '') {
    throw new FileError([
      { file, line: 1, message: 'the file is empty', fix: 'Restore it, or delete it and run `harness init`' },
    ]);
  }
  const top = parseFields(file, text);
  const format = JSON_FORMATS.find(({ matches }) => matches(top));
  if (format) return format.parse(top, sprint);
  return top.refuse(
    'this is not a board: it has no "sprints", "userStories", "features" or "tasks"',
    'Add one of those lists, or name another file with --board',
  );
}
