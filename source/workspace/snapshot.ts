import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { lockHolder } from '../storage/lock.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { isInside } from '../text/names.ts';
import type { Checkout } from './checkout.ts';
import { INSTALLED_FOLDERS } from './generated-files.ts';
import { gitIn, hookSwitches, NO_HOOKS, nulTerminated } from './git.ts';
import { isAllowed, staysOutOfSnapshot } from './policy.ts';
import { type FileStatus, stageFiles } from './status.ts';

export const SNAPSHOT_BRANCH = 'snapshot';
const SNAPSHOT_REF = `refs/heads/${SNAPSHOT_BRANCH}`;
const SETTINGS = `
[user]
name = harness
email = harness@localhost
[commit]
gpgSign = false
[merge]
verifySignatures = false
[core]
hooksPath = /dev/null
fsmonitor = false
`;

export function privateGitDirectory({ home }: Project): string {
  return join(home, 'snapshot.git');
}

/** Creates the private repository if it is missing, and clears what a crash left in it. */
export async function preparePrivateRepository(project: Project): Promise<void> {
  const directory = privateGitDirectory(project);
  const isInUse = ![null, process.pid].includes(lockHolder(project.home));
  if (isInUse && existsSync(directory)) return;
  if (!existsSync(directory)) {
    const draft = `${directory}.new`;
    rmSync(draft, { recursive: true, force: true });
    await gitIn(project.home, undefined, NO_HOOKS).run([
      'init',
      '-q',
      '--bare',
      '--template=',
      `--initial-branch=${SNAPSHOT_BRANCH}`,
      draft,
    ]);
    writeFileSync(join(draft, 'config'), SETTINGS, { flag: 'a' });
    mkdirSync(join(draft, 'info'), { recursive: true });
    // The user's bytes go in and come out unchanged, whatever their git settings are.
    writeFileSync(join(draft, 'info/attributes'), '* -text -filter -ident -working-tree-encoding\n');
    renameSync(draft, directory);
  }
  const builds = ['Cargo.toml', 'pom.xml'].some((name) => existsSync(join(project.root, name))) ? ['target'] : [];
  const environments = existsSync(join(project.root, 'venv/pyvenv.cfg')) ? ['/venv'] : [];
  const folders = [...INSTALLED_FOLDERS, ...builds, ...environments].map((name) => `${name}/\n`);
  writeFileSync(join(directory, 'info/exclude'), `${folders.join('')}.DS_Store\n`);
  for (const folder of [directory, join(directory, 'refs/heads')]) {
    for (const name of readdirSync(folder)) if (name.endsWith('.lock')) rmSync(join(folder, name), { force: true });
  }
  // A folder without git runs none of the user's hooks, and their global config may define some.
  const git = gitIn(directory);
  for (const key of await hookSwitches(git)) await git.run(['config', '--file', 'config', key, 'false']);
}

/** The user's files as they are now, as a tree. Call it inside `inTurn`. */
export async function snapshotTree(checkout: Checkout): Promise<string> {
  const { vcs, git, top, home, copy, config, isShared } = checkout;
  const isCopied = picomatch(copy, { dot: true });
  const keptOut = [DATA_FOLDER, relative(top, home), ...copy];
  // The board changes with every step. If the snapshot followed it, every feature would need a rebase.
  const isWanted = ({ path, file }: FileStatus) =>
    file === 'untracked' ? !isCopied(path) && !keptOut.some((folder) => isInside(path, folder)) : !isShared(path);
  // With no lanes there is no copy to keep a secret from, and the policy has to see an agent's edits to one.
  const isPrivate = (path: string) =>
    vcs === 'snapshot' && staysOutOfSnapshot(path) && !isAllowed(path, config().policy.allow);
  // An older snapshot may hold such files. This takes them out of the index, and leaves them on disk.
  const taken = (await git.list(['ls-files', '-z'])).filter(isPrivate);
  if (taken.length > 0)
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], { input: nulTerminated(taken) });
  await stageFiles(git, (entry) => isWanted(entry) && !isPrivate(entry.path));
  return git.run(['write-tree']);
}

/** Commits the user's files to the private branch if they have changed, and returns its tip. Call it inside `inTurn`. */
export async function takeInFiles(checkout: Checkout): Promise<string> {
  const { git, history } = checkout;
  const [tree, tip] = await Promise.all([
    snapshotTree(checkout),
    git.attempt(['rev-parse', '-q', '--verify', SNAPSHOT_REF]),
  ]);
  if (tip.ok && (await history.treeOf(tip.stdout)) === tree) return tip.stdout;
  const commit = await history.commitTree(tree, tip.ok ? [tip.stdout] : [], "Take in the project's files");
  await git.run(['update-ref', SNAPSHOT_REF, commit]);
  return commit;
}
