import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Checkout } from '../checkout.ts';
import type { LaneFolder } from './folder.ts';
import {
  formatConfig,
  type GitSetting,
  INCLUDED_CONFIG,
  isSettingOn,
  isSparse,
  laneConfig,
  lfsFolderOf,
  readUserConfig,
  writeGlobalConfig,
} from './git-config.ts';
import { copyHooks, sharedHooksFolder } from './hooks.ts';
import { staysInside } from './local-files.ts';
import { createLaneFolder } from './location.ts';
import { readState, stampOfFile, updateState } from './state.ts';

/** The folder, in a lane's notes, with copies of the hooks and refs that setup made. */
export const SETUP_FILES = 'setup';

const LEFT_BY_OPERATIONS = /^(MERGE_|BISECT_|rebase-|sequencer$|(CHERRY_PICK|REVERT|REBASE)_HEAD$|SQUASH_MSG$)|\.lock$/;
const RESET = /^([A-Z_]+_HEAD|config(\.worktree)?|commondir|hooks|refs|packed-refs|reftable|logs|worktrees|rr-cache)$/;
/** What both git directories need: ignore rules and attributes, a shallow clone's edge, and the keys of filters. */
const IN_BOTH = ['info', 'shallow', 'git-crypt', 'crypt'];
const COPIED = ['info/exclude', 'info/attributes', 'shallow', 'git-crypt', 'crypt'];
const SPARSE_PATTERNS = 'info/sparse-checkout';
const STASH_LOG = 'logs/refs/stash';
const REFS = ['heads', 'tags', 'remotes', 'notes', 'replace'].map((kind) => `refs/${kind}`);
const PRIVATE = { mode: 0o600 };

interface Ref {
  id: string;
  name: string;
  /** The ref that it points to, if it is symbolic; else empty. */
  target: string;
}

/**
 * Writes both git directories afresh: the user's config, hooks and refs as they are now, and what setup added.
 * What anyone else did to `.git` is dropped. The lane's files stay. Returns the user's settings.
 */
export async function resetRepository(lane: LaneFolder, commit: string): Promise<GitSetting[]> {
  const isLost = !isIntact(lane);
  if (isLost) updateState(lane.notes, { setup: null });
  const settings = await writeRepository(lane, commit);
  // This restores the files that were lost with the lane, or they would count as Lucy's deletions. Git refuses to
  // overwrite the others.
  if (isLost && existsSync(join(lane.notes, 'index'))) await lane.git.attempt(['checkout-index', '-a', '-q']);
  return settings;
}

/** Makes the lane a repository again if it is not one. */
export async function repairRepository(lane: LaneFolder, commit: string): Promise<void> {
  // No step of ours is running in this lane, so the lock is one that a crash left.
  rmSync(join(lane.notes, 'index.lock'), { force: true });
  if (!isIntact(lane)) await resetRepository(lane, commit);
}

function isIntact({ top, notes }: LaneFolder): boolean {
  return [join(top, '.git'), notes].every((folder) => existsSync(join(folder, INCLUDED_CONFIG)));
}

export async function writeRepository(lane: LaneFolder, commit: string): Promise<GitSetting[]> {
  const { checkout, top, notes } = lane;
  const isNew = !existsSync(top);
  const [config, refs] = await Promise.all([
    readUserConfig(checkout),
    readRefs(checkout),
    isNew && createLaneFolder(checkout, top),
  ]);
  const settings = [...config.global, ...config.local];
  const sharedHooks = await sharedHooksFolder(checkout, settings);
  const directory = join(top, '.git');
  const { setupConfig, stashFor, tree } = updateState(notes, {
    top,
    ignoresCase: isSettingOn(settings, 'core.ignorecase'),
  });
  const patterns = textOf(join(notes, SPARSE_PATTERNS));
  const stash = stashFor === commit && hasStash(lane) ? textOf(join(directory, STASH_LOG)) : '';

  clearGitDirectory(directory);
  if (stash !== '') restoreStash(directory, stash);
  write(join(directory, 'objects/info/alternates'), `${checkout.objects}\n`);
  // A worktree of the user's has git-crypt keys and sparse patterns of its own.
  for (const path of COPIED)
    for (const from of new Set([checkout.commonDirectory, checkout.gitDirectory])) copy(from, directory, path);
  if (isSparse(settings)) copy(checkout.gitDirectory, directory, SPARSE_PATTERNS);
  copyHooks(lane, sharedHooks);
  restoreSetupFiles(lane);
  writeRefs(directory, refs);

  mkdirSync(join(notes, 'refs'), { recursive: true });
  removeEntries(notes, (name) => IN_BOTH.includes(name));
  for (const path of IN_BOTH) copy(directory, notes, path);
  setHead(lane, commit);
  const ownHooks: GitSetting[] = sharedHooks === null ? [] : [['core.hookspath', join(directory, 'hooks')]];
  const { main, included } = laneConfig(checkout, config, [...ownHooks, ...setupConfig]);
  // With the user's objects and none of their refs, our directory must never collect garbage.
  const ours: GitSetting[] = [
    ['extensions.preciousobjects', 'true'],
    ['lfs.storage', lfsFolderOf(checkout, settings)],
  ];
  // They may hold tokens.
  write(join(notes, 'config'), main + formatConfig(ours), PRIVATE);
  write(join(directory, 'config'), main, PRIVATE);
  for (const folder of [notes, directory]) write(join(folder, INCLUDED_CONFIG), included, PRIVATE);
  writeGlobalConfig(notes, config);

  const hasNewPatterns = patterns !== textOf(join(notes, SPARSE_PATTERNS));
  updateState(notes, {
    gitFiles: stampGitFiles(top),
    ...(hasNewPatterns && tree !== null && { tree: 'to be checked out again' }),
  });
  return settings;
}

