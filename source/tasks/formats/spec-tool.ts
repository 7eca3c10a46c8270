import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FileError } from '../../errors.ts';
import { readText } from '../../text/read-text.ts';
import type { Dialect, Warn } from './checklist.ts';
import { type ChecklistTask, keepTasks } from './checklist-tasks.ts';

/** A tool that keeps a folder for each spec, with a `tasks.md` in it. */
export interface SpecTool {
  /** Where it keeps the specs' folders. */
  folders: string[];
  /** Whether a list that lies elsewhere is this tool's. */
  wrote?(text: string, folder: string): boolean;
  /** The spec that the tool would work on, or several if it would ask. `specs` are their folders. */
  activeSpecs(specs: string[], root: string): string[];
  /** Files and folders of the project that apply to every spec. */
  guides: string[];
  dialect(text: string, folder: string): Dialect;
}

export const listIn = (spec: string) => join(spec, 'tasks.md');

export function isListOf({ folders }: SpecTool, file: string): boolean {
  return basename(file) === 'tasks.md' && folders.some((folder) => dirname(dirname(file)).endsWith(`/${folder}`));
}

/** A file beside the board that is missing or unreadable must not keep the board from opening. */
export function textOrNothing(file: string): string {
  try {
    return readText(file) ?? '';
  } catch (error) {
    if (error instanceof FileError) return '';
    throw error;
  }
}

/** For tools that record no choice: the specs with work left, or the last one if all are done. */
export function unfinishedSpecs(specs: string[]): string[] {
  const listed = specs.filter((spec) => existsSync(listIn(spec)));
  const open = listed.filter((spec) => /^[ \t]*[-*+] ?\[[ ~-]\](?!\\?\* )/m.test(textOrNothing(listIn(spec))));
  return open.length > 0 ? open : (listed.length > 0 ? listed : specs).slice(-1);
}

/** For tools that give every task an id. A list may end with boxes that have none, which check the list or the result. */
export function withoutChecklists(
  tasks: ChecklistTask[],
  hasId: (task: ChecklistTask) => boolean,
  example: string,
  warn: Warn,
): ChecklistTask[] {
  const phases = new Set(tasks.filter(hasId).map(({ section }) => section));
  const isTask = ({ section }: ChecklistTask) => phases.size === 0 || phases.has(section);
  return keepTasks(tasks, isTask, (offset) =>
    warn(offset, 'no box under this heading has a task id, so this one is not run', `Give it an id such as ${example}`),
  );
}
