import { existsSync, statSync } from 'node:fs';
import type { RunOptions } from '../model/options.ts';
import type { State } from '../model/state.ts';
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

/** The latest run's flags, for commands that look or tidy. A file that has gone since gives way to the default. */
export function latestOptions({ run }: State): Partial<RunOptions> {
  const ifThere = (file: string | null) => (file !== null && existsSync(file) ? file : null);
  return run ? { ...run.options, board: ifThere(run.options.board), configFile: ifThere(run.options.configFile) } : {};
}
