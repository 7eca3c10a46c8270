// Each project's state folder has a note of where the project is. Together they list the projects of this machine.

import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATA_FOLDER, type Project, userFolders } from './project.ts';

export const ROOT_NOTE = 'root';

export interface KnownProject extends Project {
  /** When a command last took its lock. */
  usedAt: number;
}

/** Call it under the lock. */
export function noteProject({ root, home }: Project): void {
  try {
    writeFileSync(join(home, ROOT_NOTE), root);
  } catch {
    // A full disk is reported when the journal is written, and the next command notes the project.
  }
}

/** Some of them may no longer be there. */
export function knownProjects(): KnownProject[] {
  const { state } = userFolders();
  return (existsSync(state) ? readdirSync(state) : []).flatMap((name) => {
    const home = join(state, name);
    try {
      const root = readFileSync(join(home, ROOT_NOTE), 'utf8');
      const usedAt = statSync(join(home, ROOT_NOTE)).mtimeMs;
      return root === '' ? [] : { root, data: join(root, DATA_FOLDER), home, usedAt };
    } catch {
      // The folder holds other things too, such as lanes and caches.
      return [];
    }
  });
}
