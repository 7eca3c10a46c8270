import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Checks } from '../config/checks.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { EventOf } from '../model/events.ts';
import type { State } from '../model/state.ts';
import type { TermChange, Terms } from '../model/terms.ts';
import type { JobJournal } from '../pipeline/job-context.ts';
import { changesBetween, isSameChange, startsWith, withChanges } from '../pipeline/terms/changes.ts';
import { takeAtStart, takeLanded, takeNamed, takeTightening } from '../pipeline/terms/take-changes.ts';
import type { ConfigFiles } from './config-files.ts';

/**
 * A difference must last this long before the user is asked. By then `config set` has told the runner of its own edit.
 */
const SETTLE_MILLISECONDS = 900;
const POLL_MILLISECONDS = 100;

type Author = EventOf<'terms_changed'>['by'];

/**
 * Compares the files with the journalled terms. It takes the changes that need no approval, and asks about the rest.
 */
export class LiveTerms {
  readonly #journal: JobJournal;
  readonly #files: ConfigFiles;
  readonly #isInPlace: boolean;
  #checks: Checks;
  #onDisk: Terms = {};
  #changedAt = 0;
  /** Until a run starts here, these are the terms that one would start with. */
  #atStart: Terms | null;
  /** Why the detected checks may have changed through our own doing since the last look. */
  #ourChange: 'landing' | 'undo' | null = null;

  constructor(journal: JobJournal, files: ConfigFiles, isInPlace: boolean) {
    this.#journal = journal;
    this.#files = files;
    this.#isInPlace = isInPlace;
    this.#checks = files.checks();
    this.#read();
    this.#atStart = takeAtStart(journal.state.terms, this.#onDisk);
  }

  get inForce(): Terms {
    return this.#atStart ?? this.#journalled;
  }

  get #journalled(): Terms {
    return this.#journal.state.terms?.inForce ?? this.#onDisk;
  }

  begin(by: 'start' | 'resume'): void {
    const terms = this.inForce;
    this.#atStart = null;
    this.#journal.record({ type: 'terms_changed', by, terms, waiting: changesBetween(terms, this.#onDisk) });
  }

  /** Returns whether a change is still too new to ask about. */
  look(): boolean {
    const { state } = this.#journal;
    // With --vcs off, an edit to the config during a step is put back when the step ends.
    if (this.#isInPlace && state.steps.length > 0) return false;
    const configBefore = this.#files.config;
    const problem = this.#files.refresh();
    if (problem) this.#journal.record({ type: 'config_refused', problem });
    if (this.#files.isHalfSaved) return true;

    const [before, underWay] = [this.#onDisk, ourChangeIn(state)];
    this.#read(underWay !== null && this.#files.config === configBefore);
    if (underWay === null && (this.#ourChange !== null || this.#isInPlace)) this.#takeDetected(before, configBefore);
    this.#ourChange = underWay;

    const terms = takeTightening(this.inForce, this.#onDisk);
    const changes = changesBetween(terms, this.#onDisk);
    const known = this.#alreadyWaiting(terms);
    const isSettled = Date.now() - this.#changedAt >= SETTLE_MILLISECONDS;
    this.#record('file', terms, isSettled ? changes : known);
    return !isSettled && changes.some((change) => !known.some((old) => isSameChange(old, change)));
  }

  /** A runner's last look, so that the next one does not take an edit of this one's agents for the user's. */
  async settle(): Promise<void> {
    const deadline = Date.now() + 10 * SETTLE_MILLISECONDS;
    while (this.look() && Date.now() < deadline) await sleep(POLL_MILLISECONDS);
    this.#record('file', this.inForce, changesBetween(this.inForce, this.#onDisk));
  }

  /** The terms with these keys as they are on disk. */
  withNamed(paths: string[][]): Terms {
    this.#read();
    return paths.reduce((terms, path) => takeNamed(terms, this.#onDisk, path), this.#journalled);
  }

  take(by: 'user' | 'harness', terms: Terms): void {
    if (!this.#journal.state.terms) return;
    const tightened = takeTightening(terms, this.#onDisk);
    const asked = this.#alreadyWaiting(tightened);
    const waiting = changesBetween(tightened, this.#onDisk).filter(({ path }) =>
      asked.some((old) => startsWith(path, old.path)),
    );
    this.#record(by, tightened, waiting);
  }

  #read(keepsChecks = false): void {
    try {
      if (!keepsChecks) this.#checks = this.#files.checks();
      const onDisk = this.#files.terms(this.#checks, [this.#journal.state.terms, this.#onDisk]);
      if (!isDeepStrictEqual(onDisk, this.#onDisk)) this.#changedAt = Date.now();
      this.#onDisk = onDisk;
    } catch (error) {
      // Git may take a file away while it is read, and a prompt file may be unreadable. The last reading stands.
      const isPassing = error instanceof UsageError || Object(error).code === 'ENOENT';
      if (!isPassing || this.#changedAt === 0) throw error;
    }
  }

  /** Only a check that was as agreed before our change is taken, so that no other edit comes in with it. */
  #takeDetected(before: Terms, configBefore: Config): void {
    const { inForce } = this;
    const { config } = this.#files;
    const changes = (['setup', 'gates', 'start'] as const)
      .filter((key) => config[key] === undefined && configBefore[key] === undefined)
      .filter((key) => changesBetween(inForce[key], before[key]).length === 0)
      .flatMap((key) => changesBetween(inForce[key], this.#onDisk[key], [key]));
    if (changes.length > 0)
      this.take('harness', this.#ourChange === 'undo' ? withChanges(inForce, changes) : takeLanded(inForce, changes));
  }

  /** The changes that the user has been asked about, at the keys where the files still differ. */
  #alreadyWaiting(terms: Terms): TermChange[] {
    const waiting = this.#journal.state.terms?.waiting ?? [];
    return changesBetween(terms, this.#onDisk).flatMap(({ path, from }) =>
      waiting.filter((old) => startsWith(path, old.path)).map(({ to }) => ({ path, from, to })),
    );
  }

  #record(by: Author, terms: Terms, waiting: TermChange[]): void {
    const known = this.#journal.state.terms?.waiting ?? [];
    const isSame =
      changesBetween(this.#journalled, terms).length === 0 &&
      waiting.length === known.length &&
      waiting.every((change) => known.some((old) => isSameChange(old, change)));
    if (!isSame) this.#journal.record({ type: 'terms_changed', by, terms, waiting });
  }
}

function ourChangeIn({ undo, attempts }: State): 'landing' | 'undo' | null {
  if (undo?.landingCommit) return 'undo';
  const isLanding = Object.values(attempts).some(
    ({ stage, lane, landingCommit }) => stage === 'deliver' && lane !== null && landingCommit !== null,
  );
  return isLanding ? 'landing' : null;
}
