import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isManifest } from '../../checks/file-roles.ts';
import type { LeftOutEdit } from '../../model/left-out.ts';
import { despiteReadOnly, unlockTree } from '../../storage/remove-tree.ts';
import { isInside } from '../../text/names.ts';
import { isInstalled } from '../generated-files.ts';
import { literal, MOST_PATHSPECS } from '../git.ts';
import { ABSENT } from '../history.ts';
import { isLarge, replaceIfRefused } from '../large-files.ts';
import { type FileStatus, readStatus, type Status, stageFiles } from '../status.ts';
import { isGateLane, type LaneFolder } from './folder.ts';
import { hasSparsePatterns, headOf, repairRepository, setHead, shareIndex } from './git-directory.ts';
import { droppedEdits } from './left-out.ts';
import { apartFrom, filesMadeSince, removeLeftovers } from './leftovers.ts';
import { stageRespellings, undoRespellings } from './letter-case.ts';
import { findLocalFiles, placeLocalFiles, removeLocalFiles } from './local-files.ts';
import { keepSetupCopies } from './setup-copies.ts';
import { isToolOutput, type LaneState, noteIgnored, readState, stampOfFile, updateState } from './state.ts';
import { fillSubmodules, hasSubmodules } from './submodules.ts';

const WHOLE = ['--ignored=matching', '--ignore-submodules=none'];

interface ResetOptions {
  /** Leaves out the `copy` files and agent guides. */
  bare?: boolean;
  keepsNew?: boolean;
  /** A status that still holds, which saves a scan of every file. */
  known?: Status | null;
}

/** Makes the lane's files those of the commit. Unless some have been edited, it scans them once at most. */
export function resetFiles(lane: LaneFolder, revision: string, options: ResetOptions = {}): Promise<void> {
  return despiteReadOnly(lane.top, () => tryReset(lane, revision, options));
}

async function tryReset(lane: LaneFolder, revision: string, options: ResetOptions): Promise<void> {
  const { bare = false, keepsNew = false, known = null } = options;
  const { checkout, top, notes } = lane;
  const [{ id: commit, tree }, local] = await Promise.all([
    checkout.history.readCommit(revision),
    bare ? [] : findLocalFiles(checkout),
  ]);
  await repairRepository(lane, commit);
  const state = readState(notes);
  const kept = new Set(local);
  // With no set-up in force, a gate lane keeps nothing that an earlier one made.
  const isMadeByTool = (path: string) =>
    (!isGateLane(lane) || state.setup !== null) && (Object.hasOwn(state.generated, path) || isToolOutput(state, path));
  // The gates of a fresh clone would see what its set-up wrote into committed files.
  const rewritten = new Set(keepsNew && isGateLane(lane) ? stillAsSetUp(top, state) : []);
  const isStray = ({ path, file }: FileStatus) =>
    file !== 'same' &&
    !rewritten.has(path) &&
    !(kept.has(path) && file !== 'deleted') &&
    !(file === 'untracked' && (keepsNew || isMadeByTool(path)));

  updateState(notes, { commit, tree: null });
  setHead(lane, commit);
  const unwanted = Object.keys(state.placed).filter((path) => !kept.has(path));
  removeLocalFiles(lane, unwanted);
  let status = await switchTree(lane, state.tree, tree, unwanted.length > 0 ? null : known).catch(() => null);
  if (!status || status.entries.some(isStray)) {
    const edited = (status?.entries ?? []).filter(({ path, file }) => file === 'changed' && rewritten.has(path));
    const texts = edited.map(({ path }) => [join(top, path), readFileSync(join(top, path))] as const);
    status = await restore(lane, commit, isStray);
    for (const [file, text] of texts) writeFileSync(file, text);
  }

  if (status !== known) await undoRespellings(lane);
  if (isGateLane(lane) && !keepsNew)
    for (const path of removeLeftovers(top, state, status.ignored, local)) removeIfEmpty(top, dirname(path));

  mkdirSync(join(top, checkout.prefix), { recursive: true });
  shareIndex(lane);
  // A file committed with line endings that .gitattributes forbids looks changed even now, and is nobody's work.
  const generated = status.entries.filter(({ path, file }) =>
    file === 'untracked' ? Object.hasOwn(state.generated, path) : file !== 'same' && !kept.has(path),
  );
  updateState(notes, {
    tree,
    placed: placeLocalFiles(lane, local, state, keepsNew),
    generated: stampsOf(top, [...generated, ...[...rewritten].map((path) => ({ path }))]),
    // A gate lane remembers only what setup made.
    ignored: noteIgnored(top, state, isGateLane(lane) ? [] : status.ignored, 'tool'),
  });
}

