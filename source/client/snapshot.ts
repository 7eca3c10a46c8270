// What a project's files say now, read without the lock. `status` and the TUI's first frame wait for this file, so
// whatever only some projects need is loaded when it is needed.

import { existsSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import { latestOptions, loadHistory, optionsIn } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import type { Board } from '../model/board.ts';
import { withLastingKeys } from '../model/identity.ts';
import type { RunOptions } from '../model/options.ts';
import type { State } from '../model/state.ts';
import { steered } from '../model/steering.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { fileOrSpare } from '../storage/spare.ts';
import type { CachedState } from '../storage/state-cache.ts';
import { findBoard, isUnused } from '../tasks/find-board.ts';
import { readBoard } from '../tasks/read-board.ts';
import { readAbridgedBoard } from './abridged-board.ts';

/** The files that the user named. Without them, the board and the config are those of the latest run. */
export type NamedFiles = Partial<Pick<RunOptions, 'board' | 'configFile'>>;

/** All of a snapshot but the config, which takes longest to load and may be broken. */
export interface Standing extends CachedState {
  project: Project;
  /** The process that holds the lock. */
  pid: number | null;
  /** Another process is at work on the run. */
  alive: boolean;
  /** The board as a run sees it. */
  board: Board | null;
}

export interface Snapshot extends Standing {
  /** The config in force, in which a change that waits for approval has no part. */
  config: Config;
}

/** The ways in which a reader may give up some of the board for speed. */
interface Reading {
  /** If false, the board lacks the ticks that are only on a branch that is not checked out. */
  asksGit?: boolean;
  /** If false, a landed feature that was renumbered may not have the key of its receipt. */
  readsReceipts?: boolean;
  /** If true, a long board leaves out most of its finished features, and only counts them. */
  abridges?: boolean;
}

export async function readStanding(
  project: Project,
  named: NamedFiles = {},
  { asksGit = true, readsReceipts = true, abridges = false }: Reading = {},
): Promise<Standing> {
  const pid = lockHolder(project.home);
  const history = await loadHistory(project);
  const { state } = history;
  const file = named.board ? findBoard(project.root, named.board) : latestBoardFile(project, state);
  const branch = (asksGit && state.run?.options.branch) || null;
  const board = file === null ? null : await readRunBoard(project, file, branch, abridges ? state : null);
  const keyed = board && withLastingKeys(board, state, readsReceipts ? history.receipts.list() : []);
  return { ...history, project, pid, alive: isAlive(pid, state), board: keyed && steered(keyed, state.steering) };
}

export async function readSnapshot(project: Project, named: NamedFiles = {}, reading: Reading = {}): Promise<Snapshot> {
  const standing = await readStanding(project, named, reading);
  return { ...standing, config: await readConfig(standing, named) };
}

export function isAlive(pid: number | null, { runner }: State): boolean {
  return runner !== null && pid !== null && pid !== process.pid;
}

/** The latest run's board, or else the one that a new run would find. */
export function latestBoardFile(project: Project, { run }: State): string | null {
  const file = run && optionsIn(project, run).board;
  const isGivenUp = file && run.life.status === 'finished' && isUnused(file, project.root);
  return file && !isGivenUp && existsSync(fileOrSpare(project, file)) ? file : findBoard(project.root);
}

/** With `abridgedFor`, it may leave out the finished features that this state does not refer to. */
export async function readRunBoard(
  project: Project,
  file: string,
  branch: string | null = null,
  abridgedFor: State | null = null,
): Promise<Board> {
  // A board that git ignores goes with `git clean -fdx`. Until a command puts it back, its spare is shown.
  const source = fileOrSpare(project, file);
  // A branch's ticks are laid over the whole board, so that one is never abridged.
  if (abridgedFor && branch === null) return { ...readAbridgedBoard(project, source, abridgedFor), file };
  const local = { ...readBoard(source, project.root), file };
  if (branch === null) return local;
  const { boardForBranch } = await import('../engine/branch-board.ts');
  return boardForBranch(local, project.root, branch);
}

export function configFileOf(
  { project, state }: Pick<Standing, 'project' | 'state'>,
  named: NamedFiles,
): string | null {
  return named.configFile ?? latestOptions(project, state).configFile ?? null;
}

/** The config on disk is the one in force, unless a change to the terms waits for approval. */
export async function readConfig(standing: Standing, named: NamedFiles = {}): Promise<Config> {
  const { project, state } = standing;
  const file = configFileOf(standing, named);
  if (state.terms?.waiting.length) {
    const { underTerms } = await import('../engine/config-files.ts');
    return underTerms(project, state, file).config;
  }
  const { loadConfig } = await import('../config/load-config.ts');
  return loadConfig(project, { file });
}

/**
 * For an agent or a shell beside a run. It also holds back an edit that no runner has noticed yet, and its
 * `setup` and `gates` are filled in, so nothing is left to detect.
 */
export async function configToRunUnder(standing: Standing, named: NamedFiles = {}): Promise<Config> {
  const { underTerms } = await import('../engine/config-files.ts');
  const { config, lost } = underTerms(standing.project, standing.state, configFileOf(standing, named));
  // The gates, the forge and Peter's prompt, which is no key of the config, matter only to a run.
  const needed = lost.filter((key) => key in config && key !== 'gates' && key !== 'forge');
  if (needed.length === 0) return config;
  throw new UsageError(
    `A change to the terms waits, and the old ones are not stored in full (${needed.join(', ')}). Put the file back, or approve the change.`,
  );
}
