import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError, messageOf } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { accessOf, createFile, foldersOf, holds, sha256 } from './disk.ts';
import type { Edit } from './prepare.ts';
import { addUndoEntry, stagingPath, type UndoEntry } from './undo-log.ts';

/** Stops at the first edit that fails. The undo log then covers whatever was done. */
export function writeEdits(project: Project, runId: string, edits: Edit[]): void {
  for (const [index, edit] of edits.entries()) {
    try {
      writeEdit(project, runId, index, edit);
    } catch (error) {
      throw new HarnessError(`${edit.path} could not be written: ${messageOf(error)}`);
    }
  }
}

function writeEdit(project: Project, runId: string, index: number, { path, before, after }: Edit): void {
  const { root } = project;
  const file = join(root, path);
  const checkUnchanged = () => {
    if (!holds(root, path, before && sha256(before))) throw new Error('it has changed since the plan was checked.');
  };

  checkUnchanged();
  const entry: UndoEntry = {
    version: 1,
    runId,
    path,
    before: before && { base64: before.toString('base64'), access: accessOf(file) },
    afterSha256: after && sha256(after),
    folders: foldersOf(path).filter((folder) => !existsSync(join(root, folder))),
  };
  addUndoEntry(project, index, entry);
  const staged = join(root, stagingPath(entry));
  if (after) {
    mkdirSync(dirname(file), { recursive: true });
    createFile(staged, after, entry.before?.access ?? null);
  }
  // Flushing takes long enough for an editor to have saved.
  checkUnchanged();
  if (after) renameSync(staged, file);
  else rmSync(file);
}
