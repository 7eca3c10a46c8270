// What the user has looked at. Every TUI of a project shares it, and it is private to this user.

import { mkdirSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readText } from '../text/read-text.ts';
import { writeText } from '../text/write-text.ts';
import { deskFile } from './data-folder.ts';
import type { Project } from './project.ts';

const MOST_REMEMBERED = 5000;

const deskMemorySchema = z.object({
  /** The ids of the items that are marked as seen, oldest first. */
  seen: z.array(z.string()).default([]),
  /** What was said of a whole run, and was still unseen when the next one began. */
  carried: z.array(z.object({ kind: z.enum(['finding', 'observation', 'not_tried']), text: z.string() })).default([]),
});
export type DeskMemory = z.infer<typeof deskMemorySchema>;

const lastKeyFile = ({ home }: Project) => join(home, 'last-seen');

/** A damaged file is read as empty, so the items that were seen show as unseen again. */
export function readDeskMemory(project: Project): DeskMemory {
  try {
    return deskMemorySchema.parse(JSON.parse(readText(deskFile(project)) ?? '{}'));
  } catch {
    return { seen: [], carried: [] };
  }
}

export function changeDeskMemory(project: Project, change: (memory: DeskMemory) => Partial<DeskMemory>): DeskMemory {
  const before = readDeskMemory(project);
  const { seen, carried } = { ...before, ...change(before) };
  const memory = { seen: seen.slice(-MOST_REMEMBERED), carried };
  mkdirSync(project.home, { recursive: true, mode: 0o700 });
  writeText(deskFile(project), `${JSON.stringify(memory)}\n`);
  return memory;
}

/** When the user last pressed a key; 0 if never. */
export function lastKeyAt(project: Project): number {
  return statSync(lastKeyFile(project), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** This fails before the first run, which does no harm: "Since you last looked" then covers a longer time. */
export function recordKey(project: Project): void {
  writeFile(lastKeyFile(project), '\n').catch(() => {});
}
