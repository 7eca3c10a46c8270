import type { Emit } from '../agent.ts';

/** A reply is at the end of a message, so only this much of the end is kept. */
const KEPT_CHARACTERS = 2_000_000;

/** Shows an agent's messages as they stream, and remembers the last one. */
export class Prose {
  private message = '';
  private isOpen = false;

  constructor(private readonly emit: Emit) {}

  get lastMessage(): string {
    return this.message;
  }

  write(text: string): void {
    if (text === '') return;
    this.message = this.isOpen ? this.message + text : text;
    if (this.message.length > 2 * KEPT_CHARACTERS) this.message = this.message.slice(-KEPT_CHARACTERS);
    this.isOpen = true;
    this.emit({ type: 'text', text });
  }

  /** `whole` is the finished message, which is shown only if none of it was streamed. */
  end(whole = ''): void {
    if (!this.isOpen) this.write(whole);
    if (this.isOpen && !this.message.endsWith('\n')) this.emit({ type: 'text', text: '\n' });
    this.isOpen = false;
  }
}
