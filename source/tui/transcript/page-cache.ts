import { statSync } from 'node:fs';
import { readRange, withFile } from '../../storage/read-lines.ts';
import { parseTranscriptLine, type TranscriptLine } from '../../storage/transcripts.ts';
import { type Block, blocksOf } from './blocks.ts';

// A transcript is read in pages of a fixed size, so that no run is too long to open or to scroll.
const PAGE_BYTES = 16 * 1024;
const PAGES_KEPT = 48;
const OUTPUT_PAGES_KNOWN = 10_000;
const NEWLINE = 0x0a;

interface CachedPage {
  /** Which file, and which state of it, this was read from. */
  identity: string;
  lines: TranscriptLine[];
  /** The offset of the first line that is not read yet. */
  next: number;
  blocks?: { fileSize: number; list: Block[] };
}

const cache = new Map<string, CachedPage>();
const outputPages = new Set<string>();

export function pageCount(file: string): number {
  return Math.ceil((statSync(file, { throwIfNoEntry: false })?.size ?? 0) / PAGE_BYTES);
}

/** Every frame skips the pages of folded output, which may outnumber the cached ones, so their names are kept. */
export function isAllOutput(file: string, index: number): boolean {
  const name = `${file}:${index}`;
  if (outputPages.has(name)) return true;
  if (!blocksAt(file, index).every(({ type }) => type === 'output')) return false;
  if (outputPages.size >= OUTPUT_PAGES_KNOWN) outputPages.clear();
  outputPages.add(name);
  return true;
}

export function blocksAt(file: string, index: number): Block[] {
  const blocks = withFile(file, (descriptor, fileSize) => {
    const { ino, birthtimeMs } = statSync(file, { throwIfNoEntry: false }) ?? {};
    const read = (at: number) => readPage(descriptor, `${file}:${at}`, `${ino}:${birthtimeMs}`, at);
    const page = read(index);
    if (page.blocks?.fileSize !== fileSize) {
      const before = index > 0 ? read(index - 1).lines : [];
      page.blocks = { fileSize, list: blocksOf([before, page.lines, read(index + 1).lines])[1] ?? [] };
    }
    return page.blocks.list;
  });
  return blocks ?? [];
}

/** The lines that begin on the page. One that is still being written is left for the next reading. */
function readPage(descriptor: number, name: string, identity: string, index: number): CachedPage {
  const [start, end] = [index * PAGE_BYTES, (index + 1) * PAGE_BYTES];
  const known = cache.get(name);
  const page = known?.identity === identity ? known : { identity, lines: [], next: Math.max(0, start - 1) };
  cache.delete(name);
  cache.set(name, page);
  for (const oldest of cache.keys()) {
    if (cache.size <= PAGES_KEPT) break;
    cache.delete(oldest);
  }

  for (let reach = PAGE_BYTES / 4; page.next < end; reach *= 4) {
    const from = page.next;
    const bytes = readRange(descriptor, from, end + reach);
    for (let stop = bytes.indexOf(NEWLINE); stop !== -1 && page.next < end; stop = bytes.indexOf(NEWLINE, stop + 1)) {
      const line = page.next >= start && parseTranscriptLine(bytes.toString('utf8', page.next - from, stop));
      if (line) page.lines.push(line);
      page.next = from + stop + 1;
    }
    if (from + bytes.length < end + reach) break;
  }
  return page;
}
