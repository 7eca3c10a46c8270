import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../errors.ts';
import type { Board, Feature } from '../model/board.ts';
import { stampOf } from '../storage/follow-file.ts';
import { boardPaths } from '../tasks/board-text.ts';
import { REQUIREMENT_FILES } from '../tasks/formats/requirements.ts';
import { dropsOpenWork, readBoard } from '../tasks/read-board.ts';
import type { CheckoutView } from '../workspace/checkout-view.ts';
import { boardAt, combineBoards } from './branch-board.ts';

/** Where a run lands. A branch that was named with `--branch` need not be checked out. */
export interface Destination {
  view: CheckoutView;
  branch: string;
  isNamed: boolean;
}

/** The files that a reading of the board depends on. */
export function filesOfBoard(file: string): string[] {
  return [...boardPaths(file), ...REQUIREMENT_FILES.map((name) => join(dirname(file), name))];
}

/** The board as the run should see it, read again whenever it changes. A broken edit leaves the last good one. */
export class BoardReader {
  board: Board;
  error: UsageError | null = null;
  /** The named branch's own board, while another branch is checked out. */
  onBranch: Board | null = null;
  /** While an agent works in the checkout: the features that no edit may take off its list. */
  guarded: Feature[] | null = null;
  #stamp = '';

  constructor(
    readonly file: string,
    readonly root: string,
    readonly destination: Destination | null,
  ) {
    // The file on disk may be another branch's, or half way through a merge.
    const committed =
      destination && this.obstacle && boardAt(destination.view, `refs/heads/${destination.branch}`, file, root);
    this.board = committed || this.#read();
  }

  /** Why the file on disk is not the run's board at present, so that it is neither read nor written. */
  get obstacle(): string | null {
    if (!this.destination) return null;
    const { view, branch, isNamed } = this.destination;
    const operation = view.operation();
    if (operation) return `A ${operation} is under way in your checkout. Finish or abort it.`;
    const hasLeft = !isNamed && view.currentBranch() !== branch;
    return hasLeft ? `Your checkout has left ${branch}, where this run lands. Switch back to it.` : null;
  }

  refresh(): void {
    if (this.#stamp === this.#stampNow()) return;
    if (this.obstacle) {
      this.error = null;
      return;
    }
    try {
      // An editor empties the file as it saves, which must not pass for a list with every task removed.
      if (statSync(this.file, { throwIfNoEntry: false })?.size === 0) throw new UsageError(`${this.file} is empty.`);
      const board = this.#read();
      if (!this.guarded || !dropsOpenWork(this.guarded, board.features)) this.board = board;
      this.error = null;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.error = error;
    }
  }

  /** The named branch, if another is checked out. */
  get #elsewhere(): Destination | null {
    const { destination } = this;
    return destination?.isNamed && destination.view.currentBranch() !== destination.branch ? destination : null;
  }

  #stampNow(): string {
    const elsewhere = this.#elsewhere;
    return [stampOf(filesOfBoard(this.file)), elsewhere?.view.stampOfBranch(elsewhere.branch)].join();
  }

  #read(): Board {
    const { file, root } = this;
    const elsewhere = this.#elsewhere;
    this.#stamp = this.#stampNow();
    const local = readBoard(file, root);
    this.onBranch = elsewhere && boardAt(elsewhere.view, `refs/heads/${elsewhere.branch}`, file, root);
    return elsewhere && this.onBranch
      ? combineBoards(elsewhere.view, elsewhere.branch, local, this.onBranch, root)
      : local;
  }
}
