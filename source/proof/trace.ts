// The folder through which switched source and harness talk. Each language's runtime follows this protocol:
//
// - The break that is on is $HARNESS_BREAK, or else the text of the file `break`. Either is "ID LIMIT".
// - With none on, a process appends "ID\n" to its log when it first reaches a probe or a switch. It also appends
//   "#COUNT\n" whenever its count of all hits reaches a power of two, from 65536.
// - The log is `hits`, or `hits-NAME` for code that the fast path NAME watches, as $HARNESS_WATCHER may say.
// - With a break on, nothing is logged. A process with more than LIMIT hits writes the file `endless`, and fails.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** It lies in the lane, since that is the one place to which the tests may write in every role. */
export const TRACE_FOLDER = '.harness-trace';
export const LOWEST_LIMIT = 5_000_000;

export interface Hits {
  /** For each id that was reached, the fast paths that watched. The empty name stands for a hit that none did. */
  watchers: Map<number, Set<string>>;
  /** So many hits in one process mean an endless loop. */
  limit: number;
}

export function clearTrace(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

export function readHits(folder: string): Hits {
  const hits: Hits = { watchers: new Map(), limit: LOWEST_LIMIT };
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const log = /^hits(?:-(.+))?$/.exec(name);
    if (!log) continue;
    for (const [, isCount, digits] of readFileSync(join(folder, name), 'utf8').matchAll(/^(#?)(\d+)$/gm)) {
      const number = Number(digits);
      if (isCount) hits.limit = Math.max(hits.limit, 100 * number);
      else hits.watchers.set(number, (hits.watchers.get(number) ?? new Set<string>()).add(log[1] ?? ''));
    }
  }
  return hits;
}

/** Turns a break on for every program that starts during the task, whatever its environment. */
export async function withBreakOn<T>(folder: string, id: number, limit: number, task: () => Promise<T>) {
  const [choice, endless] = [join(folder, 'break'), join(folder, 'endless')];
  rmSync(endless, { force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(choice, `${id} ${limit}`);
  try {
    return { result: await task(), wasEndless: existsSync(endless) };
  } finally {
    rmSync(choice, { force: true });
  }
}
