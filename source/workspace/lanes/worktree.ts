import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { safeName } from '../../text/names.ts';
import type { Context } from '../context.ts';
import { type Git, gitIn, NO_HOOKS, settings } from '../git.ts';
import { updateRecord } from './record.ts';

const LEFT_BY_OPERATIONS = /^(MERGE_|BISECT_|rebase-|sequencer$|(CHERRY_PICK|REVERT|REBASE)_HEAD$|SQUASH_MSG$)|\.lock$/;
const LANE_SETTINGS = settings(
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'rerere.enabled=false',
);

export interface Worktree {
  context: Context;
  top: string;
  /** Holds the lane's record and our index. */
  notes: string;
  /** Uses an index of our own, so that nothing Lucy does to hers can hide a file or bring one in. */
  git: Git;
}

export function worktreeOf(context: Context, name: number | string): Worktree {
  return worktreeIn(context, typeof name === 'number' ? `lane-${name}` : `for-${safeName(name)}`);
}

function worktreeIn(context: Context, folder: string): Worktree {
  const [top, notes] = [join(context.home, 'lanes', folder), join(context.home, 'lane-notes', folder)];
  // The ceiling keeps a lane that loses its .git from being taken for part of a repository above it.
  const env = { ...context.laneEnv, GIT_INDEX_FILE: join(notes, 'index'), GIT_CEILING_DIRECTORIES: dirname(top) };
  return { context, top, notes, git: gitIn(top, env, [...NO_HOOKS, ...LANE_SETTINGS]) };
}

/** Where git keeps this worktree's HEAD; null unless the two still point at each other. */
export function gitDirectoryOf({ top }: Worktree): string | null {
  try {
    const link = join(top, '.git');
    const directory = resolve(top, readFileSync(link, 'utf8').replace('gitdir: ', '').trim());
    const back = resolve(directory, readFileSync(join(directory, 'gitdir'), 'utf8').trim());
    return back === link && /^(ref: refs\/|[0-9a-f]{40})/.test(readFileSync(join(directory, 'HEAD'), 'utf8'))
      ? directory
      : null;
  } catch {
    return null;
  }
}

/** Makes the lane a worktree again if it is not one, keeping any files in it. Returns its git directory. */
export async function attach(worktree: Worktree, commit: string): Promise<string> {
  const { context, top, notes, git } = worktree;
  // No step of ours is running in this lane, so the lock is one that a crash left.
  rmSync(join(notes, 'index.lock'), { force: true });
  const intact = gitDirectoryOf(worktree);
  if (intact) return intact;

  updateRecord(notes, { setup: null });
  // Git only makes a worktree in an empty folder.
  const aside = `${top}.aside`;
  if (!existsSync(aside)) {
    mkdirSync(top, { recursive: true });
    renameSync(top, aside);
  }
  rmSync(top, { recursive: true, force: true });
  await context.inTurn(() =>
    context.git.run(['worktree', 'add', '-q', '-f', '-f', '--detach', '--no-checkout', top, commit]),
  );
  rmSync(join(aside, '.git'), { recursive: true, force: true });
  renameSync(join(top, '.git'), join(aside, '.git'));
  renameSync(aside, top);

  const directory = await git.run(['rev-parse', '--absolute-git-dir']);
  rmSync(join(directory, 'info/sparse-checkout'), { force: true });
  // What went missing with the lane was not deleted by Lucy. This fails for the files that are still there.
  if (existsSync(join(notes, 'index'))) await git.attempt(['checkout-index', '-a', '-q']);
  return directory;
}

export function clearOperations(gitDirectory: string): void {
  for (const name of readdirSync(gitDirectory)) {
    if (LEFT_BY_OPERATIONS.test(name)) rmSync(join(gitDirectory, name), { recursive: true, force: true });
  }
}

/** Gives Lucy and the hooks a copy of our index. Git judges from its date which files to read again. */
export function shareIndex({ notes }: Worktree, gitDirectory: string): void {
  cpSync(join(notes, 'index'), join(gitDirectory, 'index'), { preserveTimestamps: true });
}

export async function removeLanes(context: Context, name?: string): Promise<void> {
  const all = join(context.home, 'lane-notes');
  const numbered = existsSync(all) ? readdirSync(all).filter((folder) => folder.startsWith('lane-')) : [];
  const doomed =
    name === undefined ? numbered.map((folder) => worktreeIn(context, folder)) : [worktreeOf(context, name)];
  for (const { top, notes } of doomed) {
    const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });
    await Promise.all([remove(top), remove(`${top}.aside`)]);
    // Not `worktree prune`, which would also drop the user's worktrees on a drive that is not mounted.
    await context.inTurn(() => context.git.attempt(['worktree', 'remove', '-f', '-f', top]));
    await remove(notes);
  }
}
