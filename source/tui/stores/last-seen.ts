import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../storage/project.ts';

const fileOf = ({ home }: Project) => join(home, 'last-seen');

/** When the user last pressed a key in any TUI of this project; 0 if never. */
export function lastSeen(project: Project): number {
  return statSync(fileOf(project), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** If this fails, as it does before the first run, the next summary only reaches further back. */
export function markSeen(project: Project): void {
  writeFile(fileOf(project), '\n').catch(() => {});
}
