// A project's programs leave read-only folders, as Go does for its modules. Only root can empty those as they are.

import { chmodSync, lstatSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';

export function removeTree(path: string): Promise<void> {
  return despiteReadOnly(path, () => rm(path, { recursive: true, force: true, maxRetries: 3 }));
}

/** If the work is refused, it is done again with every folder under `top` open to its owner. */
export async function despiteReadOnly<T>(top: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!/EACCES|ENOTEMPTY|Permission denied/.test(messageOf(error))) throw error;
    unlockTree(top);
    return work();
  }
}

/** Links are not followed. */
export function unlockTree(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) unlockTree(join(path, entry.name));
}
