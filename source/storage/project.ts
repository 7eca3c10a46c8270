import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import envPaths from 'env-paths';
import { safeName, shortHash } from '../text/names.ts';

export const DATA_FOLDER = '.agent-harness';

export interface Project {
  root: string;
  /** `.agent-harness/` */
  data: string;
  /** Lock, lanes and snapshots: outside the project, where `git clean` and test runners do not reach. */
  home: string;
}

export function userFolders(): { config: string; state: string } {
  const { config, log, data } = envPaths('harness', { suffix: '' });
  // env-paths gives XDG_STATE_HOME as `log`, which on macOS is a folder that cleaners empty.
  return { config, state: process.platform === 'darwin' ? data : log };
}

export function projectAt(folder: string): Project {
  // Only the native call gives the letter case that is on disk, and the lock is found by this name.
  const root = realpathSync.native(folder);
  return { root, data: join(root, DATA_FOLDER), home: homeOf(root) };
}

export function homeOf(root: string): string {
  return join(userFolders().state, `${safeName(basename(root)).slice(0, 24)}-${shortHash(root)}`);
}
