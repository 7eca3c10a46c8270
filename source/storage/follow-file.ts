import { statSync } from 'node:fs';
import { forEachLine } from './read-lines.ts';

/** Following a log must not take memory in proportion to a runaway line. */
const LONGEST_LINE = 16 * 1024 * 1024;

/** Text that changes whenever one of the files is written, replaced, created or removed. */
export function stampOf(files: string[]): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false, bigint: true }));
  return stats.map((found) => `${found?.ino} ${found?.size} ${found?.ctimeNs}`).join();
}

/** A reader's place in a file that grows by lines, as `tail -F` keeps it. The file need not exist yet. */
export class FileFollower {
  #inode: number | undefined;

  constructor(
    readonly file: string,
    /** Where the first unread line starts. */
    public offset = 0,
  ) {
    this.#inode = statSync(file, { throwIfNoEntry: false })?.ino;
  }

  /** Goes back to the start if the file has been replaced or cut short, and says whether it did. */
  rewindIfReplaced(): boolean {
    const { ino, size = 0 } = statSync(this.file, { throwIfNoEntry: false }) ?? {};
    if (ino === this.#inode && size >= this.offset) return false;
    this.#inode = ino;
    this.offset = 0;
    return true;
  }

  /** Visits the whole lines that are new since the last call. */
  readNewLines(visit: (line: string) => void): void {
    this.rewindIfReplaced();
    this.offset = forEachLine(this.file, this.offset, visit, LONGEST_LINE);
  }
}
