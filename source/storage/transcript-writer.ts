import { appendFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';
import { clip } from '../text/printable.ts';
import { MEGABYTE } from '../text/quantities.ts';
import { BothEnds } from './both-ends.ts';
import { PRUNABLE_START } from './prunable.ts';
import type { TranscriptLine } from './transcripts.ts';

/** Lines are written in batches, so that a fast stream costs a bounded number of writes. */
const BATCH_MILLISECONDS = 20;
/** Readers take a window of a file, so no line may be long. */
const LONGEST_PIECE = 8000;
const LONGEST_SUMMARY = 4000;
const OF_A_GATE = { head: MEGABYTE, tail: MEGABYTE };
const OF_A_TRANSCRIPT = { head: 18 * MEGABYTE, tail: 2 * MEGABYTE };

function lineOf(line: TranscriptLine): string {
  return `${JSON.stringify(line.type === 'start' ? { ...PRUNABLE_START, ...line } : line)}\n`;
}

function keepEnds(ends: typeof OF_A_GATE, pass: (line: string) => void): BothEnds {
  return new BothEnds(ends, pass, (text) => pass(lineOf({ type: 'notice', text })));
}

/** For a file that is only ever read by people and agents. The journal meets the same trouble, and stops the run if it must. */
export function appendIfRoom(file: string, text: string): void {
  try {
    appendFileSync(file, text);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOSPC', 'EDQUOT', 'EFBIG')) throw error;
  }
}

export class TranscriptWriter {
  readonly #pending: TranscriptLine[] = [];
  #timer: NodeJS.Timeout | null = null;
  readonly #batch: string[] = [];
  readonly #whole = keepEnds(OF_A_TRANSCRIPT, (line) => this.#batch.push(line));
  readonly #gate = keepEnds(OF_A_GATE, (line) => this.#whole.push(line));

  constructor(readonly file: string) {}

  write(line: TranscriptLine): void {
    if (line.type === 'text' || line.type === 'output') this.#stream(line.type, line.text);
    else this.#pending.push(line);
    this.#timer ??= setTimeout(() => this.#writeBatch(), BATCH_MILLISECONDS);
  }

  end({ ok, summary, tokens }: { ok: boolean; summary: string; tokens: number }): void {
    this.write({ type: 'end', at: Date.now(), ok, summary: clip(summary, LONGEST_SUMMARY), tokens });
    this.flush();
  }

  /** Writes all that is held, the end of output that passed a limit included. */
  flush(): void {
    this.#applyLimits();
    this.#gate.release();
    this.#whole.release();
    this.#writeBatch();
  }

  #applyLimits(): void {
    for (const line of this.#pending.splice(0)) {
      if (line.type !== 'output') this.#gate.release();
      (line.type === 'output' ? this.#gate : this.#whole).push(lineOf(line));
    }
  }

  #writeBatch(): void {
    if (this.#timer) clearTimeout(this.#timer);
    this.#timer = null;
    this.#applyLimits();
    appendIfRoom(this.file, this.#batch.splice(0).join(''));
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
