import { applyInPlace } from '../pipeline/apply.ts';
import { readEntries } from '../storage/journal-file.ts';
import type { Project } from '../storage/project.ts';
import type { CachedState } from '../storage/state-cache.ts';

/** Folds in the journal's entries past the cached state. The state is copied once, so the time is linear in their number. */
export function replay(project: Project, from: CachedState): CachedState {
  const history = { state: structuredClone(from.state), receipts: from.receipts };
  const offset = readEntries(project, { offset: from.offset, seq: from.state.seq }, (entry) =>
    history.receipts.update(applyInPlace(history, entry)),
  );
  return offset === from.offset ? from : { ...history, offset };
}
