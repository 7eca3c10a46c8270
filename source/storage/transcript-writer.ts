import { appendFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';
import { clip } from '../text/printable.ts';
import { MEGABYTE } from '../text/quantities.ts';
import { BothEnds, cutMiddle, describeCut } from './both-ends.ts';
import { PRUNABLE_START } from './prunable.ts';
import { TRANSCRIPT_ENDS, type TranscriptLine } from './transcripts.ts';

/** Lines are written in batches, so that a fast stream costs a bounded number of writes. */
const BATCH_MILLISECONDS = 20;
/** Readers take a window of a file, so no line may be long. */
const LONGEST_PIECE = 8000;
const LONGEST_SUMMARY = 4000;
const GATE_ENDS = { head: MEGABYTE, tail: MEGABYTE };
const KEPT_BYTES = TRANSCRIPT_ENDS.head + TRANSCRIPT_ENDS.tail;

function lineOf(line: TranscriptLine): string {
  return `${JSON.stringify(line.type === 'start' ? { ...PRUNABLE_START, ...line } : line)}\n`;
}

/** For a file that is only ever read by people and agents. The journal meets the same trouble, and stops the run if it must. */
function appendIfRoom(file: string, text: string): void {
  ifRoom(() => appendFileSync(file, text));
}

function ifRoom(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOSPC', 'EDQUOT', 'EFBIG')) throw error;
  }
}

export class TranscriptWriter {
  readonly #pending: TranscriptLine[] = [];
  #timer: NodeJS.Timeout | null = null;
  readonly #batch: string[] = [];
  readonly #gate = new BothEnds(
    GATE_ENDS,
    (line) => this.#batch.push(line),
    (text) => this.#batch.push(lineOf({ type: 'notice', text })),
  );
  #bytes = 0;
  #leftOutBytes = 0;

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
    this.#writeBatch();
    if (this.#bytes > KEPT_BYTES) this.#cutMiddle();
  }

  #applyLimits(): void {
    for (const line of this.#pending.splice(0)) {
      if (line.type === 'output') this.#gate.push(lineOf(line));
      else {
        this.#gate.release();
        this.#batch.push(lineOf(line));
      }
    }
  }

  #writeBatch(): void {
    if (this.#timer) clearTimeout(this.#timer);
    this.#timer = null;
    this.#applyLimits();
    const text = this.#batch.splice(0).join('');
    appendIfRoom(this.file, text);
    this.#bytes += Buffer.byteLength(text);
    // Screens follow the file, so all is written, and the middle is cut out only now and then.
    if (this.#bytes > 2 * KEPT_BYTES) this.#cutMiddle();
  }

  #cutMiddle(): void {
    this.#bytes = KEPT_BYTES;
    ifRoom(() =>
      cutMiddle(this.file, TRANSCRIPT_ENDS, (bytes) => {
        this.#leftOutBytes += bytes;
        return lineOf({ type: 'notice', text: describeCut(this.#leftOutBytes) });
      }),
    );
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

/** Holds a gate's output, in case it is red: an agent can search a plain file, which a transcript is not. */
export class GateLog {
  readonly #pieces: string[] = [];
  readonly #ends = new BothEnds(
    GATE_ENDS,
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
