import type { JournalEntry } from '../model/events.ts';
import { EMPTY_STATE } from '../model/state.ts';
import { apply, applyInPlace } from '../pipeline/apply.ts';
import { dataPaths } from '../storage/data-folder.ts';
import { isOldJournal, readEntries, replaceOldJournal } from '../storage/journal-file.ts';
import type { Project } from '../storage/project.ts';
import { ReceiptStore } from '../storage/receipt-store.ts';
import type { CachedState } from '../storage/state-cache.ts';

/** Folds in the journal's entries past the cached state. The state is copied once, so the time is linear in their number. */
export function replay(project: Project, from: CachedState): CachedState {
  const history = { ...from, state: structuredClone(from.state) };
  const offset = readEntries(project, history, (entry) => history.receipts.update(applyInPlace(history, entry)));
  return offset === from.offset ? from : { ...history, offset };
}

/** Writes an old journal out again in today's version. Only the lock's holder may, so a reader migrates in memory. */
export function migrateJournal(project: Project): void {
  if (!isOldJournal(project)) return;
  const history = { state: EMPTY_STATE, receipts: new ReceiptStore(dataPaths(project).receipts, 0), offset: 0 };
  const entries: JournalEntry[] = [];
  readEntries(project, history, (stored) => {
    const { state, changes, entry } = apply(history, stored);
    history.state = state;
    history.receipts.update(changes);
    entries.push(entry);
  });
  replaceOldJournal(project, entries);
}
