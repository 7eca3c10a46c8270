import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { DATA_FOLDER } from '../../storage/project.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { isInstalled } from '../../workspace/generated-files.ts';
import { type Git, gitIn, NO_HOOKS, settings } from '../../workspace/git.ts';
import { type FileStatus, stageFiles } from '../../workspace/status.ts';
import type { Lane } from '../../workspace/workspace.ts';

const NAME = { GIT_AUTHOR_NAME: 'harness', GIT_COMMITTER_NAME: 'harness' };
const EMAIL = { GIT_AUTHOR_EMAIL: 'harness@localhost', GIT_COMMITTER_EMAIL: 'harness@localhost' };
/** Each of these would have git write beside the user's index, or leave files out of ours. */
const PLAIN_INDEX = ['core.splitIndex=false', 'core.fsmonitor=false', 'core.untrackedCache=false'];

/** The user's files as they are now, as a commit. The checkout is a scratch lane's, so new objects go to that lane. */
export async function commitOfCheckout({ git, history, home, top, gitDirectory }: Checkout): Promise<string> {
  const [theirs, index] = [join(gitDirectory, 'index'), join(home, 'checkout-index')];
  // Git judges from the index's date which files to read again.
  if (existsSync(theirs)) cpSync(theirs, index, { preserveTimestamps: true });
  const aim = { GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: '0' };
  const staging = gitIn(top, { ...git.env, ...aim }, [...NO_HOOKS, ...settings(...PLAIN_INDEX)]);
  await stageFiles(staging, isWork);

  const [tree, head] = await Promise.all([staging.run(['write-tree', '--missing-ok']), history.readCommit('HEAD')]);
  return tree === head.tree ? head.id : commitOfTree(git, tree, head.id);
}

/** The scratch lane's files as they are now. */
export async function commitOfLane({ git }: Lane, checkout: Checkout, parent: string): Promise<string> {
  await stageFiles(git, isWork);
  return commitOfTree(checkout.git, await git.run(['write-tree']), parent);
}

/** The user need not have told git who they are. */
export function commitOfTree(git: Git, tree: string, parent: string): Promise<string> {
  const commit = ['commit-tree', '--no-gpg-sign', '-p', parent, '-m', 'Uncommitted work', tree];
  return git.run(commit, { env: { ...NAME, ...EMAIL } });
}

function isWork({ path, file }: FileStatus): boolean {
  return file !== 'untracked' || !(isInstalled(`${path}/`) || path.split('/').includes(DATA_FOLDER));
}
