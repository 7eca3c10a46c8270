import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError, hasCode, messageOf } from '../errors.ts';
import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { createFile, holds, obstacleAt, sha256 } from './disk.ts';
import {
  changeFolder,
  closeUndoLog,
  hasUndoLog,
  readUndoEntry,
  stagingPath,
  type UndoEntry,
  undoEntryFiles,
} from './undo-log.ts';

/** Rolls back a `change` that was killed, and returns what to tell the user. One that is alive holds the lock. */
export async function finishRollback(project: Project): Promise<string[]> {
  const lock = hasUndoLog(project) ? acquireLock(changeFolder(project)) : null;
  if (lock === null) return [];
  try {
    return rollBackLeftovers(project);
  } finally {
    lock.release();
  }
}

/** For the lock's holder. */
export function rollBackLeftovers(project: Project): string[] {
  return hasUndoLog(project)
    ? ['Rolled back an earlier `harness change` that did not finish.', ...rollBack(project)]
    : [];
}

/**
 * Undoes all that the undo log holds, and says what it left as the user has it. It can be killed and run again.
 * The caller holds the lock.
 */
export function rollBack(project: Project): string[] {
  const notes: string[] = [];
  const failures: string[] = [];
  for (const file of undoEntryFiles(project)) {
    try {
      const entry = readUndoEntry(file);
      notes.push(...undoFile(project, entry), ...removeFolders(project.root, entry));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  if (failures.length > 0) {
    const fix = 'Nothing is lost: once that is fixed, the next `harness change` or `harness resume` finishes it.';
    throw new HarnessError(['The rollback could not finish.', ...failures, ...notes, fix].join('\n'));
  }
  closeUndoLog(project);
  return notes;
}

function undoFile(project: Project, entry: UndoEntry): string[] {
  const { root } = project;
  const { path, before, afterSha256 } = entry;
  const [file, staged] = [join(root, path), join(root, stagingPath(entry))];
  if (obstacleAt(root, stagingPath(entry)) === null) rmSync(staged, { force: true });

  const original = before && Buffer.from(before.base64, 'base64');
  if (holds(root, path, original && sha256(original))) return [];
  const isOurs = () => holds(root, path, afterSha256);
  if (!before || !original) {
    if (!isOurs()) return [`${path} is new, but was edited since the change made it, so it is kept.`];
    rmSync(file);
    return [];
  }

  if (isOurs()) {
    mkdirSync(dirname(file), { recursive: true });
    createFile(staged, original, before.access);
    // Flushing takes long enough for an editor to have saved.
    if (isOurs()) {
      renameSync(staged, file);
      return [];
    }
    rmSync(staged);
  }
  const copy = placeForOriginal(project, entry);
  mkdirSync(dirname(copy), { recursive: true });
  rmSync(copy, { force: true });
  createFile(copy, original, before.access);
  return [`${path} was edited during the change, so both are kept: the edit is in place, and the original is ${copy}.`];
}

/** Beside the file, where it will be noticed, unless its folder has since become a link or a file. */
function placeForOriginal(project: Project, entry: UndoEntry): string {
  const name = `${entry.path}.before-${entry.runId}`;
  const isBlocked = obstacleAt(project.root, stagingPath(entry)) !== null;
  return isBlocked ? join(changeFolder(project), 'originals', name) : join(project.root, name);
}

function removeFolders(root: string, entry: UndoEntry): string[] {
  if (obstacleAt(root, stagingPath(entry)) !== null) return [];
  for (const folder of entry.folders.toReversed().filter((made) => existsSync(join(root, made)))) {
    try {
      rmdirSync(join(root, folder));
    } catch (error) {
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST'))
        return [`${folder}/ is new, but now holds other files, so it is kept.`];
      throw error;
    }
  }
  return [];
}
