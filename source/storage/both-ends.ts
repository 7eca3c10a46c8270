import { appendFileSync, copyFileSync, truncateSync } from 'node:fs';
import { MEGABYTE } from '../text/quantities.ts';
import { readRange, withFile } from './read-lines.ts';
import { replaceFile } from './replace-file.ts';

export interface Ends {
  head: number;
  tail: number;
}

/** Passes lines on until `head` bytes have gone. From then on it holds only the last `tail` bytes, until `release`. */
export class BothEnds {
  #room: number;
  #tail: string[] = [];
  #tailBytes = 0;
  #droppedBytes = 0;

  constructor(
    readonly ends: Ends,
    readonly pass: (line: string) => void,
    /** Says in the stream itself that lines are being left out. */
    readonly notice: (text: string) => void,
  ) {
    this.#room = ends.head;
  }

  push(line: string): void {
    const bytes = Buffer.byteLength(line);
    const hadRoom = this.#room >= 0;
    this.#room -= bytes;
    if (this.#room >= 0) {
      this.pass(line);
      return;
    }
    if (hadRoom) this.notice(`This has passed ${megabytes(this.ends.head)}, so only its end will follow.`);
    this.#tail.push(line);
    this.#tailBytes += bytes;
    while (this.#tailBytes > this.ends.tail) {
      const dropped = Buffer.byteLength(this.#tail.shift() ?? '');
      this.#tailBytes -= dropped;
      this.#droppedBytes += dropped;
    }
  }

  /** Passes on what is held, and starts afresh. */
  release(): void {
    if (this.#droppedBytes > 0) this.notice(describeCut(this.#droppedBytes));
    for (const line of this.#tail.splice(0)) this.pass(line);
    this.#room = this.ends.head;
    this.#tailBytes = 0;
    this.#droppedBytes = 0;
  }
}

export const describeCut = (bytes: number) => `${megabytes(bytes)} are left out here.`;

const megabytes = (bytes: number) => `${Math.ceil(bytes / MEGABYTE)} MB`;

/** Leaves whole lines from each end of a longer file, with a notice between. */
export function cutMiddle(file: string, { head, tail }: Ends, notice: (leftOutBytes: number) => string): void {
  withFile(file, (descriptor, size) => {
    const lineAfter = (offset: number) => offset + readRange(descriptor, offset, offset + MEGABYTE).indexOf('\n') + 1;
    const [from, to] = [lineAfter(head), lineAfter(size - tail)];
    if (to <= from) return;
    replaceFile(file, `${file}.draft`, (draft) => {
      copyFileSync(file, draft);
      truncateSync(draft, from);
      appendFileSync(draft, Buffer.concat([Buffer.from(notice(to - from)), readRange(descriptor, to, size)]));
    });
  });
}