/** The files that git does not ignore, and that nothing has touched since set-up wrote them. */
function stillAsSetUp(top: string, { generated }: LaneState): string[] {
  return Object.keys(generated).filter(
    (path) =>
      generated[path] === stampOfFile(join(top, path)) &&
      lstatSync(join(top, path), { throwIfNoEntry: false })?.isFile(),
  );
}

/** Removes the files that have appeared since then, in epoch milliseconds, and takes back edits to committed ones. */
export async function resetSince(lane: LaneFolder, commit: string, since: number): Promise<void> {
  const { top, git } = lane;
  await repairRepository(lane, commit);
  await despiteReadOnly(top, async () => {
    const { entries, ignored } = await readStatus(git, WHOLE);
    const untracked = entries.flatMap(({ path, file }) => (file === 'untracked' && !isInstalled(path) ? path : []));
    for (const path of filesMadeSince(top, [...untracked, ...ignored], since)) {
      rmSync(join(top, path));
      removeIfEmpty(top, dirname(path));
    }
  });
  await resetFiles(lane, commit, { keepsNew: true });
}

/** Changes only the files in which the trees differ, and may fail if one of them was edited. Returns the status after. */
async function switchTree(lane: LaneFolder, from: string | null, to: string, known: Status | null) {
  const { checkout, top, git } = lane;
  if (from === null) return null;
  if (from === to) return known && !hasSubmodules(top) ? known : readStatus(git, WHOLE);
  const changes = await checkout.history.treeChanges(from, to);
  const paths = changes.map(({ path }) => path);
  // .gitignore, .gitattributes and .gitmodules bear on other files.
  const isLocal = paths.length <= MOST_PATHSPECS && !paths.some((path) => basename(path).startsWith('.git'));
  const isPlain = isLocal && !hasSubmodules(top) && !hasSparsePatterns(lane);
  // With paths, git does not go through every tree.
  if (isPlain) await git.run(['restore', `--source=${to}`, '--staged', '--worktree', '--', ...literal(paths)]);
  else await git.run(['read-tree', '-m', '-u', from, to]);
  await fillSubmodules(top, checkout.top, checkout.laneEnv);
  // A folder that loses its last file may hide a repository.
  const removes = changes.some(({ after }) => after.mode === ABSENT);
  if (!known || known.entries.length > 0 || !isPlain || removes) return readStatus(git, WHOLE);
  const { entries } = await readStatus(git, ['--', ...literal(paths)]);
  return { entries, ignored: known.ignored };
}

async function restore(lane: LaneFolder, commit: string, isStray: (entry: FileStatus) => boolean): Promise<Status> {
  const { checkout, top, notes, git } = lane;
  const force = ['checkout', '-q', '-f', '--detach', commit];
  const { ok, stderr } = await git.attempt(force);
  // Git may only warn of a file that it cannot remove.
  if (!ok || stderr.includes('Permission denied')) {
    unlockTree(top);
    // A full disk can tear the index, or a gc take its objects. It holds nothing that the commit does not.
    rmSync(join(notes, 'index'), { force: true });
    await git.run(force);
  }
  await fillSubmodules(top, checkout.top, checkout.laneEnv);
  for (;;) {
    const status = await readStatus(git, WHOLE);
    const strays = status.entries.filter((entry) => entry.file === 'untracked' && isStray(entry));
    const rules = strays.filter(({ path }) => basename(path) === '.gitignore' && existsSync(join(top, path)));
    for (const { path } of strays) rmSync(join(top, path), { recursive: true, force: true });
    for (const folder of new Set(strays.map(({ path }) => dirname(path)))) removeIfEmpty(top, folder);
    // A stray .gitignore may have been hiding more strays.
    if (rules.length === 0) return status;
  }
}

function removeIfEmpty(top: string, folder: string): void {
  if (folder === '.' || !existsSync(join(top, folder)) || readdirSync(join(top, folder)).length > 0) return;
  rmdirSync(join(top, folder));
  removeIfEmpty(top, dirname(folder));
}

/** Whether the file is as the harness or setup left it, or is one that never enters a commit. */
function isOurs(
  { top, checkout }: LaneFolder,
  state: LaneState,
  { path, file }: Pick<FileStatus, 'path' | 'file'>,
): boolean {
  if (Object.hasOwn(state.placed, path)) return true;
  if (Object.hasOwn(state.generated, path)) return state.generated[path] === stampOfFile(join(top, path));
  return file === 'untracked' && (isToolOutput(state, path) || checkout.copy.some((copied) => isInside(path, copied)));
}

/** The lane's status if its files and HEAD are as `resetFiles` left them; else null. */
export async function untouchedStatus(lane: LaneFolder): Promise<Status | null> {
  const { git, top, notes } = lane;
  const state = readState(notes);
  if (state.commit === null || headOf(lane) !== state.commit) return null;
  const status = await readStatus(git, WHOLE);
  const isTouched =
    status.entries.some((entry) => entry.isStaged || !isOurs(lane, state, entry)) ||
    Object.entries(state.placed).some(([path, { copy }]) => copy !== stampOfFile(join(top, path)));
  return isTouched ? null : status;
}

