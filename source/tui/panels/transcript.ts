import { listWork } from '../../model/features.ts';
import type { Receipts } from '../../model/receipt.ts';
import type { State } from '../../model/state.ts';
import { subjectOf } from '../../storage/transcripts.ts';
import { formatDuration, formatTokens } from '../../text/quantities.ts';
import { listingOf } from '../listing.ts';
import { memoLast } from '../memo-last.ts';
import { checkpointOf, laneKeys, markedFeature, runningSteps, type Scene } from '../scene.ts';
import { highlight, joined, muted, type Size, span } from '../text/line.ts';
import { type Transcript, visibleRows } from '../transcript/scroll.ts';
import type { PanelContent } from './panel.tsx';

const idsOf = memoLast(
  (state: State, receipts: Receipts) =>
    new Map(listWork({ state, receipts }).map(({ key, id }) => [subjectOf(key), id])),
);

/** The feature whose transcript the keys scroll; null for that of the whole run. */
export function scrolledKey(scene: Scene): string | null {
  if (scene.selected) return markedFeature(scene)?.key ?? null;
  return laneKeys(scene).length === 0 ? (checkpointOf(scene)?.feature ?? null) : null;
}

/** One key for each transcript on screen. Until the user selects or scrolls, each lane has its own. */
export function shownKeys(scene: Scene): (string | null)[] {
  if (scene.selected || scene.transcriptTop) return [scrolledKey(scene)];
  const lanes = laneKeys(scene);
  const [step] = runningSteps(scene);
  const isBuried = step !== undefined && (scene.transcripts.at(-1)?.step ?? 0) > step.id;
  return lanes.length > 1 || (lanes.length === 1 && isBuried) ? lanes : [scrolledKey(scene)];
}

export function transcriptOf(
  { transcripts, expanded, state, receipts }: Scene,
  key: string | null,
  width: number,
): Transcript {
  const subject = subjectOf(key);
  return {
    files: key === null ? transcripts : transcripts.filter((file) => file.subject === subject),
    width,
    expanded,
    idOf: (name) => (key === null ? idsOf(state, receipts).get(name) : undefined),
  };
}

export function transcriptContent(scene: Scene, key: string | null, room: Size): PanelContent {
  const { transcriptTop, query } = scene;
  const step = runningSteps(scene).find(({ feature }) => key === null || feature === key);
  const feature = listingOf(scene).byKey.get(key ?? (transcriptTop ? '' : (laneKeys(scene)[0] ?? '')));
  const rows = visibleRows(transcriptOf(scene, key, room.width), transcriptTop, room.height);
  const lines = rows.map(({ line }) => highlight(line, query));
  const progress = step && [
    muted(formatDuration(scene.now - step.since)),
    step.tokens > 0 && muted(formatTokens(step.tokens)),
  ];
  return {
    title: [span(feature ? `${feature.id} ${feature.title}` : 'Transcript', 'strong')],
    note: joined([
      query !== '' && span(`/${query}`, 'accent'),
      ...(transcriptTop ? [span('G follows', 'warning')] : (progress ?? [])),
    ]),
    lines: lines[0]?.length === 0 ? lines.slice(1) : lines,
  };
}
