import { statSync } from 'node:fs';
import { dataPaths } from './data-folder.ts';
import type { Project } from './project.ts';
import { type Position, readSnapshot } from './snapshot.ts';

/** The snapshot and whatever the journal has gained since. The workflow is loaded only if it has gained something. */
export async function loadState(project: Project): Promise<Position> {
  const snapshot = readSnapshot(project);
  const size = statSync(dataPaths(project).journal, { throwIfNoEntry: false })?.size ?? 0;
  if (size === snapshot.offset) return snapshot;
  const { readJournal } = await import('./read-journal.ts');
  return readJournal(project, snapshot);
}
