import { listWork } from '../../model/features.ts';
import type { Receipts } from '../../model/receipt.ts';
import type { State } from '../../model/state.ts';
import { subjectOf } from '../../storage/transcripts.ts';
import type { Transcript } from '../transcript/scroll.ts';
import { memoLast } from './memo-last.ts';
import { checkpointOf, laneKeys, markedFeature, runningSteps } from './selectors.ts';
import type { AppState } from './state.ts';

/** The feature whose transcript the keys scroll; null for that of the whole run. */
export function scrolledKey(app: AppState): string | null {
  if (app.selected) return markedFeature(app)?.key ?? null;
  return laneKeys(app).length === 0 ? (checkpointOf(app)?.feature ?? null) : null;
}

/** One key for each transcript on screen. Until the user selects or scrolls, each lane has its own. */
export function shownKeys(app: AppState): (string | null)[] {
  if (app.selected || app.transcriptTop) return [scrolledKey(app)];
  const lanes = laneKeys(app);
  const [step] = runningSteps(app);
  const isBuried = step !== undefined && (app.transcripts.at(-1)?.step ?? 0) > step.id;
  return lanes.length > 1 || (lanes.length === 1 && isBuried) ? lanes : [scrolledKey(app)];
}

/** All that a transcript's rows depend on. The stamp changes when the files grow. */
export function transcriptSourceOf({ transcripts, streamStamp, expanded, state, receipts }: AppState) {
  return { transcripts, streamStamp, expanded, state, receipts };
}

export function transcriptOf(
  { transcripts, expanded, state, receipts }: ReturnType<typeof transcriptSourceOf>,
  key: string | null,
  width: number,
): Transcript {
  const subject = subjectOf(key);
  return {
    files: key === null ? transcripts : transcripts.filter((file) => file.subject === subject),
    width,
    expanded,
    isRunning: (step) => state.steps.some(({ id }) => id === step),
    idOf: (name) => (key === null ? idsOf(state, receipts).get(name) : undefined),
  };
}

const idsOf = memoLast(
  (state: State, receipts: Receipts) =>
    new Map(listWork({ state, receipts }).map(({ key, id }) => [subjectOf(key), id])),
);
