import { existsSync, statSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import type { Board, Feature, FeatureStatus } from '../model/board.ts';
import type { FeatureDraft } from '../model/replies.ts';
import type { BoardFile } from '../pipeline/shared/job-context.ts';
import { stampOf } from '../storage/follow-file.ts';
import type { Project } from '../storage/project.ts';
import { addFeatures, saveSprint, setStatus, splitFeature } from '../tasks/edit-board.ts';
import type { ProgressNote } from '../tasks/progress.ts';
import { addProgress, progressFile, recentProgress } from '../tasks/progress.ts';
import { archiveFolder, completedArchivedIds } from '../tasks/read-archives.ts';
import { dropsOpenWork, findBoard, readBoard } from '../tasks/read-board.ts';
import type { Workspace } from '../workspace/workspace.ts';

export const NO_BOARD =
  'There is no board here. `harness run "IDEA"` plans one, and `harness init` makes an empty one.';

export function requireBoard({ root }: Project, named: string | null | undefined): string {
  const file = findBoard(root, named);
  if (file === null) throw new UsageError(NO_BOARD);
  return file;
}

/** The task file in the user's checkout, read again whenever it changes. A broken edit leaves the last good one. */
export class LiveBoard implements BoardFile {
  readonly file: string;
  /** While an agent works in the checkout: the features that no edit may take off its list. */
  guarded: Feature[] | null = null;
  readonly #root: string;
  readonly #openWorkspace: () => Promise<Workspace>;
  #board: Board;
  #error: UsageError | null = null;
  #stamp: string;

  constructor(project: Project, named: string | null | undefined, openWorkspace: () => Promise<Workspace>) {
    const { root } = project;
    const file = requireBoard(project, named);
    this.file = file;
    this.#root = root;
    this.#openWorkspace = openWorkspace;
    this.#stamp = stampOf([file]);
    this.#board = readBoard(file, root);
  }

  get board(): Board {
    this.#refresh();
    return this.#board;
  }

  get error(): UsageError | null {
    this.#refresh();
    return this.#error;
  }

  setStatus(key: string, status: FeatureStatus, reason?: string): void {
    setStatus(this.file, this.#root, key, status, reason);
  }

  addFeatures(sprint: string | null, drafts: FeatureDraft[]): string[] {
    return addFeatures(this.file, this.#root, sprint, drafts);
  }

  splitFeature(key: string, parts: FeatureDraft[]): void {
    splitFeature(this.file, this.#root, key, parts);
  }

  saveSprint(...[draft, options]: Parameters<BoardFile['saveSprint']>): string {
    return saveSprint(this.file, this.#root, draft, options).sprint;
  }

  knownIds(): string[] {
    return [...this.board.features.map(({ id }) => id), ...completedArchivedIds(this.#root)];
  }

  /** A project that came with another tool's board gets no progress.md that it did not ask for. */
  addProgress(note: ProgressNote): void {
    if (this.board.format === 'native' || existsSync(progressFile(this.#root))) addProgress(this.#root, note);
  }

  recentProgress(limit: number): string {
    return recentProgress(this.#root, this.board, limit);
  }

  async commit(otherFiles: string[] = []): Promise<void> {
    const files = [this.file, progressFile(this.#root), archiveFolder(this.#root), ...otherFiles];
    await (await this.#openWorkspace()).commitFiles(files.filter(existsSync), 'chore: update the board');
  }

  #refresh(): void {
    const stamp = stampOf([this.file]);
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    try {
      // An editor empties the file as it saves, which must not pass for a list with every task removed.
      if (statSync(this.file, { throwIfNoEntry: false })?.size === 0) throw new UsageError(`${this.file} is empty.`);
      const board = readBoard(this.file, this.#root);
      if (!this.guarded || !dropsOpenWork(this.guarded, board.features)) this.#board = board;
      this.#error = null;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.#error = error;
    }
  }
}