function clearGitDirectory(directory: string): void {
  if (!lstatSync(directory, { throwIfNoEntry: false })?.isDirectory()) rmSync(directory, { force: true });
  mkdirSync(directory, { recursive: true });
  removeEntries(directory, (name) => RESET.test(name) || IN_BOTH.includes(name));
}

export function hasSparsePatterns({ notes }: LaneFolder): boolean {
  return existsSync(join(notes, SPARSE_PATTERNS));
}

export function hasStash({ top }: LaneFolder): boolean {
  return existsSync(join(top, '.git', STASH_LOG));
}

/** The stash is its log, each line of which begins with the old id and the new. */
function restoreStash(directory: string, log: string): void {
  write(join(directory, STASH_LOG), log);
  write(join(directory, 'refs/stash'), `${log.trimEnd().split('\n').at(-1)?.split(' ')[1]}\n`);
}

async function readRefs({ git }: Checkout): Promise<Ref[]> {
  const text = await git.run(['for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...REFS]);
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [id = '', name = '', target = ''] = line.split(' ');
      return { id, name, target };
    });
}

function writeRefs(directory: string, refs: Ref[]): void {
  // What setup fetched stays only where the user has no such ref, since theirs are kept fresh.
  const fetched = new Set(filesUnder(directory, 'refs'));
  for (const { name, target } of refs) {
    if (fetched.has(name)) rmSync(join(directory, name));
    if (target !== '') write(join(directory, name), `ref: ${target}\n`);
  }
  for (const kind of ['heads', 'tags']) mkdirSync(join(directory, 'refs', kind), { recursive: true });
  const packed = refs.filter(({ target }) => target === '').map(({ id, name }) => `${id} ${name}\n`);
  writeFileSync(join(directory, 'packed-refs'), packed.join(''));
}

function restoreSetupFiles({ top, notes }: LaneFolder): void {
  const kept = join(notes, SETUP_FILES);
  const { setupHooks } = readState(notes);
  const hooks = setupHooks !== null && staysInside(top, dirname(join(top, setupHooks))) ? [setupHooks] : [];
  for (const path of [...filesUnder(kept, '.git'), ...hooks].filter((path) =>
    lstatSync(join(kept, path), { throwIfNoEntry: false }),
  )) {
    rmSync(join(top, path), { recursive: true, force: true });
    cpSync(join(kept, path), join(top, path), { recursive: true, verbatimSymlinks: true });
  }
}

/** The files in `.git`, apart from its config, that setup may add or change for good. */
export function stampGitFiles(top: string): Record<string, string> {
  const directory = join(top, '.git');
  const paths = ['hooks', 'info', 'refs/tags', 'refs/remotes'].flatMap((folder) => filesUnder(directory, folder));
  return Object.fromEntries(paths.map((path) => [path, stampOfFile(join(directory, path))]));
}

/** Detaches HEAD at this commit in both directories, and ends any merge, rebase or bisection. */
export function setHead({ top, notes }: LaneFolder, commit: string): void {
  for (const directory of [notes, join(top, '.git')]) {
    removeEntries(directory, (name) => LEFT_BY_OPERATIONS.test(name));
    write(join(directory, 'HEAD'), `${commit}\n`);
  }
}

/** What `.git/HEAD` holds; null if the lane is no longer our repository. */
export function headOf(lane: LaneFolder): string | null {
  return isIntact(lane) ? textOf(join(lane.top, '.git/HEAD')).trim() : null;
}

/** Gives Lucy and the hooks a copy of our index. Git judges from its date which files to read again. */
export function shareIndex({ top, notes }: LaneFolder): void {
  cpSync(join(notes, 'index'), join(top, '.git/index'), { preserveTimestamps: true });
}

function removeEntries(directory: string, isDoomed: (name: string) => boolean): void {
  for (const name of readdirSync(directory).filter(isDoomed))
    rmSync(join(directory, name), { recursive: true, force: true });
}

function filesUnder(top: string, folder: string): string[] {
  if (!existsSync(join(top, folder))) return [];
  return readdirSync(join(top, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(top, join(entry.parentPath, entry.name)));
}

function copy(from: string, to: string, path: string): void {
  if (existsSync(join(from, path))) cpSync(join(from, path), join(to, path), { recursive: true, dereference: true });
}

/** What stands there is removed first, so a link is never written through, and ext4 need not flush. */
function write(file: string, text: string, options = {}): void {
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, text, options);
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
