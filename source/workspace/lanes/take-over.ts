import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isFile } from '../../text/read-text.ts';
import type { Checkout } from '../checkout.ts';
import { findLane, type LaneFolder, notesOf } from './folder.ts';
import { shareIndex, writeRepository } from './git-directory.ts';
import { LANE_NAME } from './location.ts';
import { readState, updateState } from './state.ts';
import { listSubmodules } from './submodules.ts';

/**
 * Version 0.1 kept lanes in the state folder, as worktrees of the user's repository. Each becomes a repository where
 * it is, with its files and our index as they are, and git forgets the worktree.
 */
export async function takeOverWorktrees(checkout: Checkout): Promise<void> {
  const parent = join(checkout.home, 'lanes');
  for (const name of namesIn(parent).filter((name) => name.endsWith('.aside'))) {
    // A crash left the lane's files here, while its worktree was being made again.
    const top = join(parent, basename(name, '.aside'));
    rmSync(top, { recursive: true, force: true });
    renameSync(join(parent, name), top);
  }
  for (const name of namesIn(parent).filter((name) => LANE_NAME.test(name))) {
    const notes = notesOf(checkout, name);
    if (readState(notes).top === null) updateState(notes, { top: join(parent, name) });
    await convert(findLane(checkout, name));
  }

  // Not `git worktree prune`, which would also drop the user's worktrees on a drive that is not mounted.
  const registry = join(checkout.commonDirectory, 'worktrees');
  for (const folder of namesIn(registry).map((name) => join(registry, name))) {
    if (!existsSync(join(folder, 'gitdir'))) continue;
    const top = dirname(resolve(folder, readFileSync(join(folder, 'gitdir'), 'utf8').trim()));
    if (dirname(top) === parent) rmSync(folder, { recursive: true, force: true });
  }
}

async function convert(lane: LaneFolder): Promise<void> {
  const { top, notes, git } = lane;
  const { commit } = readState(notes);
  if (!isFile(join(top, '.git')) || commit === null) return;
  await writeRepository(lane, commit);
  if (existsSync(join(notes, 'index'))) shareIndex(lane);
  // A submodule that setup cloned has its repository in the worktree's entry, which is about to go.
  for (const { path } of await listSubmodules(git).catch(() => [])) {
    if (!isFile(join(top, path, '.git'))) continue;
    rmSync(join(top, path), { recursive: true });
    mkdirSync(join(top, path));
    updateState(notes, { setup: null });
  }
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
