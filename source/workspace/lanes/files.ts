import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../policy.ts';
import { type Entry, readStatus, type Status, stageFiles } from '../status.ts';
import { findLocalFiles, placeLocalFiles, removeLocalFiles } from './local-files.ts';
import { isToolOutput, type LaneRecord, noteIgnored, readRecord, stampOf, updateRecord } from './record.ts';
import { isManifest } from './setup.ts';
import { fillSubmodules } from './submodules.ts';
import { attach, clearOperations, gitDirectoryOf, shareIndex, type Worktree } from './worktree.ts';

const WHOLE = ['--ignored=matching', '--ignore-submodules=none'];

/** Costs one `git status` when the lane already holds the commit. Returns the lane's git directory. */
export async function checkOut(
  worktree: Worktree,
  revision: string,
  { bare = false, keepsNew = false } = {},
): Promise<string> {
  const { context, top, notes, git } = worktree;
  const [{ id: commit, tree }, local] = await Promise.all([
    context.history.factsOf(revision),
    bare ? [] : findLocalFiles(context),
  ]);
  const gitDirectory = await attach(worktree, commit);
  clearOperations(gitDirectory);
  const record = readRecord(notes);
  const kept = new Set(local);
  const isStray = ({ path, file }: Entry) =>
    file !== 'same' &&
    !(kept.has(path) && file !== 'deleted') &&
    !(file === 'untracked' && (keepsNew || Object.hasOwn(record.generated, path) || isToolOutput(record, path)));

  updateRecord(notes, { commit, tree: null });
  removeLocalFiles(
    worktree,
    Object.keys(record.placed).filter((path) => !kept.has(path)),
  );
  let status = record.tree === tree ? await readStatus(git, WHOLE).catch(() => null) : null;
  if (!status || status.entries.some(isStray)) status = await restore(worktree, commit, isStray);
  else if (status.detachedAt !== commit) await git.run(['update-ref', '--no-deref', 'HEAD', commit]);

  mkdirSync(join(top, context.prefix), { recursive: true });
  shareIndex(worktree, gitDirectory);
  // A file committed with line endings that .gitattributes forbids looks changed even now, and is nobody's work.
  const generated = status.entries.filter(({ path, file }) =>
    file === 'untracked' ? Object.hasOwn(record.generated, path) : file !== 'same' && !kept.has(path),
  );
  updateRecord(notes, {
    tree,
    placed: placeLocalFiles(worktree, local, record.placed),
    generated: stampsOf(top, generated),
    ignored: noteIgnored(top, record, status.ignored, 'tool'),
  });
  return gitDirectory;
}

async function restore(worktree: Worktree, commit: string, isStray: (entry: Entry) => boolean): Promise<Status> {
  const { context, top, notes, git } = worktree;
  const force = ['checkout', '-q', '-f', '--detach', commit];
  if (!(await git.attempt(force)).ok) {
    // A full disk can tear the index, which holds nothing that the commit does not.
    rmSync(join(notes, 'index'), { force: true });
    await git.run(force);
  }
  await fillSubmodules(top, context.top, context.laneEnv);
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

/** No commit holds an empty folder, so gates that pass thanks to one would fail on a fresh clone. */
export async function removeEmptyFolders({ git, top, notes }: Worktree): Promise<void> {
  const record = readRecord(notes);
  const untracked = await git.list(['ls-files', '-z', '--others', '--directory', '--exclude-standard']);
  const folders = untracked.filter((path) => path.endsWith('/'));
  for (const folder of folders) {
    if (isToolOutput(record, folder) || record.ignored[folder] || !existsSync(join(top, folder))) continue;
    const inner = readdirSync(join(top, folder), { withFileTypes: true }).filter((entry) => entry.isDirectory());
    folders.push(...inner.map(({ name }) => `${folder}${name}/`));
    removeIfEmpty(top, folder);
  }
}

/** Whether the file is as the harness or setup left it, or is one that never enters a commit. */
function isOurs({ top, context }: Worktree, record: LaneRecord, { path, file }: Pick<Entry, 'path' | 'file'>): boolean {
  if (Object.hasOwn(record.placed, path)) return true;
  if (Object.hasOwn(record.generated, path)) return record.generated[path] === stampOf(join(top, path));
  return file === 'untracked' && (isToolOutput(record, path) || context.copy.some((copied) => isInside(path, copied)));
}

export async function isTouched(worktree: Worktree): Promise<boolean> {
  const { git, top, notes } = worktree;
  if (!gitDirectoryOf(worktree)) return true;
  const record = readRecord(notes);
  const { detachedAt, entries } = await readStatus(git, WHOLE);
  return (
    detachedAt !== record.commit ||
    entries.some((entry) => entry.isStaged || !isOurs(worktree, record, entry)) ||
    Object.entries(record.placed).some(([path, { copy }]) => copy !== stampOf(join(top, path)))
  );
}

/** The lane's files as a tree, less what may not be committed. */
export async function saveTree(worktree: Worktree, base: string): Promise<string> {
  const { top, notes, git } = worktree;
  const known = readRecord(notes);
  // Files that a crash left half checked out are nobody's work.
  if (known.commit !== null && known.tree === null) await checkOut(worktree, known.commit);
  await attach(worktree, known.commit ?? base);
  if (!existsSync(join(notes, 'index'))) {
    await git.run(['read-tree', known.commit ?? base]);
    await git.attempt(['checkout-index', '-a', '-q']);
  }

  // If staging fails halfway, the index matches no tree, and the next checkout must not take it for clean.
  const record = updateRecord(notes, { tree: 'being staged' });
  const { entries, ignored } = await stageFiles(git, (entry) => !isOurs(worktree, record, entry), WHOLE);
  const tree = await git.run(['write-tree']);
  // Lucy may have installed by her manifests, and the next feature here may not have them.
  const isStale = entries.some((entry) => isManifest(entry.path) && !isOurs(worktree, record, entry));
  updateRecord(notes, {
    commit: record.commit ?? base,
    tree,
    ignored: noteIgnored(top, record, ignored, 'turn'),
    setup: isStale ? null : record.setup,
  });
  return dropForbidden(worktree, base, tree);
}

/** Takes back changes to the board and to files from the checkout, which a hook or a commit by hand may have made too. */
export function dropForbidden({ context, notes }: Worktree, base: string, tree: string): Promise<string> {
  const { placed } = readRecord(notes);
  return context.history.without(base, tree, ({ path }) => context.isShared(path) || Object.hasOwn(placed, path));
}

/** Notes what setup left, such as a lock file, so that it does not pass for Lucy's work. */
export async function noteSetupOutput({ git, top, notes }: Worktree): Promise<void> {
  const record = readRecord(notes);
  const { entries, ignored } = await readStatus(git, WHOLE);
  const made = entries.filter(
    ({ path, file }) =>
      file !== 'same' && !Object.hasOwn(record.placed, path) && !(file === 'untracked' && isToolOutput(record, path)),
  );
  updateRecord(notes, { generated: stampsOf(top, made), ignored: noteIgnored(top, record, ignored, 'tool') });
}

function stampsOf(top: string, entries: Entry[]): Record<string, string> {
  return Object.fromEntries(entries.map(({ path }) => [path, stampOf(join(top, path))]));
}
