import { relative } from 'node:path';
import { HarnessError, messageOf } from '../errors.ts';
import type { JournalEntry, JournalEvent } from '../model/events.ts';
import { eventSchema } from '../model/events.ts';
import { mapPaths } from '../model/options.ts';
import type { State } from '../model/state.ts';
import { apply } from '../pipeline/apply.ts';
import type { JobJournal } from '../pipeline/job-context.ts';
import { JournalFile } from '../storage/journal-file.ts';
import type { Project } from '../storage/project.ts';
import type { ReceiptStore } from '../storage/receipt-store.ts';
import { refreshSpares } from '../storage/spare.ts';
import { readStateCache, writeStateCache } from '../storage/state-cache.ts';
import { migrateJournal, replay } from './replay.ts';

export type Listener = (entry: JournalEntry, state: State, before: State) => void;

/** The history, as the lock's holder keeps it: each event is stored, folded into the state, and announced. */
export class Journal implements JobJournal {
  state: State;
  readonly receipts: ReceiptStore;
  readonly listeners = new Set<Listener>();
  /** Takes secrets out of an event before it is stored. */
  redact = (event: JournalEvent): JournalEvent => event;
  /** Set by `halt`, after which nothing more may be done. */
  fatal: HarnessError | null = null;
  readonly #project: Project;
  readonly #file: JournalFile;

  constructor(project: Project) {
    migrateJournal(project);
    const { state, receipts, offset } = replay(project, readStateCache(project));
    this.state = state;
    this.receipts = receipts;
    this.#project = project;
    this.#file = new JournalFile(project, offset);
    // This reads the receipts into memory, where they outlast a `git clean` during the run.
    receipts.list();
  }

  record(event: JournalEvent): JournalEntry {
    if (this.fatal) throw this.fatal;
    const before = this.state;
    // Parsed as a replay will parse it, so that the two come to the same state.
    const stamped = { seq: before.seq + 1, at: Date.now(), ...eventSchema.parse(this.redact(this.#fromRoot(event))) };
    const { state, changes, entry } = apply(this, stamped);
    try {
      this.#file.append(entry);
    } catch (error) {
      throw this.halt(`The journal cannot be written (${messageOf(error)}).`);
    }
    this.state = state;
    this.receipts.update(changes);
    for (const listener of this.listeners) listener(entry, state, before);
    return entry;
  }

  /** The project's files are named from its root, so that a run goes on after the folder is moved or copied. */
  #fromRoot(event: JournalEvent): JournalEvent {
    const { root } = this.#project;
    const shorten = (path: string) => (path.startsWith(`${root}/`) ? relative(root, path) : path);
    return 'options' in event ? { ...event, options: mapPaths(event.options, shorten) } : event;
  }

  halt(cause: string): HarnessError {
    this.fatal ??= new HarnessError(
      `${cause} All work up to here is kept: fix the cause, then run \`harness resume\`.`,
    );
    return this.fatal;
  }

  /** Writes the file out again if it has been deleted. */
  restore(): void {
    this.#file.restore();
  }

  refreshSpare(): void {
    this.#file.spare.catchUp();
  }

  saveCache(): void {
    this.restore();
    refreshSpares(this.#project);
    writeStateCache(this.#project, { state: this.state, receipts: this.receipts, offset: this.#file.offset });
  }

  close(): void {
    this.#file.close();
  }
}
