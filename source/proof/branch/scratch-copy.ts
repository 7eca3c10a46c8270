// A repository of our own that borrows the user's objects. Nothing is written to their checkout or their `.git`.

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import { DATA_FOLDER } from '../../storage/project.ts';
import { safeName } from '../../text/names.ts';
import { isInstalled } from '../../workspace/generated-files.ts';
import { type Git, gitIn, NO_HOOKS, settings } from '../../workspace/git.ts';
import { NO_PUSH } from '../../workspace/lanes/git-config.ts';
import { fillSubmodules } from '../../workspace/lanes/submodules.ts';
import type { Location } from '../../workspace/repository.ts';
import { stageFiles } from '../../workspace/status.ts';

const NAME = { GIT_AUTHOR_NAME: 'harness', GIT_COMMITTER_NAME: 'harness' };
const EMAIL = { GIT_AUTHOR_EMAIL: 'harness@localhost', GIT_COMMITTER_EMAIL: 'harness@localhost' };
/** Each of these would have git write beside the user's index, or leave files out of ours. */
const PLAIN_INDEX = ['core.splitIndex=false', 'core.fsmonitor=false', 'core.untrackedCache=false'];

export interface ScratchCopy {
  /** At the top of the copy. */
  git: Git;
  /** The user's files as they are now, committed or not. */
  candidate: string;
  checkOut(commit: string): Promise<void>;
}

export async function makeScratchCopy(user: Location, folder: string, env: Environment): Promise<ScratchCopy> {
  const top = join(folder, safeName(basename(user.top)));
  const gitDirectory = join(top, '.git');
  const theirs = gitIn(user.top, env, NO_HOOKS);
  mkdirSync(top);
  const git = gitIn(top, env, NO_HOOKS);
  await git.run([
    'init',
    '-q',
    '--template=',
    `--object-format=${await theirs.run(['rev-parse', '--show-object-format'])}`,
  ]);
  writeFileSync(join(gitDirectory, 'objects/info/alternates'), `${join(user.commonDirectory, 'objects')}\n`);
  for (const path of ['info/exclude', 'info/attributes', 'shallow', 'git-crypt'])
    if (existsSync(join(user.commonDirectory, path)))
      cpSync(join(user.commonDirectory, path), join(gitDirectory, path), { recursive: true, dereference: true });

  // Their config has the filters and line endings. What follows the include overrides it.
  await git.run(['config', 'include.path', join(user.commonDirectory, 'config')]);
  const overrides = `[core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\n[url "${NO_PUSH}"]\npushInsteadOf =\n`;
  writeFileSync(join(gitDirectory, 'config'), overrides, { flag: 'a' });
  await git.run(['config', 'lfs.storage', join(user.commonDirectory, 'lfs')]);
  // Builds call `git describe`, and diff against origin/main.
  const refs = await theirs.run([
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    'refs/heads',
    'refs/tags',
    'refs/remotes',
  ]);
  writeFileSync(join(gitDirectory, 'packed-refs'), refs && `${refs}\n`);

  const head = await theirs.run(['rev-parse', 'HEAD']);
  const tree = await treeOfCheckout(user, gitDirectory, env);
  const commit = ['commit-tree', '--no-gpg-sign', '-p', head, '-m', 'Uncommitted work', tree];
  const isCommitted = tree === (await git.run(['rev-parse', `${head}^{tree}`]));
  return {
    git,
    candidate: isCommitted ? head : await git.run(commit, { env: { ...NAME, ...EMAIL } }),
    async checkOut(wanted) {
      await git.run(['checkout', '-q', '-f', '--detach', wanted]);
      await fillSubmodules(top, user.top, env);
    },
  };
}

/** Git runs in the checkout, but with a copy of its index, and writes new objects to our repository. */
async function treeOfCheckout(user: Location, gitDirectory: string, env: Environment): Promise<string> {
  const [theirs, index] = [join(user.gitDirectory, 'index'), join(gitDirectory, 'checkout-index')];
  // Git judges from the index's date which files to read again.
  if (existsSync(theirs)) cpSync(theirs, index, { preserveTimestamps: true });
  const aim = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(gitDirectory, 'objects'), GIT_OPTIONAL_LOCKS: '0' };
  const git = gitIn(user.top, { ...env, ...aim }, [...NO_HOOKS, ...settings(...PLAIN_INDEX)]);
  const isOurs = (path: string) => isInstalled(`${path}/`) || path.split('/').includes(DATA_FOLDER);
  await stageFiles(git, ({ path, file }) => file !== 'untracked' || !isOurs(path));
  return git.run(['write-tree', '--missing-ok']);
}
