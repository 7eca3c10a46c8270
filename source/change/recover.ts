import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { rollBack } from './roll-back.ts';
import { changeFolder, hasUndoLog } from './undo-log.ts';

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
