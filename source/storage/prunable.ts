import { existsSync, fstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MEGABYTE } from '../text/quantities.ts';
import { dataPaths } from './data-folder.ts';
import type { Project } from './project.ts';
import { readRange, withFile } from './read-lines.ts';

/** How a transcript begins if it may be pruned. Version 0.1 wrote others, for users who were promised no limit. */
export const PRUNABLE_START = { type: 'start', prunable: true } as const;
const PRUNABLE_PREFIX = JSON.stringify(PRUNABLE_START).slice(0, -1);

/** Where the output of the step's red gates is kept as plain text. It is pruned with the transcript. */
export function gateLogOf(transcript: string): string {
  return transcript.replace(/jsonl$/, 'log');
}

/** Where the pictures of the step's checks are kept. They are pruned with the transcript too. */
export function evidenceFolderOf(transcript: string): string {
  return join(transcript, '../../evidence', basename(transcript, '.jsonl'));
}

export const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;

/** Something on disk that counts toward `keep`. */
export interface Prunable {
  bytes: number;
  changedAt: number;
}

/** Null for a transcript that is never pruned, and so does not count. */
export function measureTranscript(file: string): Prunable | null {
  return withFile(file, (descriptor, bytes) => {
    const isPrunable = readRange(descriptor, 0, PRUNABLE_PREFIX.length).toString() === PRUNABLE_PREFIX;
    const folder = evidenceFolderOf(file);
    const pictures = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
    const sizes = [gateLogOf(file), ...pictures].map((one) => statSync(one, { throwIfNoEntry: false })?.size ?? 0);
    return isPrunable
      ? { bytes: sizes.reduce((sum, size) => sum + size, bytes), changedAt: fstatSync(descriptor).mtimeMs }
      : null;
  });
}

/** The items to prune, oldest first. A needed item is never among them, but its size counts toward the limit. */
export function beyondKeep<Item extends Prunable & { isNeeded: boolean }>(
  items: Item[],
  { days, megabytes }: { days: number; megabytes: number },
): Item[] {
  const oldest = days === 0 ? -Infinity : Date.now() - days * DAY_MILLISECONDS;
  let excess = megabytes === 0 ? 0 : items.reduce((sum, { bytes }) => sum + bytes, -megabytes * MEGABYTE);
  const doomed: Item[] = [];
  for (const item of items.filter(({ isNeeded }) => !isNeeded).sort((a, b) => a.changedAt - b.changedAt)) {
    if (excess <= 0 && item.changedAt >= oldest) break;
    doomed.push(item);
    excess -= item.bytes;
  }
  return doomed;
}

const countFile = (project: Project) => join(dataPaths(project).transcripts, '.pruned');

/** How many transcripts have been pruned. */
export function prunedCount(project: Project): number {
  return existsSync(countFile(project)) ? Number(readFileSync(countFile(project), 'utf8')) || 0 : 0;
}

export function removeTranscripts(project: Project, files: string[]): void {
  if (files.length === 0) return;
  for (const file of [...files.map(evidenceFolderOf), ...files.map(gateLogOf), ...files])
    rmSync(file, { force: true, recursive: true });
  writeFileSync(countFile(project), `${prunedCount(project) + files.length}\n`);
}
