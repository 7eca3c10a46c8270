import { basename, join } from 'node:path';
import { safeName } from '../../text/names.ts';
import type { Checkout } from '../checkout.ts';
import { type Git, gitIn, NO_HOOKS, settings } from '../git.ts';
import { readState } from './state.ts';

const OUR_SETTINGS = settings(
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.logAllRefUpdates=false',
  'rerere.enabled=false',
);

/** A lane's files have two git directories: `.git`, for agents, hooks and gates, and `notes`, for us. */
export interface LaneFolder {
  checkout: Checkout;
  top: string;
  /** Our git directory for the lane, which also holds its state. */
  notes: string;
  /**
   * Git in `notes`, so nothing done to `.git` can hide a file or bring one in.
   * It writes objects straight to the user's repository, so saved work needs no fetch.
   */
  git: Git;
  /** Git in `.git`, as an agent sees it. */
  agentGit: Git;
}

export function folderName(name: number | string): string {
  return typeof name === 'number' ? `lane-${name}` : `for-${safeName(name)}`;
}

export function gateFolderName(number: number): string {
  return `gate-${number}`;
}

export function isGateLane({ notes }: LaneFolder): boolean {
  return basename(notes).startsWith('gate-');
}

export function notesOf({ home }: Checkout, folder = ''): string {
  return join(home, 'lane-notes', folder);
}

export function findLane(checkout: Checkout, folder: string): LaneFolder {
  const notes = notesOf(checkout, folder);
  const known = readState(notes).top;
  const top = known !== null && basename(known) === folder ? known : join(checkout.lanesFolder, folder);
  const env = { ...checkout.laneEnv, GIT_WORK_TREE: top };
  const ours = { ...env, ...checkout.logins, GIT_DIR: notes, GIT_OBJECT_DIRECTORY: checkout.objects };
  return {
    checkout,
    top,
    notes,
    git: gitIn(top, ours, [...NO_HOOKS, ...OUR_SETTINGS]),
    agentGit: gitIn(top, { ...env, GIT_DIR: join(top, '.git') }),
  };
}
