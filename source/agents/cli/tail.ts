import { type FSWatcher, watch } from 'node:fs';
import { FileFollower } from '../../storage/follow-file.ts';

/** Follows the log that a CLI keeps of its conversation, where tokens appear sooner than on its output. */
export class Tail {
  private follower: FileFollower | undefined;
  private watcher: FSWatcher | undefined;

  constructor(
    private readonly file: string,
    private readonly onLine: (line: string) => void,
  ) {}

  /** Reads what is new. It is synchronous so that a cap can stop the agent before its next request. */
  catchUp(): void {
    try {
      this.follower ??= new FileFollower(this.file);
      if (this.follower.rewindIfReplaced() || !this.watcher) this.watchAfresh();
      this.follower.readNewLines(this.onLine);
    } catch (error) {
      // The log is only a head start: the CLI's output gives the same counts later.
      if (!(error instanceof Error && 'syscall' in error)) throw error;
    }
  }

  close(): void {
    this.catchUp();
    this.watcher?.close();
  }

  private watchAfresh(): void {
    this.watcher?.close();
    this.watcher = watch(this.file, { persistent: false }, () => this.catchUp()).on('error', () => {});
  }
}
