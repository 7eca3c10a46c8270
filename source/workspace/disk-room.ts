import { existsSync, statfsSync } from 'node:fs';
import { MEGABYTE } from '../text/quantities.ts';

/** Enough for git's index and an ordinary feature. */
const NEEDED_MEGABYTES = 16;

/** Why nothing should be begun in these folders; null if there is room. */
export function lackOfRoom(...folders: string[]): string | null {
  const full = folders.filter(existsSync).find((folder) => {
    const { blocks, bavail, bsize } = statfsSync(folder);
    // Some network and FUSE file systems give no size at all.
    return blocks > 0 && bavail * bsize < NEEDED_MEGABYTES * MEGABYTE;
  });
  return full ? `The disk is full: ${full} has under ${NEEDED_MEGABYTES} MB left. Free some space.` : null;
}
