import { HarnessError, messageOf } from '../errors.ts';
import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import type { Edit } from './prepare.ts';
import { rollBackLeftovers } from './recover.ts';
import type { Report } from './report.ts';
import { rollBack } from './roll-back.ts';
import { changeFolder, closeUndoLog } from './undo-log.ts';
import { writeEdits } from './write-edits.ts';

export interface Transaction {
  runId: string;
  edits: Edit[];
  /** Whether the written files pass. If it rejects, they are rolled back, whatever `keepFailed` says. */
  verify(): Promise<boolean>;
  keepFailed: boolean;
}

export type Outcome = Pick<Report, 'status' | 'diagnostics'>;

/** Leaves the project with all of the edits or none. */
export async function transact(project: Project, transaction: Transaction): Promise<Outcome> {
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

async function writeAndVerify(project: Project, { runId, edits, verify, keepFailed }: Transaction): Promise<Outcome> {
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
