import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { hasCode } from '../errors.ts';
import { isInside, safeName } from '../text/names.ts';
import { readText } from '../text/read-text.ts';
import type { Checkout } from './checkout.ts';
import { settings } from './git.ts';
import { findSecrets } from './secrets.ts';
import { forgetWithheld, wholeWork, withhold } from './withheld.ts';
import type { Workspace } from './workspace.ts';

const PATIENT = settings('core.filesRefLockTimeout=3000', 'core.packedRefsTimeout=3000');

type Branches = Pick<
  Workspace,
  'freeBranch' | 'hasCommit' | 'branchTip' | 'setBranch' | 'keepWork' | 'workOn' | 'deleteBranch'
>;

export function branchesOf(checkout: Checkout): Branches {
  const { git } = checkout;
  const move = (branch: string, commit: string) =>
    git.run([...PATIENT, 'update-ref', '-m', 'harness: save', `refs/heads/${branch}`, commit]);
  const branches: Branches = {
    async freeBranch(featureId) {
      const refs = await git.run([
        'for-each-ref',
        '--format=%(refname:strip=2)',
        'refs/heads/harness',
        'refs/heads/harness-*',
      ]);
      // On macOS, two names that differ only in case are one file.
      const taken = refs.toLowerCase().split('\n');
      // Git cannot have both a branch and a folder of branches called `harness`.
      const stem = `harness${taken.includes('harness') ? '-' : '/'}${safeName(featureId)}`;
      for (let attempt = 1; ; attempt++) {
        const name = attempt === 1 ? stem : `${stem}-${attempt}`;
        if (!taken.some((other) => isInside(other, name.toLowerCase())) && claim(checkout, name)) return name;
      }
    },
    hasCommit: async (commit) => (await git.attempt(['cat-file', '-e', `${commit}^{commit}`])).ok,
    async branchTip(branch) {
      const { ok, stdout } = await git.attempt(['show-ref', '--verify', '--hash', `refs/heads/${branch}`]);
      return ok ? stdout : null;
    },
    async setBranch(branch, commit) {
      await move(branch, commit);
      forgetWithheld(checkout, branch);
    },
    async keepWork({ branch, base, commit }, policy) {
      const paths = (await findSecrets(checkout, base, commit, policy)).map(({ path }) => path);
      if (paths.length === 0) await branches.setBranch(branch, commit);
      else await move(branch, await withhold(checkout, branch, { base, commit }, paths));
    },
    async workOn({ branch, base, commit }) {
      const tip = await branches.branchTip(branch);
      // A commit outlives its branch until git prunes it.
      return tip === null ? commit : wholeWork(checkout, branch, { base, commit: tip });
    },
    async deleteBranch(branch) {
      const { file, owner } = claimOn(checkout, branch);
      // A crash may have come after an earlier deletion, and another worktree may have taken the name since.
      if ((readText(file) ?? owner) !== owner) return;
      // This refuses a branch that the user has checked out to look at. A branch left over does no harm.
      await git.attempt([...PATIENT, 'branch', '-q', '-D', '--', branch]);
      rmSync(file, { force: true });
      forgetWithheld(checkout, branch);
    },
  };
  return branches;
}

/** The worktrees and projects of a repository share its branches, and a name is journalled before its branch is made. */
function claimOn({ commonDirectory, gitDirectory, prefix }: Checkout, branch: string) {
  const file = join(commonDirectory, 'harness', 'branches', safeName(branch.toLowerCase()));
  return { file, owner: `${relative(commonDirectory, gitDirectory)}:${prefix}` };
}

/** Takes the name for this project, unless another has it. */
function claim(checkout: Checkout, branch: string): boolean {
  const { file, owner } = claimOn(checkout, branch);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(file, owner, { flag: 'wx' });
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  return readText(file) === owner;
}
