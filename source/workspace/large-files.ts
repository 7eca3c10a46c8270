// A file that is too large never lands, and is kept out of the user's repository, where it would stay for weeks.

import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '../text/quantities.ts';
import { type Checkout, projectPath } from './checkout.ts';
import { type Git, literal } from './git.ts';
import { ABSENT, type FileChange, SUBMODULE } from './history.ts';

/** GitHub warns at this size, and refuses twice as much. */
const LIMIT_MEGABYTES = 50;
/** Stands in the saved work for such a file, so that the refusal outlasts the lane. */
const STAND_IN = 'harness removed this file, because it was too large to commit.\n';

export function isLarge(file: string): boolean {
  try {
    return lstatSync(file).size > LIMIT_MEGABYTES * MEGABYTE;
  } catch {
    return false;
  }
}

/** Call it in a lane, before a large file is staged. */
export async function replaceIfRefused(git: Git, base: string, path: string): Promise<void> {
  if ((await git.run(['ls-tree', base, '--', ...literal([path])])) !== '') return;
  const [, , filter] = await git.list(['check-attr', '-z', 'filter', '--', path]);
  if (filter === 'lfs') return;
  // One that was only moved adds nothing.
  if ((await git.attempt(['cat-file', '-e', await git.run(['hash-object', '--', path])])).ok) return;
  // It may be a hard link to a file of the user's, which writing in place would destroy.
  rmSync(join(git.cwd, path));
  writeFileSync(join(git.cwd, path), STAND_IN);
}

/** One sentence for each added file that is too large, or stands in for one. */
export async function sizeViolations(checkout: Checkout, changes: FileChange[]): Promise<string[]> {
  const { git, history } = checkout;
  const known = new Set(changes.map(({ before }) => before.id));
  const added = changes.filter(
    ({ before, after }) => before.mode === ABSENT && after.mode !== SUBMODULE && !known.has(after.id),
  );
  if (added.length === 0) return [];
  const input = added.map(({ after }) => `${after.id}\n`).join('');
  const sizes = (await git.run(['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n').map(Number);

  const sentences: string[] = [];
  for (const [index, { path, after }] of added.entries()) {
    const size = sizes[index] ?? 0;
    const isStandIn = size === STAND_IN.length && (await history.textOf(after)) === STAND_IN.trimEnd();
    if (!isStandIn && size <= LIMIT_MEGABYTES * MEGABYTE) continue;
    sentences.push(
      `${projectPath(checkout, path)} is over the limit of ${LIMIT_MEGABYTES} MB for a new file` +
        `${isStandIn ? ', so a short note has replaced it' : ''}. ` +
        'Delete it. If it is needed, make it smaller, or have it generated where git ignores it.',
    );
  }
  return sentences;
}
