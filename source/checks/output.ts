import { beforeCut, joinEnds, printable } from '../text/printable.ts';

const SHOWN_AT_EACH_END = 3000;
const READ_AT_EACH_END = 4_000_000;
const LONGEST_LINE = 2000;

/** What a command printed. Of a flood, only the two ends are kept. */
export class Output {
  #head = '';
  #tail = '';
  #length = 0;
  #plain: string | null = null;

  add(text: string): void {
    const room = READ_AT_EACH_END - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * READ_AT_EACH_END) this.#tail = this.#tail.slice(-READ_AT_EACH_END);
    this.#length += text.length;
  }

  get isShort(): boolean {
    return this.#length <= 2 * SHOWN_AT_EACH_END;
  }

  /** For a person: all of it if it is short, else its head and tail. */
  ends(): string {
    const text = this.#head + this.#tail;
    if (this.isShort) return printable(text);
    return joinEnds(
      printable(text.slice(0, SHOWN_AT_EACH_END)),
      printable(text.slice(-SHOWN_AT_EACH_END)),
      this.#length,
    );
  }

  /** All that was kept, however long its lines. */
  whole(): string {
    return printable(this.#head + this.#tail);
  }

  /**
   * Call this once the command has ended. The result has no colours, and no line so long that a pattern would be slow.
   */
  plain(): string {
    const shortened = (line: string) =>
      line.length > LONGEST_LINE ? `${beforeCut(line.slice(0, LONGEST_LINE))}…` : line;
    this.#plain ??= printable((this.#head + this.#tail).split('\n').map(shortened).join('\n'));
    return this.#plain;
  }
}
