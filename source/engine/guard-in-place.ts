// With --vcs off, agents and gates work in the checkout, beside the board and the config that judge them.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { layerFiles } from '../config/layers.ts';
import { FileError } from '../errors.ts';
import type { RunOptions } from '../model/options.ts';
import type { State } from '../model/state.ts';
import type { FoundWarning } from '../model/warnings.ts';
import type { Project } from '../storage/project.ts';
import { backUp } from '../storage/trash.ts';
import { isFolder, readBoardText, writeBoardText } from '../tasks/board-text.ts';
import { dropsOpenWork, parseBoard } from '../tasks/read-board.ts';
import { writeText } from '../text/write-text.ts';
import type { LiveBoard } from './live-board.ts';

/** Each file's text, or null where there was none. */
const copiesSchema = z.record(z.string(), z.string().nullable());

const storeOf = ({ home }: Project) => join(home, 'before-step.json');

function textOf(file: string): string | null {
  if (isFolder(file)) return readBoardText(file);
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}

/**
 * Call it after every event. It copies those files when a step starts, and puts them back when it ends.
 * The copies are on disk, so that a crash in between changes nothing.
 */
export function guardInPlace(
  project: Project,
  options: Partial<RunOptions>,
  state: State,
  tasks: LiveBoard,
  settings: { warnings: FoundWarning[] },
): void {
  if (options.vcs !== 'off') return;
  const store = storeOf(project);
  // Scout's survey is saved to the config within his step.
  const isAtWork = state.steps.some(({ actor }) => actor !== 'scout');
  if (isAtWork === existsSync(store)) return;

  if (isAtWork) {
    const layers = layerFiles(project, options.configFile);
    const files = [tasks.file, layers.project, layers.private];
    tasks.reader.guarded = tasks.board.features;
    writeText(store, JSON.stringify(Object.fromEntries(files.map((file) => [file, textOf(file)]))));
    return;
  }
  settings.warnings.push(...putBack(project, tasks.file, copiesSchema.parse(JSON.parse(readFileSync(store, 'utf8')))));
  tasks.reader.guarded = null;
  rmSync(store);
}

/** After `config set` during a step, that file is put back to what the command left. */
export function keepUserEdit(project: Project, file: string): void {
  const copies = copiesSchema.parse(JSON.parse(textOf(storeOf(project)) ?? '{}'));
  if (file in copies) writeText(storeOf(project), JSON.stringify({ ...copies, [file]: textOf(file) }));
}

/** Returns a warning for each file. */
function putBack(project: Project, board: string, copies: z.infer<typeof copiesSchema>): FoundWarning[] {
  const warnings: FoundWarning[] = [];
  for (const [file, text] of Object.entries(copies)) {
    if (textOf(file) === text || (file === board && !removesWork(project, board, text))) continue;
    const kept = relative(project.root, backUp(project, [file]));
    if (text === null) rmSync(file);
    else writeBoardText(file, text, textOf(file) ?? '');
    warnings.push({ kind: 'put_back', path: relative(project.root, file), backup: kept });
  }
  return warnings;
}

/** Other edits may be the user's, such as a feature that they added, and they stay. */
function removesWork(project: Project, board: string, before: string | null): boolean {
  const featuresIn = (text?: string) => parseBoard(board, project.root, text).entries.map(({ feature }) => feature);
  try {
    return before !== null && dropsOpenWork(featuresIn(before), featuresIn());
  } catch (error) {
    if (error instanceof FileError) return true;
    throw error;
  }
}
