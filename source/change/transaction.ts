import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError, messageOf } from '../errors.ts';
import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import type { ChangeReport } from './change-report.ts';
import { accessOf, createFile, foldersOf, holds, sha256 } from './disk.ts';
import type { FileEdit } from './prepare.ts';
import { rollBack, rollBackLeftovers } from './roll-back.ts';
import { addUndoEntry, changeFolder, closeUndoLog, stagingPath, type UndoEntry } from './undo-log.ts';

export interface Transaction {
  runId: string;
  edits: FileEdit[];
  /** Whether the written files pass. If it rejects, they are rolled back, whatever `keepFailed` says. */
  verify(): Promise<boolean>;
  keepFailed: boolean;
}

export type TransactionResult = Pick<ChangeReport, 'status' | 'diagnostics'>;

/** Leaves the project with all of the edits or none. */
export async function transact(project: Project, transaction: Transaction): Promise<TransactionResult> {
  const lock = acquireLock(changeFolder(project));
  if (lock === null) throw new HarnessError('Another `harness change` is at work in this project. Wait for it to end.');
  try {
    const earlier = rollBackLeftovers(project);
    const { status, diagnostics } = await writeAndVerify(project, transaction);
    return { status, diagnostics: [...earlier, ...diagnostics] };
  } finally {
    lock.release();
  }
}

async function writeAndVerify(
  project: Project,
  { runId, edits, verify, keepFailed }: Transaction,
): Promise<TransactionResult> {
  let cause = 'Verification failed.';
  try {
    writeEdits(project, runId, edits);
    const passed = await verify();
    if (passed || keepFailed) {
      closeUndoLog(project);
      return passed ? { status: 'applied', diagnostics: [] } : { status: 'failed-kept', diagnostics: [cause] };
    }
  } catch (error) {
    cause = messageOf(error);
  }
  try {
    return { status: 'rolled-back', diagnostics: [cause, ...rollBack(project)] };
  } catch (error) {
    return { status: 'failed', diagnostics: [cause, messageOf(error)] };
  }
}

/** Stops at the first edit that fails. The undo log then covers whatever was done. */
export function writeEdits(project: Project, runId: string, edits: FileEdit[]): void {
  for (const [index, edit] of edits.entries()) {
    try {
      writeEdit(project, runId, index, edit);
    } catch (error) {
      throw new HarnessError(`${edit.path} could not be written: ${messageOf(error)}`);
    }
  }
}

function writeEdit(project: Project, runId: string, index: number, { path, before, after }: FileEdit): void {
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
