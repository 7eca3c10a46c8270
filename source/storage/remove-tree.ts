import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../errors.ts';

const WHOLE = { recursive: true, force: true, maxRetries: 3 };

/** Removes what a project's program made. Such programs leave read-only folders, as Go does for its modules. */
export async function removeTree(path: string): Promise<void> {
  await rm(path, WHOLE).catch(() => removeTreeSync(path));
}

export function removeTreeSync(path: string): void {
  try {
    rmSync(path, WHOLE);
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'ENOTEMPTY')) throw error;
    unlock(dirname(path));
    unlockTree(path);
    rmSync(path, WHOLE);
  }
}

/** Gives the owner every right to each folder. Links are not followed. */
export function unlockTree(path: string): void {
  if (!unlock(path)) return;
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) unlockTree(join(path, entry.name));
}

/** Returns whether it is a folder. */
function unlock(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
  return true;
}
