import { statSync } from 'node:fs';
import type { StoreApi } from 'zustand/vanilla';
import { shallow } from 'zustand/vanilla/shallow';
import type { NamedFiles, Snapshot } from '../../client/snapshot.ts';
import type { LiveSnapshot, Subscription } from '../../client/subscribe.ts';
import { BATCH_MILLISECONDS, BEAT_MILLISECONDS, isBeatDue, subscribe } from '../../client/subscribe.ts';
import { activeWaits } from '../../reports/run-status.ts';
import { isOnSubscription } from '../../reports/subscription.ts';
import { dataPaths, deskFile } from '../../storage/data-folder.ts';
import { stampOf } from '../../storage/follow-file.ts';
import { readDeskMemory } from '../../storage/seen.ts';
import { listTranscripts, transcriptPath } from '../../storage/transcripts.ts';
import { memoLast } from './memo-last.ts';
import type { ProjectData } from './state.ts';

/** Above this rate, rows would scroll past between two frames, so the transcript is read twice as often. */
const SCREENFUL_BYTES_A_SECOND = 40_000;

const onSubscription = memoLast(isOnSubscription);

/** Keeps the store equal to the project and its transcripts, and leaves it untouched while they do not change. */
export function follow(first: Snapshot, named: NamedFiles, store: StoreApi<ProjectData>): Subscription {
  const { project } = first;
  const paths = dataPaths(project);
  const stamps = new Map<string, string>();
  let [lookedAt, beatAt, streamedBytes] = [0, 0, 0];
  let timer: NodeJS.Timeout | undefined;

  function hasChanged(file: string): boolean {
    const [before, stamp] = [stamps.get(file), stampOf([file])];
    stamps.set(file, stamp);
    return stamp !== before;
  }

  function look(snapshot?: LiveSnapshot): void {
    const seconds = (performance.now() - lookedAt) / 1000;
    lookedAt = performance.now();
    const isBeat = isBeatDue(lookedAt - beatAt);
    if (isBeat) beatAt = lookedAt;

    const before = store.getState();
    const data = { ...before, ...snapshot };
    const { state, alive } = data;
    data.isCostNotional = Boolean(state.run?.spend.usd) && onSubscription(project, data.config);
    if (hasChanged(deskFile(project))) data.deskMemory = readDeskMemory(project);
    if (hasChanged(paths.transcripts)) data.transcripts = listTranscripts(project);
    const streams = state.steps.map((step) => transcriptPath(project, step));
    data.streamStamp = stampOf([paths.finalPlan, ...streams]);
    const bytes = streams.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
    const isFast = (bytes - streamedBytes) / seconds > SCREENFUL_BYTES_A_SECOND;
    streamedBytes = bytes;

    const isStreaming = alive && state.steps.length > 0;
    const isTimed = isStreaming || (alive && activeWaits(state, before.now).length > 0);
    if (!shallow(data, before) || (isBeat && isTimed)) store.setState({ ...data, now: Date.now() });
    const pause = isStreaming ? BATCH_MILLISECONDS / (isFast ? 2 : 1) : BEAT_MILLISECONDS;
    clearTimeout(timer);
    timer = setTimeout(look, Math.max(0, lookedAt + pause - performance.now())).unref();
  }

  const subscription = subscribe(first, named, look);
  return {
    async refresh() {
      await subscription.refresh();
      look();
    },
    close() {
      clearTimeout(timer);
      return subscription.close();
    },
  };
}
