// A runner looks through the project on every pass of its loop, so a folder is read again only if it has changed.

import { type Dirent, readdirSync, statSync } from 'node:fs';

/** The coarsest clocks of file systems tick this seldom, and a second change within a tick leaves no trace. */
const TICK_MS = 2000;
const MOST_KEPT = 5000;

export interface Listing {
  /** In order. */
  names: string[];
  /** Those of `names` that are folders, and not links to one. */
  folders: string[];
}

const kept = new Map<string, { inode: number; changedAt: number; listing: Listing }>();

/** The result is shared, and must not be changed. */
export function listFolder(folder: string): Listing {
  try {
    const { ino: inode, ctimeMs, mtimeMs } = statSync(folder);
    const [known, changedAt] = [kept.get(folder), Math.max(ctimeMs, mtimeMs)];
    if (known?.inode === inode && known.changedAt === changedAt) return known.listing;
    const isSettled = Date.now() - changedAt > TICK_MS;
    const entries = readdirSync(folder, { withFileTypes: true });
    const listing = { names: namesOf(entries), folders: namesOf(entries.filter((entry) => entry.isDirectory())) };
    if (kept.size >= MOST_KEPT) kept.clear();
    if (isSettled) kept.set(folder, { inode, changedAt, listing });
    return listing;
  } catch {
    // A folder that is missing, or closed to us as a container's volume may be, hides only itself.
    return { names: [], folders: [] };
  }
}

function namesOf(entries: Dirent[]): string[] {
  return entries.map(({ name }) => name).sort();
}
