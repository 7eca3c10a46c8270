import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import picomatch from 'picomatch';
import { layerFiles } from '../config/layers.ts';
import { configFiles, loadConfig } from '../config/load-config.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Board, Feature } from '../model/board.ts';
import type { RunOptions } from '../model/options.ts';
import type { Project } from '../storage/project.ts';
import { progressFile } from '../tasks/progress.ts';
import { dropsOpenWork, findBoard, readBoard } from '../tasks/read-board.ts';

export const NO_BOARD =
  'There is no board here. `harness run "IDEA"` plans one, and `harness init` makes an empty one.';

/** The files that the harness and the user both edit, and that a lane may not. */
export function sharedFilesOf(project: Project, board: string, configFile?: string | null): string[] {
  const configs = new Set([layerFiles(project).project, layerFiles(project, configFile).project]);
  return [board, progressFile(project.root), ...configs];
}

/** The variables in the `.env` files that `copy` names, or matches in the project's top folder. */
export function copiedVariables({ root }: Project, { copy }: Config): NodeJS.ProcessEnv[] {
  return [...copy, ...readdirSync(root).filter((name) => picomatch.isMatch(name, copy, { dot: true }))]
    .map((path) => resolve(root, path))
    .filter((file) => basename(file).startsWith('.env') && statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => parseEnv(readFileSync(file, 'utf8')));
}

function stampOf(files: string[]): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false, bigint: true }));
  return stats.map((found) => `${found?.ino} ${found?.size} ${found?.ctimeNs}`).join();
}

/** The board and the config, as the user's checkout has them now. A broken edit leaves the last good one in force. */
export class Sources {
  board: Board;
  config: Config;
  /** Why the board cannot be read at present. */
  boardError: UsageError | null = null;
  /** While an agent works in the checkout: the features that no edit may take off its list. */
  owed: Feature[] | null = null;
  /** About edits that were put back, until a receipt takes them. */
  readonly warnings: string[] = [];
  #stamps = { board: '', config: '' };

  constructor(
    readonly project: Project,
    readonly options: Partial<RunOptions>,
  ) {
    const file = findBoard(project.root, options.board);
    if (file === null) throw new UsageError(NO_BOARD);
    this.#stamps = { board: stampOf([file]), config: stampOf(configFiles(project, options.configFile)) };
    this.config = loadConfig(project, { file: options.configFile });
    this.board = readBoard(file, project.root);
  }

  refreshBoard(): void {
    const stamp = stampOf([this.board.file]);
    if (stamp === this.#stamps.board) return;
    this.#stamps.board = stamp;
    this.boardError = attempt(() => {
      const board = readBoard(this.board.file, this.project.root);
      if (!this.owed || !dropsOpenWork(this.owed, board.features)) this.board = board;
    });
  }

  refreshConfig(): void {
    const stamp = stampOf(configFiles(this.project, this.options.configFile));
    if (stamp === this.#stamps.config) return;
    this.#stamps.config = stamp;
    attempt(() => {
      this.config = loadConfig(this.project, { file: this.options.configFile });
    });
  }
}

function attempt(read: () => void): UsageError | null {
  try {
    read();
    return null;
  } catch (error) {
    if (error instanceof UsageError) return error;
    throw error;
  }
}
