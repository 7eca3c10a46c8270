import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { HarnessError, messageOf } from '../errors.ts';
import type { Project } from '../storage/project.ts';

const entrySchema = z.object({
  version: z.literal(1),
  runId: z.string(),
  path: z.string(),
  before: z
    .object({ base64: z.string(), access: z.object({ mode: z.number(), uid: z.number(), gid: z.number() }) })
    .nullable(),
  afterSha256: z.string().nullable(),
  /** The folders made for this file, outermost first. */
  folders: z.array(z.string()),
});

/** How to undo one edit. It is on disk before the edit begins. */
export type UndoEntry = z.infer<typeof entrySchema>;

export function changeFolder(project: Project): string {
  return join(project.home, 'change');
}

function logFolder(project: Project): string {
  return join(changeFolder(project), 'undo');
}

export function hasUndoLog(project: Project): boolean {
  return existsSync(logFolder(project));
}

export function addUndoEntry(project: Project, index: number, entry: UndoEntry): void {
  mkdirSync(logFolder(project), { recursive: true, mode: 0o700 });
  const file = join(logFolder(project), `${String(index).padStart(9, '0')}.json`);
  writeFileAtomic.sync(file, JSON.stringify(entry));
}

/** Newest first. */
export function undoEntryFiles(project: Project): string[] {
  const names = hasUndoLog(project) ? readdirSync(logFolder(project)) : [];
  const entries = names.filter((name) => name.endsWith('.json')).sort();
  return entries.reverse().map((name) => join(logFolder(project), name));
}

export function readUndoEntry(file: string): UndoEntry {
  try {
    return entrySchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is not a version 1 entry' : messageOf(error);
    throw new HarnessError(
      `${file} cannot be read (${cause}). Update harness, or remove that file to go on without it.`,
    );
  }
}

/** The rename is the one moment at which a change becomes final. */
export function closeUndoLog(project: Project): void {
  const closed = join(changeFolder(project), 'closed');
  rmSync(closed, { recursive: true, force: true });
  if (hasUndoLog(project)) renameSync(logFolder(project), closed);
  rmSync(closed, { recursive: true, force: true });
}

/** Where an entry's bytes wait to be renamed into place. The name is known, so a rollback can remove it. */
export function stagingPath({ path, runId }: UndoEntry): string {
  return join(dirname(path), `.harness-${runId}.tmp`);
}
