import { existsSync } from 'node:fs';
import { watch } from 'chokidar';
import pLimit from 'p-limit';
import { shallow } from 'zustand/vanilla/shallow';
import { configFiles } from '../config/load-config.ts';
import { filesOfBoard } from '../engine/board-reader.ts';
import { replay } from '../engine/replay.ts';
import { messageOf } from '../errors.ts';
import { identitiesIn, withLastingKeys } from '../model/identity.ts';
import { steered } from '../model/steering.ts';
import { dataPaths } from '../storage/data-folder.ts';
import { FileFollower, stampOf } from '../storage/follow-file.ts';
import { lockHolder } from '../storage/lock.ts';
import { readStateCache } from '../storage/state-cache.ts';
import type { NamedFiles, Snapshot } from './snapshot.ts';
import { configFileOf, isAlive, latestBoardFile, readConfig, readRunBoard } from './snapshot.ts';

/** Changes are taken in batches this far apart. */
export const BATCH_MILLISECONDS = 100;
/** A runner that dies changes no file, so it has to be looked for. */
export const BEAT_MILLISECONDS = 1000;

/** A timer may fire a little early, and that must not put the beat off by a whole turn. */
export const isBeatDue = (sinceLastBeat: number) => sinceLastBeat >= BEAT_MILLISECONDS * 0.9;

export interface LiveSnapshot extends Snapshot {
  /** Why a file cannot be read at present. The snapshot keeps what it last held. */
  faults: Partial<Record<'board' | 'config' | 'journal', string>>;
}

export interface Subscription {
  /** Reads the files now, without waiting for the watcher. */
  refresh(): Promise<void>;
  close(): Promise<void>;
}

/** Gives the listener a new snapshot whenever the project differs from the last one. Unchanged parts keep their identity. */
export function subscribe(first: Snapshot, named: NamedFiles, listener: (now: LiveSnapshot) => void): Subscription {
  const { project } = first;
  const journal = new FileFollower(dataPaths(project).journal, first.offset);
  const stamps = new Map<string, string>();
  const watched = new Set<string>();
  let last: LiveSnapshot = { ...first, faults: {} };
  let [inFile, keyed] = [first.board, first.board];
  let [lookedAt, beatAt, isClosed] = [0, 0, false];
  let timer: NodeJS.Timeout | undefined;

  const inTurn = pLimit(1);
  const refresh = () => inTurn(look);
  function schedule(pause: number): void {
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(refresh, Math.max(0, lookedAt + pause - performance.now()));
  }
  const wake = () => schedule(BATCH_MILLISECONDS);
  const watcher = watch([], { ignoreInitial: true }).on('all', wake).on('error', wake);

  /** Calls `read` if one of the files has changed, or `inputs` has. */
  async function reread(
    now: LiveSnapshot,
    name: keyof LiveSnapshot['faults'],
    { files, inputs }: { files: string[]; inputs?: unknown },
    read: () => unknown,
  ): Promise<void> {
    const stamp = JSON.stringify([stampOf(files), inputs]);
    if (isClosed || stamp === stamps.get(name)) return;
    stamps.set(name, stamp);
    for (const file of files.filter((path) => !watched.has(path) && existsSync(path))) {
      watched.add(file);
      watcher.add(file);
    }
    const { [name]: _fixed, ...others } = now.faults;
    try {
      await read();
      now.faults = others;
    } catch (error) {
      now.faults = { ...others, [name]: messageOf(error).replaceAll(`${project.root}/`, '') };
    }
  }

  function followJournal(now: LiveSnapshot): Promise<void> {
    return reread(now, 'journal', { files: [journal.file] }, () => {
      const isReplaced = journal.rewindIfReplaced();
      Object.assign(now, replay(project, isReplaced ? readStateCache(project) : now));
      journal.offset = now.offset;
    });
  }

  async function followRunner(now: LiveSnapshot): Promise<void> {
    const isBeat = isBeatDue(lookedAt - beatAt);
    if (isBeat) beatAt = lookedAt;
    if (isBeat || !now.alive || !now.state.runner) now.pid = lockHolder(project.home);
    now.alive = isAlive(now.pid, now.state);
    // The runner may have journalled its stop after the journal was read, and must not seem to have crashed.
    if (last.alive && !now.alive) await followJournal(now);
  }

  async function followBoard(now: LiveSnapshot): Promise<void> {
    const file = (named.board ? null : latestBoardFile(project, now.state)) ?? now.board?.file;
    if (!file) return;
    const before = inFile;
    const branch = now.state.run?.options.branch;
    // A tick on a named branch changes no file of the checkout, but it comes with an event.
    await reread(now, 'board', { files: filesOfBoard(file), inputs: branch && now.offset }, async () => {
      inFile = await readRunBoard(project, file, branch);
    });
    if (!inFile || (inFile === before && now.state === last.state)) return;
    // The event of a new wording comes after its edit of the file.
    const titles = ({ state }: Snapshot) =>
      identitiesIn(state)
        .map(({ title }) => title)
        .join();
    if (inFile !== before || titles(now) !== titles(last))
      keyed = withLastingKeys(inFile, now.state, now.receipts.list());
    now.board = keyed && steered(keyed, now.state.steering);
  }

  function followConfig(now: LiveSnapshot): Promise<void> {
    const { terms } = now.state;
    const files = configFiles(project, configFileOf(now, named));
    return reread(now, 'config', { files, inputs: terms?.waiting.length ? terms : null }, async () => {
      now.config = await readConfig(now, named);
    });
  }

  async function look(): Promise<void> {
    lookedAt = performance.now();
    const now = { ...last };
    for (const follow of [followJournal, followRunner, followBoard, followConfig]) await follow(now);
    if (isClosed) return;
    const hasChanged = !shallow(now, last);
    last = now;
    if (hasChanged) listener(now);
    schedule(now.alive && now.state.steps.length > 0 ? BATCH_MILLISECONDS : BEAT_MILLISECONDS);
  }

  wake();
  return {
    refresh,
    close() {
      isClosed = true;
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
