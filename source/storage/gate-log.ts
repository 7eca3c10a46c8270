import { MEGABYTE } from '../text/quantities.ts';
import { BothEnds } from './both-ends.ts';
import { appendIfRoom } from './transcript-writer.ts';

/** Holds a gate's output, in case it is red: an agent can search a plain file, which a transcript is not. */
export class GateLog {
  readonly #pieces: string[] = [];
  readonly #ends = new BothEnds(
    { head: MEGABYTE, tail: MEGABYTE },
    (piece) => this.#pieces.push(piece),
    (notice) => this.#pieces.push(`\n[${notice}]\n`),
  );

  constructor(readonly file: string) {}

  add(text: string): void {
    this.#ends.push(text);
  }

  save(): void {
    this.#ends.release();
    appendIfRoom(this.file, this.#pieces.join(''));
  }
}
