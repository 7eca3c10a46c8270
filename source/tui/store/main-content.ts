import { describeReading } from '../../model/meaning.ts';
import type { Run } from '../../model/state.ts';
import { checksInRun, checksWithOutput } from '../../reports/checks-text.ts';
import { subjectOf } from '../../storage/transcripts.ts';
import { type DeskItem, ITEM_NAMES } from './desk.ts';
import { memoLast } from './memo-last.ts';
import { checkpointOf, deskItemOf, hasChanges, markedFeature } from './selectors.ts';
import type { AppState, Overlay } from './state.ts';

export type MainContent = Overlay | { type: 'transcript' } | { type: 'welcome' };

/** What the main panel shows: an overlay, the desk's item, a plan to approve, or the work on the selection. */
export function mainContentOf(app: AppState): MainContent {
  const { overlay, selected, transcripts, alive } = app;
  const item = deskItemOf(app);
  if (overlay) return overlay;
  if (item) return viewOfItem(app, item);
  if (!selected && checkpointOf(app)?.kind === 'plan') return { type: 'evidence' };
  const feature = markedFeature(app);
  const subject = feature && subjectOf(feature.key);
  const hasTranscript = selected
    ? transcripts.some((file) => file.subject === subject)
    : alive || transcripts.length > 0;
  if (hasTranscript) return { type: 'transcript' };
  return feature ? { type: 'details', key: feature.key } : { type: 'welcome' };
}

export function viewOfItem(app: AppState, { key, kind, text, path, line }: DeskItem): Overlay {
  if (kind === 'tried') return { type: 'text', title: ITEM_NAMES[kind], markdown: triedIn(app.state.run) };
  if (key === null) return { type: 'text', title: ITEM_NAMES[kind], markdown: text };
  const readings = kind === 'other_reading' ? (app.receipts.get(key)?.readings ?? []) : [];
  const number = readings.findIndex((reading) => describeReading(reading) === text) + 1;
  if (number > 0) return { type: 'reading', key, number };
  return hasChanges(app, key) && kind !== 'not_tried'
    ? { type: 'diff', key, start: spotOf(path, line) }
    : { type: 'details', key };
}

const triedIn = memoLast((run: Run | null) => checksWithOutput(checksInRun(run)));

const spotOf = memoLast((path: string | null, line: number | null) => ({ path, line }));
