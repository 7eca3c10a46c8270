import { configFiles, loadConfig } from '../../config/load-config.ts';
import type { Config } from '../../config/schema.ts';
import { latestOptions } from '../../engine/load-history.ts';
import type { Board } from '../../model/board.ts';
import type { RunOptions } from '../../model/options.ts';
import type { History, State } from '../../model/state.ts';
import { lockHolder } from '../../storage/lock.ts';
import type { Project } from '../../storage/project.ts';
import { listTranscripts, type TranscriptFile } from '../../storage/transcripts.ts';
import { findBoard } from '../../tasks/find-board.ts';
import { latestBoard, readBoardOrSpare } from '../../tasks/spared-board.ts';
import { type DeskMemory, readDeskMemory } from './seen.ts';

/** What the project's files say. */
export interface ProjectData extends History {
  /** A runner is at work on the run. */
  alive: boolean;
  board: Board | null;
  config: Config;
  /** Why a file cannot be read at present. What it last held stays on screen. */
  faults: Partial<Record<'board' | 'config' | 'journal', string>>;
  /** A subscription covers the run, so its cost is only what the API would have charged. */
  isCostNotional: boolean;
  deskMemory: DeskMemory;
  transcripts: TranscriptFile[];
  /** Changes whenever a running step's transcript, or the plan, does. */
  streamStamp: string;
  /** It moves only while something on screen counts time, so that an idle screen is never drawn again. */
  now: number;
}

export function readProjectData(
  project: Project,
  flags: Partial<RunOptions>,
  { state, receipts }: History,
): ProjectData {
  const file = boardFileOf(project, flags, state);
  return {
    state,
    receipts,
    alive: isAlive(project, state),
    board: file === null ? null : readBoardOrSpare(project, file),
    config: loadConfig(project, { file: configFileOf(flags, state) }),
    faults: {},
    isCostNotional: false,
    deskMemory: readDeskMemory(project),
    transcripts: listTranscripts(project),
    streamStamp: '',
    now: Date.now(),
  };
}

export function isAlive({ home }: Project, { runner }: State): boolean {
  return runner !== null && ![null, process.pid].includes(lockHolder(home));
}

export function boardFileOf(project: Project, flags: Partial<RunOptions>, state: State): string | null {
  return flags.board ?? latestBoard(project, state) ?? findBoard(project.root);
}

export function configFileOf(flags: Partial<RunOptions>, state: State): string | null | undefined {
  return flags.configFile ?? latestOptions(state).configFile;
}

export function configFilesOf(project: Project, flags: Partial<RunOptions>, state: State): string[] {
  return configFiles(project, configFileOf(flags, state));
}
