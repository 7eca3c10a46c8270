import { UsageError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { amendBoard } from './board-edits.ts';
import { branchesOf } from './branches.ts';
import { type Checkout, type CheckoutOptions, openCheckout, projectPath } from './checkout.ts';
import { countLines } from './count-lines.ts';
import { findFeature, findReverts } from './find-feature.ts';
import { literal } from './git.ts';
import { patchOf } from './history.ts';
import { listStored } from './installs/store.ts';
import { commitEdit, commitFiles, land, type Target } from './landing.ts';
import { findIdleLanes } from './lanes/idle.ts';
import { openInPlaceLane } from './lanes/in-place.ts';
import { openLanes } from './lanes/lane.ts';
import { removeLanes } from './lanes/remove.ts';
import { takeOverWorktrees } from './lanes/take-over.ts';
import { startMerge } from './merge.ts';
import { findMigrationClashes } from './migrations.ts';
import { recordChange } from './recorded-change.ts';
import { BASE_REF } from './remote.ts';
import { currentBranch, headCommit } from './repository.ts';
import { SNAPSHOT_BRANCH, takeInFiles } from './snapshot.ts';
import { takeOut } from './take-out.ts';
import { findViolations } from './violations.ts';
import { findWeakenedChecks } from './weakened-checks.ts';
import type { Landing, Workspace } from './workspace.ts';

const DOCUMENT =
  /\.(md|markdown|rst|adoc|pdf|png|jpe?g|gif|svg)$|(?<!requirements[^/]*|CMakeLists)\.txt$|(^|\/)(LICEN[CS]E|COPYING|NOTICE|README|\.git(ignore|attributes|keep)|\.editorconfig)$|^\.(claude|opencode|codex|gemini|taskmaster)\//i;

interface WorkspaceOptions extends CheckoutOptions {
  /** From `--branch`. */
  branch: string | null;
  /** The branch that a resumed run began on; null for the current one. */
  target: string | null;
  /** Work starts from the forge's default branch, and nothing lands. */
  startsFromForge?: boolean;
}

/** Call this while holding the project's lock. It first waits for any merge that a killed runner left running. */
export async function openWorkspace(project: Project, options: WorkspaceOptions): Promise<Workspace> {
  const checkout = await openCheckout(project, options);
  const { vcs, git, history, prefix, inTurn } = checkout;
  const branches = branchesOf(checkout);
  const target = vcs === 'git' ? await chooseTarget(checkout, options) : privateTarget(checkout, options);
  await takeOverWorktrees(checkout);
  const targetRef = options.startsFromForge ? BASE_REF : `refs/heads/${target.branch}`;
  const inPlace = () => openInPlaceLane(checkout);
  const lanes = vcs === 'off' ? { lane: inPlace, gateLane: inPlace } : openLanes(checkout);

  return {
    ...branches,
    vcs,
    repository: { git, prefix },
    lanesFolder: checkout.lanesFolder,
    target: vcs === 'git' ? target.branch : null,
    head: () => (vcs === 'git' ? target.tip() : inTurn(target.tip)),
    treeOf: history.treeOf,
    ...lanes,
    isLanded: (commit) => history.contains(targetRef, commit),
    findFeature: (feature) => findFeature(checkout, targetRef, feature),
    findReverts: (since) => findReverts(checkout, targetRef, since),
    async recordChange(landed) {
      // Nobody rewrites the private repository.
      if (vcs === 'git' && landed.commit !== landed.base) await recordChange(checkout, landed);
    },
    takeOut: (lane, request) => takeOut(checkout, lanes.lane(lane), request),
    async pathsChangedSince(earlier, head) {
      if (!(await history.contains(head, earlier))) return null;
      return new Set((await history.changes(earlier, head)).map(({ path }) => projectPath(checkout, path)));
    },
    // The snapshot does not follow the board.
    amendBoard: async (commit, edit) => (vcs === 'git' ? amendBoard(checkout, commit, edit) : commit),
    land: (commit, edit) =>
      inTurn(() => (vcs === 'off' ? recordLanding(checkout, commit) : land(checkout, target, commit, edit))),
    startMerge: (lane, request) => startMerge(checkout, lanes.lane(lane), request),
    commitMerge: history.commitMerge,
    commitEdit: (edit, message) => inTurn(() => commitEdit(checkout, target, edit, message)),
    async holdSameCode(tree, otherTree) {
      // Git may have pruned the tree from before a rebase.
      const changes = await history.treeChanges(tree, otherTree).catch(() => null);
      return changes?.every(({ path }) => checkout.isShared(path)) ?? false;
    },
    changedFiles: async (from, to) =>
      (await history.changes(from, to)).map(({ path, added, removed }) => ({
        path: projectPath(checkout, path),
        added,
        removed,
      })),
    async diff(from, to) {
      const staysInside =
        prefix !== '' && (await history.changes(from, to)).every(({ path }) => path.startsWith(prefix));
      return patchOf(git, from, to, staysInside ? [`--relative=${prefix}`] : []);
    },
    countLines: (commit, cited) => countLines(checkout, commit, cited),
    violations: (base, commit, policy) => findViolations(checkout, base, commit, policy),
    migrationClashes: (base, commit, unmerged = []) => findMigrationClashes(checkout, base, commit, unmerged),
    weakenedChecks: (base, commit, gateCommands) => findWeakenedChecks(checkout, base, commit, gateCommands),
    mentions: async (commit, text) => (await git.attempt(['grep', '-qIF', '-e', text, commit, '--'])).ok,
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
      return paths.every((path) => checkout.isShared(path) || DOCUMENT.test(path.slice(prefix.length)));
    },
    async commitFiles(files, message) {
      if (vcs === 'git') await inTurn(() => commitFiles(checkout, target, files, message));
    },
    idleLanes: (inUse) => findIdleLanes(checkout, inUse),
    storedInstalls: () => listStored(checkout.installs),
    removeLanes: (name) => removeLanes(checkout, name),
  };
}

async function chooseTarget(checkout: Checkout, options: WorkspaceOptions): Promise<Target> {
  const { git, top } = checkout;
  if (options.startsFromForge)
    return {
      branch: "the forge's default branch",
      isNamed: true,
      tip: () => git.run(['rev-parse', '--verify', BASE_REF]),
    };
  const { branchTip } = branchesOf(checkout);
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

function privateTarget(checkout: Checkout, { branch }: WorkspaceOptions): Target {
  if (branch !== null)
    throw new UsageError(`--branch needs git, but this run uses --vcs ${checkout.vcs}. Leave it out.`);
  return { branch: SNAPSHOT_BRANCH, isNamed: false, tip: () => takeInFiles(checkout) };
}

/** The files are in place already. The private branch only has to remember that the commit counts as landed. */
async function recordLanding(checkout: Checkout, commit: string): Promise<Landing> {
  const { git, history } = checkout;
  const tip = await takeInFiles(checkout);
  if (!(await history.contains(tip, commit))) {
    const joined = await history.commitTree(await history.treeOf(tip), [tip, commit], 'Record a feature');
    await git.run(['update-ref', `refs/heads/${SNAPSHOT_BRANCH}`, joined]);
  }
  return { kind: 'landed' };
}
