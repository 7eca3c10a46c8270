// Set-up may edit a file that was copied from the checkout, as when it gives a lane's .env its own database.
// Its version then stands in for the user's until it runs again, so that nothing in between sees the user's.

import { cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { LaneFolder } from './folder.ts';
import { originalStamp, placeLocalFiles, setupVersionOf } from './local-files.ts';
import { type LaneState, readState, stampOfFile, updateState } from './state.ts';

/** Set-up may read these without editing them. Other copied files, such as data, change too often to set up for. */
const SETTINGS_FILE = /^\.env|\.env$/;

/** Call it when set-up has just passed. */
export function keepSetupCopies(lane: LaneFolder): void {
  const { top, notes } = lane;
  const { placed } = readState(notes);
  const setupCopies: LaneState['setupCopies'] = {};
  rmSync(setupVersionOf(lane, ''), { recursive: true, force: true });
  for (const [path, { original, copy, isFromSetup }] of Object.entries(placed)) {
    const now = stampOfFile(join(top, path));
    const isEdited = isFromSetup || now !== copy;
    if (isEdited && now !== 'absent')
      cpSync(join(top, path), setupVersionOf(lane, path), { recursive: true, verbatimSymlinks: true });
    if (isEdited || SETTINGS_FILE.test(basename(path))) setupCopies[path] = { original, isEdited };
    placed[path] = { original, copy: now, isFromSetup: isEdited };
  }
  updateState(notes, { placed, setupCopies });
}

/** Whether the user has changed, added or removed a file that set-up works from. */
export function haveOriginalsChanged(lane: LaneFolder): boolean {
  const { placed, setupCopies } = readState(lane.notes);
  const settings = Object.keys(placed).filter((path) => SETTINGS_FILE.test(basename(path)));
  return [...settings, ...Object.keys(setupCopies)].some(
    (path) => setupCopies[path]?.original !== originalStamp(lane, path),
  );
}

/** Gives set-up the user's files to start from. If it fails, the next check-out brings its last good versions back. */
export function placeOriginals(lane: LaneFolder): void {
  const { placed } = readState(lane.notes);
  updateState(lane.notes, { placed: placeLocalFiles(lane, Object.keys(placed), { placed, setupCopies: {} }) });
}
