// How the run is getting on, as the status line and the terminal's title both tell it.

import { basename } from 'node:path';
import { hasHeld } from '../../model/kept-checks.ts';
import type { Receipts } from '../../model/receipt.ts';
import { checksInRun } from '../../reports/checks-text.ts';
import { activeWaits, phaseOf, stopReasonOf } from '../../reports/run-status.ts';
import { type LineSpan, muted, span } from '../text/line.ts';
import { listingOf } from './listing.ts';
import { memoLast } from './memo-last.ts';
import { checkpointOf, runningSteps } from './selectors.ts';
import type { AppState } from './state.ts';

export function projectName({ board, project }: AppState): string {
  return board?.name || basename(project.root);
}

export function progressOf(app: AppState): string {
  const { completed, total } = listingOf(app);
  return total > 0 ? `${completed.size}/${total}` : '';
}

/** Such as "1/2 held". It is empty while all of Amy's checks hold. */
export function shortfallOf({ state }: AppState): string {
  const checks = checksInRun(state.run);
  return checks.every(hasHeld) ? '' : `${checks.filter(hasHeld).length}/${checks.length} held`;
}

/** Such as "5 of 7 tested", of the features on the board that the proof has graded. */
export function provenOf(app: AppState): string {
  return countProven(app.receipts, listingOf(app).completed);
}

const countProven = memoLast((receipts: Receipts, completed: Set<string>) => {
  const graded = receipts.list().filter(({ key, grade }) => grade !== null && completed.has(key));
  return graded.some(({ grade }) => grade !== 'exempt')
    ? `${graded.filter(({ grade }) => grade === 'proven').length} of ${graded.length} tested`
    : '';
});

/** The word or two that tell whether the run is working, and whether it needs the user. */
export function activityOf(app: AppState): LineSpan {
  const { state, alive } = app;
  const isWorking = runningSteps(app).length > 0;
  if (stopReasonOf(state, alive) === 'crashed') return span('runner died', 'bad');
  if (checkpointOf(app)) return span('needs you', 'warning');
  if (alive && state.runner?.paused) return span(isWorking ? 'pausing' : 'paused', 'warning');
  if (alive && !isWorking && activeWaits(state, app.now).length > 0) return span('waiting', 'warning');
  if (alive) return span('running', 'good');
  if (!state.run) return muted('ready');
  return phaseOf(state) === 'done' ? span('done', 'good') : span('stopped', 'warning');
}
