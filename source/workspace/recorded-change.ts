// A landed feature's own change is kept in the git folder, where a squash, an amend and `git gc` cannot lose it.
// It is a file and not a ref, since a ref would keep alive all the history that the user meant to rewrite.

import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { readText } from '../text/read-text.ts';
import { writeText } from '../text/write-text.ts';
import type { Checkout } from './checkout.ts';
import { ABSENT, SUBMODULE } from './history.ts';
import type { Placement } from './workspace.ts';

const side = z.object({ mode: z.string(), id: z.string() });
const recordSchema = z.object({
  /** Without the board, whose ticks are edited and never merged. */
  changes: z.array(z.object({ path: z.string(), before: side, after: side })),
  carriedTick: z.boolean(),
  /** Its trailer has the id that the feature had then. */
  message: z.string(),
  /** Both versions of each file, as a git pack in base64. Null while they are read from the commit itself. */
  pack: z.string().nullable(),
});

export type RecordedChange = z.infer<typeof recordSchema>;

const fileOf = ({ commonDirectory }: Checkout, commit: string) =>
  join(commonDirectory, 'harness', 'landed', `${commit}.json`);

async function changeInGit({ history, isShared }: Checkout, { base, commit }: Placement): Promise<RecordedChange> {
  const all = await history.changes(base, commit);
  const changes = all.filter(({ path }) => !isShared(path));
  return { changes, carriedTick: changes.length < all.length, message: await history.messageOf(commit), pack: null };
}

export async function recordChange(checkout: Checkout, landed: Placement): Promise<void> {
  try {
    const record = await changeInGit(checkout, landed);
    const sides = record.changes.flatMap(({ before, after }) => [before, after]);
    const blobs = sides.filter(({ mode }) => mode !== ABSENT && mode !== SUBMODULE);
    const input = blobs.map(({ id }) => `${id}\n`).join('');
    const pack = await checkout.git.run(['pack-objects', '-q', '--stdout'], { input, encoding: 'base64' });
    writeText(fileOf(checkout, landed.commit), JSON.stringify({ ...record, pack }));
  } catch (error) {
    // The feature has landed, and must be journalled as landed whatever happens here.
    checkout.warn(`\`undo\` will need the commit ${landed.commit.slice(0, 7)} itself: ${messageOf(error)}`);
  }
}

/** Null if it was never recorded, as by release 0.1, and git has pruned its commit. */
export async function recordedChange(checkout: Checkout, landed: Placement): Promise<RecordedChange | null> {
  const stored = recordSchema.safeParse(parse(readText(fileOf(checkout, landed.commit), Infinity) ?? '')).data;
  return stored ?? changeInGit(checkout, landed).catch(() => null);
}

/** Two trees that differ by the change alone, and are otherwise `tree`. Null if a file there stands in its way. */
export async function treesAround({ git, history }: Checkout, { changes, pack }: RecordedChange, tree: string) {
  if (pack !== null) await git.run(['unpack-objects', '-q'], { input: Buffer.from(pack, 'base64') });
  const [before, after] = await Promise.all([
    history.withSides(tree, changes, 'before'),
    history.withSides(tree, changes, 'after'),
  ]);
  const paths = new Set(changes.map(({ path }) => path));
  return (await history.treeChanges(before, after)).every(({ path }) => paths.has(path)) ? { before, after } : null;
}
