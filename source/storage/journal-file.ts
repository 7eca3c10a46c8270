import {
  closeSync,
  constants,
  existsSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { FileError, messageOf } from '../errors.ts';
import type { JournalEntry, JournalEvent } from '../model/events.ts';
import { eventSchema, stampSchema } from '../model/events.ts';
import { migrateEvent } from '../model/migration.ts';
import type { State } from '../model/state.ts';
import { dataPaths, despiteClean, ensureDataFolder, historyPaths } from './data-folder.ts';
import type { Project } from './project.ts';
import { forEachLine, readRange, withFile } from './read-lines.ts';
import { copyWhole, SpareJournal } from './spare.ts';

const JOURNAL_VERSION = 2;

const versionSchema = z.object({ v: z.number() });

/** These events wait for the next flush. If a power cut loses them, no paid work is lost and nothing is done twice. */
const UNFLUSHED: JournalEvent['type'][] = [
  'usage_reported',
  'session_opened',
  'step_started',
  'step_ended',
  'status_published',
  'time_passed',
];

/**
 * Visits the entries from `offset`, which is where the one that led to `history` ends. The visitor keeps `history` up to
 * date. Returns the offset after the last entry.
 */
export function readEntries(
  project: Project,
  history: { state: State; offset: number },
  visit: (entry: JournalEntry) => void,
): number {
  const file = historyPaths(project).journal;
  let line = history.state.seq;
  return forEachLine(file, history.offset, (text) => {
    if (text.trim() === '') return;
    line += 1;
    try {
      const json: unknown = JSON.parse(text);
      const { v } = versionSchema.parse(json);
      if (v > JOURNAL_VERSION) {
        const message = `the journal is version ${v}, and this harness reads up to version ${JOURNAL_VERSION}`;
        throw new FileError([{ file, line, message, fix: 'Upgrade harness to a newer release' }]);
      }
      const event = eventSchema.parse(v < JOURNAL_VERSION ? migrateEvent(json, history.state) : json);
      visit({ ...stampSchema.parse(json), ...event });
    } catch (error) {
      if (error instanceof FileError) throw error;
      const cause = error instanceof z.ZodError ? 'not a known event' : messageOf(error);
      const message = `the journal is damaged here (${cause})`;
      throw new FileError([{ file, line, message, fix: 'Delete this line and all after it, then resume' }]);
    }
  });
}

function lineOf(entry: JournalEntry): string {
  return `${JSON.stringify({ v: JOURNAL_VERSION, ...entry })}\n`;
}

export function isOldJournal(project: Project): boolean {
  const start = withFile(dataPaths(project).journal, (descriptor) => readRange(descriptor, 0, 100).toString());
  return /^\s*\{\s*"v"\s*:\s*1\b/.test(start ?? '');
}

/** The old journal is copied aside first. The new one takes its place in one step, once all of it is on the disk. */
export function replaceOldJournal(project: Project, entries: JournalEntry[]): void {
  const { journal, oldJournal } = dataPaths(project);
  writeFileAtomic.sync(oldJournal, readFileSync(journal));
  writeFileAtomic.sync(journal, entries.map(lineOf).join(''));
}

/** Puts back what a clean took, for the lock's holder. */
export function restoreFromSpare(project: Project): void {
  const [source, { journal }] = [historyPaths(project).journal, dataPaths(project)];
  if (source === journal) return;
  ensureDataFolder(project);
  copyWhole(source, journal);
}

/** The writing end, for the lock's holder alone. */
export class JournalFile {
  readonly #project: Project;
  readonly #file: string;
  readonly spare: SpareJournal;
  /** Null until there is a journal, so that a refused command leaves nothing behind. */
  #descriptor: number | null = null;

  constructor(
    project: Project,
    /** The end of the last whole entry. */
    public offset: number,
  ) {
    this.#project = project;
    this.#file = dataPaths(project).journal;
    this.spare = new SpareJournal(project, this.#file);
    if (existsSync(this.#file)) this.#dropTornLine(this.restore());
    this.spare.catchUp();
  }

  append(entry: JournalEntry): void {
    const line = Buffer.from(lineOf(entry));
    const descriptor = this.restore();
    try {
      writeFileSync(descriptor, line);
      if (!UNFLUSHED.includes(entry.type)) fdatasyncSync(descriptor);
    } catch (error) {
      this.#dropTornLine(descriptor);
      throw error;
    }
    this.spare.append(line, this.offset);
    this.offset += line.length;
  }

  /** The open file. If it has been deleted, it is first written out again from the descriptor that is still open. */
  restore(): number {
    const held = this.#descriptor;
    if (held !== null && statSync(this.#file, { throwIfNoEntry: false })?.ino === fstatSync(held).ino) return held;
    const opened = despiteClean(() => {
      ensureDataFolder(this.#project);
      if (held === null) return openSync(this.#file, 'a+');
      writeFileAtomic.sync(this.#file, readRange(held, 0, this.offset));
      // Were it deleted again just now, creating it would start an empty journal.
      return openSync(this.#file, constants.O_RDWR | constants.O_APPEND);
    });
    this.close();
    this.#descriptor = opened;
    return opened;
  }

  close(): void {
    if (this.#descriptor !== null) closeSync(this.#descriptor);
    this.#descriptor = null;
  }

  #dropTornLine(descriptor: number): void {
    if (fstatSync(descriptor).size > this.offset) ftruncateSync(descriptor, this.offset);
  }
}
