import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import type { Entry, Event } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { apply } from '../workflow/apply.ts';
import { dataPaths, ensureDataFolder } from './data-folder.ts';
import { readRange } from './lines.ts';
import { toStored } from './portable.ts';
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
  /** Null until there is a journal, so that a refused command leaves nothing behind. */
  #descriptor: number | null = null;
  #position: Position;

  constructor(project: Project) {
    this.#project = project;
    this.#file = dataPaths(project).journal;
    this.#position = readJournal(project, readSnapshot(project));
    if (existsSync(this.#file)) this.#dropTornLine(this.restore());
  }

  get state(): State {
    return this.#position.state;
  }

  append(event: Event): Entry {
    const entry = { seq: this.state.seq + 1, at: Date.now(), ...event };
    const state = apply(this.state, entry);
    const line = Buffer.from(`${JSON.stringify({ v: JOURNAL_VERSION, ...toStored(this.#project, entry) })}\n`);
    const descriptor = this.restore();
    try {
      writeFileSync(descriptor, line);
      if (!UNFLUSHED.includes(event.type)) fdatasyncSync(descriptor);
    } catch (error) {
      this.#dropTornLine(descriptor);
      throw error;
    }
    this.#position = { state, offset: this.#position.offset + line.length };
    return entry;
  }

  /** The open file. If it has been deleted, it is first written out again from the descriptor that is still open. */
  restore(): number {
    const held = this.#descriptor;
    if (held !== null && statSync(this.#file, { throwIfNoEntry: false })?.ino === fstatSync(held).ino) return held;
    ensureDataFolder(this.#project);
    if (held !== null) writeFileAtomic.sync(this.#file, readRange(held, 0, this.#position.offset));
    this.close();
    this.#descriptor = openSync(this.#file, 'a+');
    return this.#descriptor;
  }

  snapshot(): void {
    this.restore();
    writeSnapshot(this.#project, this.#position);
  }

  close(): void {
    if (this.#descriptor !== null) closeSync(this.#descriptor);
    this.#descriptor = null;
  }

  #dropTornLine(descriptor: number): void {
    if (fstatSync(descriptor).size > this.#position.offset) ftruncateSync(descriptor, this.#position.offset);
  }
}
