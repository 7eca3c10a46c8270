import type { Emit } from '../agent.ts';

/** A reply is at the end of a message, so only this much of the end is kept. */
const KEPT_CHARACTERS = 1_000_000;
/** Pieces are joined in batches, because a string grown piece by piece takes many times its length in memory. */
const BATCH = 1000;

/** Shows an agent's messages as they stream, and remembers the last one. */
export class Prose {
  private joined = '';
  private pieces: string[] = [];
  private lastPiece: string | undefined;

  constructor(private readonly emit: Emit) {}

  get lastMessage(): string {
    return this.joined + this.pieces.join('');
  }

  write(text: string): void {
    if (text === '') return;
    if (this.lastPiece === undefined) this.keep('');
    this.lastPiece = text;
    if (this.pieces.push(text) === BATCH || text.length > BATCH) this.keep(this.lastMessage);
    this.emit({ type: 'text', text });
  }

  /** `whole` is the finished message, which is shown only if none of it was streamed. */
  end(whole = ''): void {
    if (this.lastPiece === undefined) this.write(whole);
    if (this.lastPiece?.endsWith('\n') === false) this.emit({ type: 'text', text: '\n' });
    this.lastPiece = undefined;
  }

  private keep(message: string): void {
    this.joined = message.length > 2 * KEPT_CHARACTERS ? message.slice(-KEPT_CHARACTERS) : message;
    this.pieces = [];
  }
}