/** The lane's files as a tree, less what may not be committed, and their status once they are staged. */
export async function saveTree(
  lane: LaneFolder,
  base: string,
): Promise<{ tree: string; status: Status; dropped: LeftOutEdit[] }> {
  const { notes, git } = lane;
  const { commit, tree } = readState(notes);
  // Files that a crash left half checked out are nobody's work.
  if (commit !== null && tree === null) await resetFiles(lane, commit).catch(() => resetFiles(lane, base));
  await repairRepository(lane, commit ?? base);
  if (!existsSync(join(notes, 'index'))) {
    await rebuildIndex(lane, commit ?? base).catch(() => rebuildIndex(lane, base));
    await git.attempt(['checkout-index', '-a', '-q']);
  }
  const staged = await stageWork(lane, base).catch(async () => {
    // The user's gc may have taken objects that our HEAD or index names. The files hold all that is needed.
    await rebuildIndex(lane, base);
    return stageWork(lane, base);
  });
  const dropped = await droppedEdits(lane, base, staged.tree, staged.seen);
  return { tree: await dropForbidden(lane, base, staged.tree), status: staged.status, dropped };
}

/** Leaves the files as they are. */
async function rebuildIndex(lane: LaneFolder, commit: string): Promise<void> {
  const { git, notes } = lane;
  rmSync(join(notes, 'index'), { force: true });
  writeFileSync(join(notes, 'HEAD'), `${commit}\n`);
  await git.run(['read-tree', commit]);
  if (hasSparsePatterns(lane)) await git.run(['sparse-checkout', 'reapply']);
}

async function stageWork(
  lane: LaneFolder,
  base: string,
): Promise<{ tree: string; status: Status; seen: FileStatus[] }> {
  const { top, notes, git } = lane;
  // If staging fails halfway, the index matches no tree, and the next checkout must not take it for clean.
  const state = updateState(notes, { tree: 'being staged' });
  await stageRespellings(lane);
  const { entries, ignored } = await stageWithinLimit(lane, base, (entry) => !isOurs(lane, state, entry));
  const tree = await git.run(['write-tree']);
  // Lucy may have installed by her manifests, and the next feature here may not have them.
  const isStale = entries.some((entry) => isManifest(entry.path) && !isOurs(lane, state, entry));
  updateState(notes, {
    commit: state.commit ?? base,
    tree,
    ignored: noteIgnored(top, state, ignored, 'turn'),
    setup: isStale ? null : state.setup,
  });
  const ours = entries.filter((entry) => isOurs(lane, state, entry));
  return { tree, status: { entries: ours, ignored }, seen: entries.filter((entry) => !ours.includes(entry)) };
}

async function stageWithinLimit(
  { top, git }: LaneFolder,
  base: string,
  isWanted: (entry: FileStatus) => boolean,
): Promise<Status> {
  // What a person put in a lane is never thrown away.
  const isByHand = basename(top).startsWith('for-');
  const isHeld = ({ path }: FileStatus) => !isByHand && isLarge(join(top, path));
  const status = await stageFiles(git, (entry) => isWanted(entry) && !isHeld(entry), WHOLE);
  const held = status.entries.filter((entry) => entry.file !== 'same' && isWanted(entry) && isHeld(entry));
  for (const { path } of held) await replaceIfRefused(git, base, path);
  if (held.length > 0) await stageFiles(git, isWanted, WHOLE);
  return status;
}

/** Takes back changes to the board and to files from the checkout, which a hook or a commit by hand may have made too. */
export function dropForbidden({ checkout, notes }: LaneFolder, base: string, tree: string): Promise<string> {
  const { placed } = readState(notes);
  return checkout.history.without(base, tree, ({ path }) => checkout.isShared(path) || Object.hasOwn(placed, path));
}

/** Notes what setup left, such as a lock file, so that it does not pass for Lucy's work. */
export async function noteSetupOutput(lane: LaneFolder): Promise<void> {
  const { git, top, notes } = lane;
  keepSetupCopies(lane);
  const state = readState(notes);
  const { entries, ignored } = await readStatus(git, WHOLE);
  const made = entries.filter(
    ({ path, file }) =>
      file !== 'same' && !Object.hasOwn(state.placed, path) && !(file === 'untracked' && isToolOutput(state, path)),
  );
  const output = apartFrom(top, ignored, Object.keys(state.placed));
  updateState(notes, { generated: stampsOf(top, made), ignored: noteIgnored(top, state, output, 'tool') });
}

function stampsOf(top: string, entries: { path: string }[]): Record<string, string> {
  return Object.fromEntries(entries.map(({ path }) => [path, stampOfFile(join(top, path))]));
}
