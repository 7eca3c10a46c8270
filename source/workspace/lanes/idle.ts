import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { despiteReadOnly } from '../../storage/remove-tree.ts';
import type { Checkout } from '../checkout.ts';
import type { LanesInUse, Removable } from '../workspace.ts';
import { untouchedStatus } from './files.ts';
import { findLane, folderName, notesOf } from './folder.ts';
import { LANE_NAME, NUMBERED_LANE } from './location.ts';
import { removeLane } from './remove.ts';

export async function findIdleLanes(checkout: Checkout, inUse: LanesInUse): Promise<Removable[]> {
  const taken = new Set(inUse.features.map(folderName));
  const names = existsSync(notesOf(checkout)) ? readdirSync(notesOf(checkout)) : [];
  const idle: Removable[] = [];
  for (const name of names.filter((name) => LANE_NAME.test(name) && !taken.has(name))) {
    const lane = findLane(checkout, name);
    const isFromRelease = dirname(lane.top) === join(checkout.home, 'lanes');
    if (isFromRelease || !existsSync(lane.top)) continue;
    // A lane that git cannot read may hold edits by hand too.
    const isWanted = NUMBERED_LANE.test(name) ? inUse.numbered : !(await untouchedStatus(lane).catch(() => null));
    if (isWanted) continue;
    const changedAt = statSync(join(lane.notes, 'lane.json'), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    idle.push({
      bytes: await despiteReadOnly(lane.top, async () => sizeOf(lane.top)),
      changedAt,
      remove: () => removeLane(lane),
    });
  }
  return idle;
}

/** Links are not followed. */
function sizeOf(path: string): number {
  const stats = lstatSync(path);
  return stats.isDirectory() ? readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0) : stats.size;
}
