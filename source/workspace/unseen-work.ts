// Lanes hold only what is committed, so a small change that is about uncommitted work would be paid for and then blocked.

import { basename } from 'node:path';
import { UsageError } from '../errors.ts';
import { DATA_FOLDER } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import { nameSome } from '../text/quantities.ts';
import { dirtyPaths } from './repository.ts';

/** Agents get these from the checkout, or do without them. */
const NOT_WORK = ['harness.yaml', 'progress.md', 'AGENTS.md', 'CLAUDE.md', DATA_FOLDER];

/** Refuses a change that names an uncommitted file, and otherwise says which files Lucy will not see, if any. */
export async function checkUnseenWork(root: string, change: string, shared: string[]): Promise<string | null> {
  const isWork = (path: string) => ![...NOT_WORK, ...shared].some((own) => `${path}/`.startsWith(`${own}/`));
  const paths = ((await dirtyPaths(root)) ?? []).filter(isWork);
  if (paths.length === 0) return null;
  const words = change.match(/[\p{L}\p{N}_./@-]*[\p{L}\p{N}_]/gu)?.map((word) => word.replace(/^\.\//, '')) ?? [];
  const isNamed = (path: string) =>
    basename(path).includes('.') && words.some((word) => `/${path}`.endsWith(`/${word}`));
  const named = paths.filter(isNamed);
  const list = oneLine(nameSome(named.length > 0 ? named : paths));
  const fact = `You have uncommitted changes to ${list}, and Lucy works on what is committed.`;
  if (named.length > 0) throw new UsageError(`${fact} Commit them or set them aside, and ask again.`);
  return `${fact} If this change is about them, stop it and commit them first.`;
}
