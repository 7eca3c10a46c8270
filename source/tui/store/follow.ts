import { existsSync, statSync } from 'node:fs';
import { watch } from 'chokidar';
import type { StoreApi } from 'zustand/vanilla';
import { shallow } from 'zustand/vanilla/shallow';
import { loadConfig } from '../../config/load-config.ts';
import { boardForBranch } from '../../engine/branch-board.ts';
import { replay } from '../../engine/replay.ts';
import { messageOf } from '../../errors.ts';
import { activeWaits } from '../../reports/run-status.ts';
import { isOnSubscription } from '../../reports/subscription.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { FileFollower, stampOf } from '../../storage/follow-file.ts';
import type { CachedState } from '../../storage/state-cache.ts';
import { readStateCache } from '../../storage/state-cache.ts';
import { listTranscripts, transcriptPath } from '../../storage/transcripts.ts';
import { boardPaths } from '../../tasks/board-text.ts';
import { readBoardOrSpare } from '../../tasks/spared-board.ts';
import type { TuiOptions } from '../controls.ts';
import { memoLast } from './memo-last.ts';
import type { ProjectData } from './project-data.ts';
import { boardFileOf, configFileOf, configFilesOf, isAlive } from './project-data.ts';
import { deskFile, readDeskMemory } from './seen.ts';

/** The screen takes a stream in batches this far apart, and twice as often once rows would scroll past unseen. */
const BATCH_MILLISECONDS = 100;
const SCREENFUL_BYTES_A_SECOND = 40_000;
/** A runner that dies changes no file, so it has to be looked for. */
const BEAT_MILLISECONDS = 1000;

const onSubscription = memoLast(isOnSubscription);

export interface ProjectFollower {
  refresh(): void;
  close(): Promise<void>;
}

/** Keeps the store equal to the files, and leaves it untouched while they do not change. */
export function follow(
  { project, flags }: TuiOptions,
  store: StoreApi<ProjectData>,
  from: CachedState,
): ProjectFollower {
  const paths = dataPaths(project);
  const stamps = new Map<string, string>();
  const watched = new Set<string>();
  let cached = from;
  const journal = new FileFollower(paths.journal, from.offset);
  let [refreshedAt, beatAt, streamedBytes] = [0, 0, 0];
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function schedule(pause: number): void {
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(refresh, Math.max(0, refreshedAt + pause - performance.now()));
  }
  const wake = () => schedule(BATCH_MILLISECONDS);
  const watcher = watch([], { ignoreInitial: true }).on('all', wake).on('error', wake);

  function hasChanged(name: string, files: string[]): boolean {
    const [before, stamp] = [stamps.get(name), stampOf(files)];
    stamps.set(name, stamp);
    return stamp !== before;
  }

  function reread(
    data: ProjectData,
    name: keyof ProjectData['faults'],
    files: string[],
    read: () => Partial<ProjectData>,
  ): void {
    if (!hasChanged(name, files)) return;
    for (const file of files.filter((path) => !watched.has(path) && existsSync(path))) {
      watched.add(file);
      watcher.add(file);
    }
    const { [name]: _fixed, ...others } = data.faults;
    try {
      Object.assign(data, read(), { faults: others });
    } catch (error) {
      data.faults = { ...others, [name]: messageOf(error).replaceAll(`${project.root}/`, '') };
    }
  }

  function tailJournal(): Partial<ProjectData> {
    if (journal.rewindIfReplaced()) cached = readStateCache(project);
    cached = replay(project, cached);
    journal.offset = cached.offset;
    return { state: cached.state, receipts: cached.receipts };
  }

  function refresh(): void {
    if (isClosed) return;
    const seconds = (performance.now() - refreshedAt) / 1000;
    refreshedAt = performance.now();
    const before = store.getState();
    const data = { ...before };
    const isBeat = refreshedAt - beatAt >= BEAT_MILLISECONDS * 0.9;
    if (isBeat) beatAt = refreshedAt;

    reread(data, 'journal', [paths.journal], tailJournal);
    if (isBeat || !data.alive || !data.state.runner) data.alive = isAlive(project, data.state);
    // It may have said goodbye between the two readings.
    if (before.alive && !data.alive) reread(data, 'journal', [paths.journal], tailJournal);
    const { state, alive } = data;
    const board = boardFileOf(project, flags, state) ?? data.board?.file;
    const { branch = null } = state.run?.options ?? {};
    // A tick on a named branch changes no file of the checkout, but it comes with an event.
    if (board && branch !== null)
      reread(data, 'board', [...boardPaths(board), paths.journal], () => ({
        board: boardForBranch(readBoardOrSpare(project, board), project.root, branch),
      }));
    else if (board) reread(data, 'board', boardPaths(board), () => ({ board: readBoardOrSpare(project, board) }));
    reread(data, 'config', configFilesOf(project, flags, state), () => ({
      config: loadConfig(project, { file: configFileOf(flags, state) }),
    }));
    data.isCostNotional = Boolean(state.run?.spend.usd) && onSubscription(project, data.config);
    if (hasChanged('desk', [deskFile(project)])) data.deskMemory = readDeskMemory(project);
    if (hasChanged('transcripts', [paths.transcripts])) data.transcripts = listTranscripts(project);
    const streams = state.steps.map((step) => transcriptPath(project, step));
    data.streamStamp = stampOf([paths.finalPlan, ...streams]);
    const bytes = streams.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
    const isFast = (bytes - streamedBytes) / seconds > SCREENFUL_BYTES_A_SECOND;
    streamedBytes = bytes;

    const isStreaming = alive && state.steps.length > 0;
    const isTimed = isStreaming || (alive && activeWaits(state, before.now).length > 0);
    if (!shallow(data, before) || (isBeat && isTimed)) store.setState({ ...data, now: Date.now() });
    schedule(isStreaming ? BATCH_MILLISECONDS / (isFast ? 2 : 1) : BEAT_MILLISECONDS);
  }

  refresh();
  return {
    refresh,
    close() {
      isClosed = true;
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
