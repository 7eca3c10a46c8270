import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { DATA_FOLDER } from '../../storage/project.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { isInstalled } from '../../workspace/generated-files.ts';
import { gitIn, NO_HOOKS, settings } from '../../workspace/git.ts';
import { stageFiles } from '../../workspace/status.ts';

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
  const isOurs = (path: string) => isInstalled(`${path}/`) || path.split('/').includes(DATA_FOLDER);
  await stageFiles(staging, ({ path, file }) => file !== 'untracked' || !isOurs(path));

  const [tree, head] = await Promise.all([staging.run(['write-tree', '--missing-ok']), history.readCommit('HEAD')]);
  const commit = ['commit-tree', '--no-gpg-sign', '-p', head.id, '-m', 'Uncommitted work', tree];
  return tree === head.tree ? head.id : git.run(commit, { env: { ...NAME, ...EMAIL } });
}
