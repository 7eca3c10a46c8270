import { appendFileSync, copyFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { MEGABYTE } from '../text/quantities.ts';
import type { Ends } from './both-ends.ts';
import { readRange, withFile } from './read-lines.ts';

/** Leaves whole lines from each end of a longer file, with a notice between. A reader sees the old file or the new. */
export function cutMiddle(file: string, { head, tail }: Ends, notice: (leftOutBytes: number) => string): void {
  withFile(file, (descriptor, size) => {
    const lineAfter = (offset: number) => offset + readRange(descriptor, offset, offset + MEGABYTE).indexOf('\n') + 1;
    const [from, to] = [lineAfter(head), lineAfter(size - tail)];
    if (to <= from) return;
    const draft = `${file}.draft`;
    try {
      copyFileSync(file, draft);
      truncateSync(draft, from);
      appendFileSync(draft, Buffer.concat([Buffer.from(notice(to - from)), readRange(descriptor, to, size)]));
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}
