import { UsageError } from '../../errors.ts';
import type { Git } from '../../workspace/git.ts';

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];

export const DEEPEN =
  'This clone is shallow. Fetch the rest with `git fetch --unshallow`, and the base branch too; in GitHub Actions, give checkout `fetch-depth: 0`.';

export async function isShallow(git: Git): Promise<boolean> {
  return (await git.run(['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** The commit at which HEAD left `named`, or else the default branch. */
export async function findBase(git: Git, named: string | undefined): Promise<string> {
  const refuse = async (problem: string, fix: string): Promise<never> => {
    throw new UsageError(`${problem} ${(await isShallow(git)) ? DEEPEN : fix}`);
  };
  if (!(await commitOf(git, 'HEAD')))
    return refuse('This branch has no commit to compare with.', 'Make a first commit.');
  const names = named === undefined ? await defaultBranches(git) : [named];
  if (names.length === 0) return refuse('No default branch was found.', 'Name the base: harness prove BASE.');

  const bases: string[] = [];
  for (const name of names) {
    const commit = await commitOf(git, name);
    if (!commit)
      return refuse(`There is no commit "${name}" here.`, 'Give a branch, a tag or a commit, such as origin/main.');
    const shared = await git.attempt(['merge-base', commit, 'HEAD']);
    if (shared.ok) bases.push(shared.stdout);
  }
  if (bases.length === 0) return refuse(`HEAD and ${names[0]} have no commit in common.`, 'Name another base.');
  if (bases.length === 1) return bases.join();
  // The local default branch may be ahead of the remote's, or behind it.
  const [latest = ''] = (await git.run(['merge-base', '--independent', ...bases])).split('\n');
  return latest;
}

async function commitOf(git: Git, name: string): Promise<string | null> {
  const { ok, stdout } = await git.attempt(['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`]);
  return ok && /^[\da-f]+$/.test(stdout) ? stdout : null;
}

/** On the default branch itself, the work is what has not been pushed. */
async function defaultBranches(git: Git): Promise<string[]> {
  const [listed, named, { stdout: current }, { stdout: configured }] = await Promise.all([
    git.run(['for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes']),
    git.run(['remote']),
    git.attempt(['symbolic-ref', '-q', 'HEAD']),
    git.attempt(['config', 'init.defaultBranch']),
  ]);
  const targets = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  const remotes = named.split('\n');
  const remote = `refs/remotes/${remotes.includes('origin') ? 'origin' : remotes[0]}`;
  const declared = targets.get(`${remote}/HEAD`)?.slice(remote.length + 1);
  const names = [declared, configured, ...USUAL_NAMES];
  for (const name of names) {
    const found = [`${remote}/${name}`, `refs/heads/${name}`].filter((ref) => name && targets.has(ref));
    if (found.length > 0) return found.length > 1 ? found.filter((ref) => ref !== current) : found;
  }
  return targets.size === 1 && targets.has(current) ? [current] : [];
}

/** The reasons in the `Proof-Accepted:` trailers of the commits since `base`. */
export async function acceptedInTrailers(git: Git, base: string): Promise<string[]> {
  const format = '--format=%(trailers:key=Proof-Accepted,valueonly,unfold)';
  const values = await git.run(['log', '--no-show-signature', format, `${base}..HEAD`, '--']);
  return values.split('\n').filter((value) => value.trim() !== '');
}
