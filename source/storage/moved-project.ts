// The state folder is named after the project's path, so a project that is moved or copied must fetch what it needs.

import { cpSync, existsSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { readText } from '../text/read-text.ts';
import { writeText } from '../text/write-text.ts';
import { dataPaths, despiteClean } from './data-folder.ts';
import { ROOT_NOTE } from './known-projects.ts';
import { acquireLock } from './lock.ts';
import { homeOf, type Project } from './project.ts';
import { fileOrSpare, isCleaned } from './spare.ts';

const HISTORY = 'snapshot.git';
/** These notes say where each lane is, so that the unsaved edits of a killed turn are found after a move. */
const LANE_NOTES = 'lane-notes';

const locationSchema = z.object({ root: z.string(), inode: z.string() });

const inodeOf = (folder: string) => String(statSync(folder, { bigint: true, throwIfNoEntry: false })?.ino);

function lastLocation(project: Project): z.infer<typeof locationSchema> | undefined {
  return locationSchema.safeParse(parse(readText(fileOrSpare(project, dataPaths(project).location)) ?? '')).data;
}

export function noteLocation(project: Project): void {
  const location = { root: project.root, inode: inodeOf(project.root) };
  const text = `${JSON.stringify(location)}\n`;
  const file = dataPaths(project).location;
  despiteClean(() => {
    if (!isCleaned(project) && readText(file) !== text) writeText(file, text);
  });
}

/** Call it under the lock. A copy gets a copy of the snapshot history. Only the same folder, renamed, takes anything away. */
export function followMove(project: Project): void {
  const last = lastLocation(project);
  if (!last || last.root === project.root) return;
  const oldHome = homeOf(last.root);
  // Release 0.1 kept the letter case that the user typed, so the old name may still lead here.
  const isElsewhere = last.inode === inodeOf(last.root) && realpathSync.native(last.root) !== project.root;
  const isRenamed = last.inode === inodeOf(project.root) && !isElsewhere;
  const oldLock = isRenamed && existsSync(oldHome) ? acquireLock(oldHome) : null;
  try {
    const names = (oldLock ? [HISTORY, LANE_NOTES] : [HISTORY]).filter((name) => existsSync(join(oldHome, name)));
    for (const name of names)
      cpSync(join(oldHome, name), join(project.home, name), {
        recursive: true,
        preserveTimestamps: true,
        verbatimSymlinks: true,
      });
    // Up to here, a crash only means copying again.
    noteLocation(project);
    if (oldLock)
      for (const name of [...names, ROOT_NOTE]) rmSync(join(oldHome, name), { recursive: true, force: true });
  } finally {
    oldLock?.release();
  }
}
