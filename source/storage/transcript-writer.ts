import { appendFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';
import { clip } from '../text/printable.ts';
import type { TranscriptLine } from './transcripts.ts';

/** Lines are written in batches, so that a fast stream costs a bounded number of writes. */
const BATCH_MILLISECONDS = 20;
/** Readers take a window of a file, so no line may be long. */
const LONGEST_PIECE = 8000;
const LONGEST_SUMMARY = 4000;

export class TranscriptWriter {
  #pending: TranscriptLine[] = [];
  #timer: NodeJS.Timeout | null = null;

  constructor(readonly file: string) {}

  write(line: TranscriptLine): void {
    if (line.type === 'text' || line.type === 'output') this.#stream(line.type, line.text);
    else this.#pending.push(line);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MILLISECONDS);
  }

  end({ ok, summary, tokens }: { ok: boolean; summary: string; tokens: number }): void {
    this.write({ type: 'end', at: Date.now(), ok, summary: clip(summary, LONGEST_SUMMARY), tokens });
    this.flush();
  }

  flush(): void {
    if (this.#timer) clearTimeout(this.#timer);
    const lines = this.#pending;
    this.#timer = null;
    this.#pending = [];
    try {
      appendFileSync(this.file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    } catch (error) {
      // A transcript is for reading only. The journal meets the same trouble, and stops the run if it must.
      if (!hasCode(error, 'ENOENT', 'ENOSPC', 'EDQUOT', 'EFBIG')) throw error;
    }
  }

  #stream(type: 'text' | 'output', text: string): void {
    const last = this.#pending.at(-1);
    if (last?.type === type && last.text.length + text.length <= LONGEST_PIECE) {
      last.text += text;
      return;
    }
    for (let start = 0; start < text.length; start += LONGEST_PIECE) {
      this.#pending.push({ type, text: text.slice(start, start + LONGEST_PIECE) });
    }
  }
}
