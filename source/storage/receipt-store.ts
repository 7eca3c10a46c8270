import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import { FileError } from '../errors.ts';
import type { Receipt, ReceiptChange, Receipts, WorkSummary } from '../model/receipt.ts';
import { summaryOf } from '../model/receipt.ts';
import { readRange, withFile } from './read-lines.ts';

const TAB = 0x09;
const NEWLINE = 0x0a;
const FIRST_TAIL_BYTES = 256 * 1024;

interface Filed {
  summary: WorkSummary;
  /** JSON until somebody asks for it. */
  receipt: Buffer | Receipt;
}

/**
 * The receipts, cached beside `state.json` in a file that only grows. A line holds a summary, a tab and the receipt, so
 * that listing them parses little; a line with a key alone ends that key's receipt. The file is read on first use,
 * and only from its end if that has the receipt asked for.
 */
export class ReceiptStore implements Receipts {
  readonly #file: string;
  /** How much of the file is ours. More may follow, from a writer that has read further in the journal. */
  #savedBytes: number;
  #saved: Buffer[] | null = null;
  #unsaved: Buffer[] = [];
  #index: Map<string, Filed> | null = null;
  /** The index of the file's last `bytes`, until all of it is needed. */
  #tail = { bytes: 0, index: new Map<string, Filed>() };

  constructor(file: string, savedBytes: number) {
    this.#file = file;
    this.#savedBytes = savedBytes;
  }

  get(key: string): Receipt | undefined {
    const filed = this.#findInTail(key) ?? this.#load().get(key);
    if (!filed) return undefined;
    const receipt: Receipt = Buffer.isBuffer(filed.receipt) ? this.#parse(filed.receipt) : filed.receipt;
    filed.receipt = receipt;
    return receipt;
  }

  list(): WorkSummary[] {
    return Array.from(this.#load().values(), ({ summary }) => summary);
  }

  update(changes: ReceiptChange[]): void {
    for (const { key, receipt } of changes) {
      const fields = receipt ? [summaryOf(receipt), receipt] : [key];
      const line = Buffer.from(`${fields.map((field) => JSON.stringify(field)).join('\t')}\n`);
      this.#unsaved.push(line);
      if (this.#index) this.#addLines(this.#index, line);
    }
  }

  /** Returns the length that the state cache must name. Any two writers put the same bytes in the same place. */
  save(): number {
    this.#load();
    const [saved, unsaved] = [this.#saved ?? [], this.#unsaved];
    const descriptor = openSync(this.#file, constants.O_WRONLY | constants.O_CREAT);
    try {
      const isWhole = fstatSync(descriptor).size >= this.#savedBytes;
      const [bytes, start] = isWhole
        ? [Buffer.concat(unsaved), this.#savedBytes]
        : [Buffer.concat([...saved, ...unsaved]), 0];
      if (writeSync(descriptor, bytes, 0, bytes.length, start) < bytes.length) throw new Error('The disk is full');
      this.#savedBytes = start + bytes.length;
    } finally {
      closeSync(descriptor);
    }
    this.#saved = saved.concat(unsaved);
    this.#unsaved = [];
    return this.#savedBytes;
  }

  /** A later line replaces an earlier one, so what the end of the file says of a key is the last word. */
  #findInTail(key: string): Filed | undefined {
    if (this.#index || this.#unsaved.length > 0) return undefined;
    while (!this.#tail.index.has(key)) {
      const bytes = Math.max(FIRST_TAIL_BYTES, 2 * this.#tail.bytes);
      if (4 * bytes > this.#savedBytes) return undefined;
      const lines = this.#readFrom(this.#savedBytes - bytes);
      const index = new Map<string, Filed>();
      this.#addLines(index, lines.subarray(lines.indexOf(NEWLINE) + 1));
      this.#tail = { bytes, index };
    }
    return this.#tail.index.get(key);
  }

  #readFrom(start: number): Buffer {
    const bytes =
      withFile(this.#file, (descriptor) => readRange(descriptor, start, this.#savedBytes)) ?? Buffer.alloc(0);
    if (start + bytes.length < this.#savedBytes) throw this.#damage();
    return bytes;
  }

  #load(): Map<string, Filed> {
    if (this.#index) return this.#index;
    const bytes = this.#readFrom(0);
    const index = new Map<string, Filed>();
    for (const lines of [bytes, ...this.#unsaved]) this.#addLines(index, lines);
    this.#saved = [bytes];
    this.#index = index;
    return index;
  }

  #addLines(index: Map<string, Filed>, bytes: Buffer): void {
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, start);
      if (end === -1) throw this.#damage();
      const line = bytes.subarray(start, end);
      const tab = line.indexOf(TAB);
      if (tab === -1) index.delete(this.#parse(line));
      else {
        const summary: WorkSummary = this.#parse(line.subarray(0, tab));
        index.set(summary.key, { summary, receipt: line.subarray(tab + 1) });
      }
      start = end + 1;
    }
  }

  #parse<T>(json: Buffer): T {
    try {
      return JSON.parse(json.toString());
    } catch {
      throw this.#damage();
    }
  }

  #damage(): FileError {
    const fix = 'Delete it, and it is rebuilt from the journal';
    return new FileError([{ file: this.#file, line: null, message: 'this cache is damaged', fix }]);
  }
}
