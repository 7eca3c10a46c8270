import { closeSync, type FSWatcher, openSync, readSync, statSync, watch } from 'node:fs';
import { splitLines } from './lines.ts';

const CHUNK_BYTES = 64 * 1024;

/** Follows the log that a CLI keeps of its conversation, where tokens appear sooner than on its output. */
export class Tail {
  private lines;
  private offset = 0;
  private inode: number | undefined;
  private watcher: FSWatcher | undefined;

  constructor(
    private readonly file: string,
    private readonly onLine: (line: string) => void,
  ) {
    this.lines = splitLines(onLine, () => {});
  }

  /** Reads what is new. It is synchronous so that a cap can stop the agent before its next request. */
  catchUp(): void {
    try {
      const { ino, size } = statSync(this.file);
      if (ino !== this.inode || size < this.offset) this.startOver(ino);
      if (size > this.offset) this.readOn();
    } catch (error) {
      // The log is only a head start: the CLI's output gives the same counts later.
      if (!(error instanceof Error && 'syscall' in error)) throw error;
    }
  }

  close(): void {
    this.catchUp();
    this.watcher?.close();
  }

  private startOver(inode: number): void {
    this.inode = inode;
    this.offset = 0;
    this.lines = splitLines(this.onLine, () => {});
    this.watcher?.close();
    this.watcher = watch(this.file, { persistent: false }, () => this.catchUp()).on('error', () => {});
  }

  private readOn(): void {
    const descriptor = openSync(this.file, 'r');
    try {
      for (let size = CHUNK_BYTES; size === CHUNK_BYTES; ) {
        const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
        size = readSync(descriptor, chunk, 0, CHUNK_BYTES, this.offset);
        this.offset += size;
        this.lines.push(chunk.subarray(0, size));
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
