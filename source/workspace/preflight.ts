// What can be known about landing here without trying it.

import { plural } from '../text/quantities.ts';
import { gitIn } from './git.ts';
import { locateRepository } from './repository.ts';

/** This is the first git whose `merge` takes `--no-autostash`, and that has `sparse-checkout reapply`. */
const OLDEST_GIT = { major: 2, minor: 27 };

/** Why no run can work on this machine, with the fix; null if one can. */
export async function machineProblem(root: string, platform = process.platform): Promise<string | null> {
  if (platform === 'win32')
    return 'harness needs a POSIX shell and process groups, which Windows lacks. Run it in WSL: `wsl --install`.';
  const { stdout } = await gitIn(root).attempt(['--version']);
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  const isOld = (Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) < 0;
  return isOld
    ? `This is git ${version}, and landing needs ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later. Upgrade git.`
    : null;
}

/** Why git would refuse to merge our commits into the checkout, with the fix; null if it would not. */
export async function mergeProblem(root: string): Promise<string | null> {
  const isOn = async (key: string) => (await gitIn(root).attempt(['config', '--type=bool', key])).stdout === 'true';
  if (!(await isOn('merge.verifySignatures')) || (await isOn('commit.gpgSign'))) return null;
  if (!(await locateRepository(root))) return null;
  return (
    'merge.verifySignatures is on and commits are not signed, so git would refuse to land them. ' +
    'Run `git config commit.gpgSign true`, or `git config merge.verifySignatures false`.'
  );
}

/** Warns if the branch was behind its upstream at the last fetch. Null if it was not, or has none. */
export async function upstreamWarning(root: string, branch: string): Promise<string | null> {
  const format = '--format=%(upstream:short) %(upstream:track)';
  const { stdout } = await gitIn(root).attempt(['for-each-ref', format, `refs/heads/${branch}`], {
    env: { LC_ALL: 'C' },
  });
  const [, upstream, behind] = /^(\S+) .*behind (\d+)/.exec(stdout) ?? [];
  if (!upstream) return null;
  return `${branch} is ${plural(Number(behind), 'commit')} behind ${upstream}, so what lands may conflict later. \`git pull --rebase\` brings it up to date.`;
}
