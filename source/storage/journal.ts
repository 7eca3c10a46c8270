import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, statSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { apply } from '../workflow/apply.ts';
import type { Entry, Event } from '../workflow/events.ts';
import type { State } from '../workflow/state.ts';
import { dataPaths, ensureDataFolder } from './data-folder.ts';
import { readRange } from './lines.ts';
import type { Project } from './project.ts';
import { JOURNAL_VERSION, readJournal } from './read-journal.ts';
import { type Position, readSnapshot, writeSnapshot } from './snapshot.ts';

/** A power cut that loses these loses nothing paid for and repeats no effect; the next flush carries them along. */
const UNFLUSHED: Event['type'][] = [
  'usage_reported',
  'session_opened',
  'step_started',
  'step_ended',
  'status_published',
  'time_passed',
];

/** The writing end, for the lock's holder alone. */
export class Journal {
  readonly #project: Project;
  readonly #file: string;
  #descriptor: number;
  #position: Position;

  constructor(project: Project) {
    this.#project = project;
    this.#file = dataPaths(project).journal;
    this.#position = readJournal(project, readSnapshot(project));
    ensureDataFolder(project);
    this.#descriptor = openSync(this.#file, 'a+');
    this.#dropTornLine();
  }

  get state(): State {
    return this.#position.state;
  }

  append(event: Event): Entry {
    const entry = { seq: this.state.seq + 1, at: Date.now(), ...event };
    const state = apply(this.state, entry);
    const line = Buffer.from(`${JSON.stringify({ v: JOURNAL_VERSION, ...entry })}\n`);
    this.restore();
    try {
      writeFileSync(this.#descriptor, line);
      if (!UNFLUSHED.includes(event.type)) fdatasyncSync(this.#descriptor);
    } catch (error) {
      this.#dropTornLine();
      throw error;
    }
    this.#position = { state, offset: this.#position.offset + line.length };
    return entry;
  }

  /** If the file has been deleted, writes it out again from the descriptor that is still open. */
  restore(): void {
    if (statSync(this.#file, { throwIfNoEntry: false })?.ino === fstatSync(this.#descriptor).ino) return;
    ensureDataFolder(this.#project);
    writeFileAtomic.sync(this.#file, readRange(this.#descriptor, 0, this.#position.offset));
    closeSync(this.#descriptor);
    this.#descriptor = openSync(this.#file, 'a+');
  }

  snapshot(): void {
    this.restore();
    writeSnapshot(this.#project, this.#position);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #dropTornLine(): void {
    if (fstatSync(this.#descriptor).size > this.#position.offset)
      ftruncateSync(this.#descriptor, this.#position.offset);
  }
}
