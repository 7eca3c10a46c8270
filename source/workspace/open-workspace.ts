import { UsageError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { branchesOf } from './branches.ts';
import { type Context, projectPath } from './context.ts';
import { literal } from './git.ts';
import { patchOf } from './history.ts';
import { commitFiles, land, type Target } from './landing.ts';
import { openInPlaceLane } from './lanes/in-place.ts';
import { openLane } from './lanes/lane.ts';
import { removeLanes, worktreeOf } from './lanes/worktree.ts';
import { type ContextOptions, openContext } from './open-context.ts';
import { currentBranch, headCommit } from './repository.ts';
import { SNAPSHOT_BRANCH, takeInFiles } from './snapshot.ts';
import { findViolations } from './violations.ts';
import { findWeakenedChecks } from './weakened-checks.ts';
import type { Landing, Workspace } from './workspace.ts';

const DOCUMENT =
  /\.(md|markdown|rst|adoc|pdf|png|jpe?g|gif|svg)$|(?<!requirements[^/]*|CMakeLists)\.txt$|(^|\/)(LICEN[CS]E|COPYING|NOTICE|README|\.git(ignore|attributes|keep)|\.editorconfig)$|^\.(claude|opencode|codex|gemini|taskmaster)\//i;

interface Options extends ContextOptions {
  /** From `--branch`. */
  branch: string | null;
  /** The branch that a resumed run began on; null for the current one. */
  target: string | null;
}

/** Call this while holding the project's lock. It first waits for any merge that a killed runner left running. */
export async function openWorkspace(project: Project, options: Options): Promise<Workspace> {
  const context = await openContext(project, options);
  const { vcs, git, history, prefix, inTurn } = context;
  const branches = branchesOf(context);
  const target = vcs === 'git' ? await chooseTarget(context, options) : privateTarget(context, options);

  return {
    ...branches,
    vcs,
    target: vcs === 'git' ? target.branch : null,
    head: () => (vcs === 'git' ? target.tip() : inTurn(target.tip)),
    treeOf: history.treeOf,
    lane: (name) => (vcs === 'off' ? openInPlaceLane(context) : openLane(worktreeOf(context, name))),
    isLanded: (commit) => history.contains(`refs/heads/${target.branch}`, commit),
    land: (commit) => inTurn(() => (vcs === 'off' ? recordLanding(context, commit) : land(context, target, commit))),
    holdSameCode: async (tree, otherTree) =>
      (await history.treeChanges(tree, otherTree)).every(({ path }) => context.isShared(path)),
    changedFiles: async (from, to) =>
      (await history.changes(from, to)).map(({ path, added, removed }) => ({
        path: projectPath(context, path),
        added,
        removed,
      })),
    async diff(from, to) {
      const staysInside =
        prefix !== '' && (await history.changes(from, to)).every(({ path }) => path.startsWith(prefix));
      return patchOf(git, from, to, staysInside ? [`--relative=${prefix}`] : []);
    },
    violations: (base, commit, policy) => findViolations(context, base, commit, policy),
    weakenedChecks: (base, commit, gateCommands) => findWeakenedChecks(context, base, commit, gateCommands),
    async isNewProject(commit) {
      const paths = await git.list([
        'ls-tree',
        '-r',
        '-z',
        '--name-only',
        commit,
        '--',
        ...literal(prefix ? [prefix] : []),
      ]);
      return paths.every((path) => context.isShared(path) || DOCUMENT.test(path.slice(prefix.length)));
    },
    async commitFiles(files, message) {
      if (vcs === 'git') await inTurn(() => commitFiles(context, target, files, message));
    },
    removeLanes: (name) => removeLanes(context, name),
  };
}

async function chooseTarget(context: Context, options: Options): Promise<Target> {
  const { git, top } = context;
  const { branchTip } = branchesOf(context);
  const branch = options.branch ?? options.target ?? (await currentBranch(top));
  if (branch === null) {
    throw new UsageError('HEAD is detached, so there is no branch to land on. Switch to one, or pass --branch NAME.');
  }
  if ((await git.attempt(['check-ref-format', '--branch', branch])).stdout !== branch) {
    throw new UsageError(`"${branch}" is not a name that git takes for a branch. Give --branch another.`);
  }
  if ((await branchTip(branch)) === null) {
    if ((await headCommit(top)) === null) {
      throw new UsageError('This repository has no commits yet. Make a first commit, or pass --vcs snapshot.');
    }
    if (options.branch !== null)
      await git.run(['update-ref', '-m', 'harness: create', `refs/heads/${branch}`, 'HEAD', '']);
  }
  const tip = async () => {
    const commit = await branchTip(branch);
    if (commit !== null) return commit;
    throw new UsageError(
      `The branch ${branch}, where this run lands, is gone. Create it again, or pass --branch NAME.`,
    );
  };
  await tip();
  return { branch, isNamed: options.branch !== null, tip };
}

function privateTarget(context: Context, { branch }: Options): Target {
  if (branch !== null)
    throw new UsageError(`--branch needs git, but this run uses --vcs ${context.vcs}. Leave it out.`);
  return { branch: SNAPSHOT_BRANCH, isNamed: false, tip: () => takeInFiles(context) };
}

/** The files are in place already. The private branch only has to remember that the commit counts as landed. */
async function recordLanding(context: Context, commit: string): Promise<Landing> {
  const { git, history } = context;
  const tip = await takeInFiles(context);
  if (!(await history.contains(tip, commit))) {
    const joined = await history.commitTree(await history.treeOf(tip), [tip, commit], 'Record a feature');
    await git.run(['update-ref', `refs/heads/${SNAPSHOT_BRANCH}`, joined]);
  }
  return { kind: 'landed' };
}
