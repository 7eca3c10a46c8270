import { setImmediate as breathe } from 'node:timers/promises';
import type { TranscriptFile } from '../../storage/transcripts.ts';
import { type Line, matches } from '../text/line.ts';
import { blockLines, type Look } from './block-lines.ts';
import { blocksAt, isAllOutput, pageCount } from './page-cache.ts';

/** A row of a transcript. It stays the same row while the files grow. */
export interface ScrollPosition {
  step: number;
  page: number;
  block: number;
  row: number;
}

export interface Transcript extends Look {
  files: TranscriptFile[];
}

interface TranscriptRow {
  place: ScrollPosition;
  line: Line;
}

type Direction = 1 | -1;

export const TOP: ScrollPosition = { step: 0, page: 0, block: 0, row: 0 };

/** The indexes of `count` items in one direction, from `start` or else from the nearer end. */
function* indexes(count: number, direction: Direction, start: number | undefined): Generator<number> {
  const first = direction === 1 ? (start ?? 0) : Math.min(start ?? count, count - 1);
  for (let index = first; index >= 0 && index < count; index += direction) yield index;
}

/** Rows from a place, that one included, reading no more of the disk than is asked for. */
function* walk(transcript: Transcript, from: ScrollPosition | null, direction: Direction): Generator<TranscriptRow> {
  const { files } = transcript;
  for (const file of direction === 1 ? files : files.toReversed()) {
    if (from && (file.step - from.step) * direction < 0) continue;
    const inFile = file.step === from?.step ? from : undefined;
    const isFolded = file.actor === 'gates' && !transcript.expanded && !transcript.isRunning(file.step);
    const pages = pageCount(file.file);
    for (const page of indexes(pages, direction, inFile?.page)) {
      if (isFolded && page < pages - 1 && isAllOutput(file.file, page)) continue;
      const inPage = page === inFile?.page ? inFile : undefined;
      const blocks = blocksAt(file.file, page);
      for (const block of indexes(blocks.length, direction, inPage?.block)) {
        const content = blocks[block];
        const lines = content ? blockLines(content, file, transcript) : [];
        for (const row of indexes(lines.length, direction, block === inPage?.block ? inPage.row : undefined)) {
          yield { place: { step: file.step, page, block, row }, line: lines[row] ?? [] };
        }
      }
    }
  }
}

function take(rows: Iterable<TranscriptRow>, count: number): TranscriptRow[] {
  const taken: TranscriptRow[] = [];
  for (const row of rows) if (taken.push(row) >= count) break;
  return taken;
}

/** With no `top`, the transcript is followed: its last rows are shown. */
export function visibleRows(transcript: Transcript, top: ScrollPosition | null, height: number): TranscriptRow[] {
  const rows = top ? take(walk(transcript, top, 1), height) : [];
  return rows.length === height ? rows : take(walk(transcript, null, -1), height).reverse();
}

/** The new top; null once the end is in sight. */
export function scrollBy(
  transcript: Transcript,
  top: ScrollPosition | null,
  distance: number,
  height: number,
): ScrollPosition | null {
  const from = visibleRows(transcript, top, height)[0]?.place ?? null;
  const moved = take(walk(transcript, from, distance > 0 ? 1 : -1), Math.abs(distance) + 1).at(-1)?.place ?? null;
  return moved && take(walk(transcript, moved, 1), height + 1).length > height ? moved : null;
}

/** The nearest row past `from` that holds the query. A long search leaves room for keys and frames. */
export async function findRow(
  transcript: Transcript,
  query: string,
  from: ScrollPosition | null,
  direction: Direction,
  isWanted: () => boolean,
): Promise<ScrollPosition | null> {
  let seen = 0;
  for (const { place, line } of walk(transcript, from, direction)) {
    seen += 1;
    if ((seen > 1 || !from) && matches(line, query)) return place;
    if (seen % 500 !== 0) continue;
    await breathe();
    if (!isWanted()) break;
  }
  return null;
}
