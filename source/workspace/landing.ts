import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInside } from '../text/names.ts';
import { nameSome } from '../text/quantities.ts';
import { boardFiles, commitBoardEdit, editOnDisk, stagingAround } from './board-edits.ts';
import { type Checkout, projectPath } from './checkout.ts';
import { operationUnderWay } from './checkout-view.ts';
import { lackOfRoom } from './disk-room.ts';
import { literal, MOST_PATHSPECS, NO_HOOKS } from './git.ts';
import type { FileChange } from './history.ts';
import { guardAlone, landingHooks } from './landing-hooks.ts';
import { runShielded } from './shielded.ts';
import { type FileStatus, readOnly, readStatus } from './status.ts';
import type { BoardEdit, Landing } from './workspace.ts';

export interface Target {
  branch: string;
  /** It was named by `--branch`, so it need not be checked out. */
  isNamed: boolean;
  tip(): Promise<string>;
}

const MERGE = ['merge', '-q', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
const LOCK_WAITS_MS = [50, 100, 200, 400, 800, 1600];

/** `locked`: another git command holds a lock, which it may soon release. */
type Try = Landing | { kind: 'locked'; reason: string };

const clash = (reason: string): Landing => ({ kind: 'clash', reason });

/** Tries again while git is locked, as it is for moments by editors and prompts. Call it inside `inTurn`. */
export async function land(checkout: Checkout, target: Target, commit: string, edit?: BoardEdit): Promise<Landing> {
  for (const wait of LOCK_WAITS_MS) {
    const landing = await tryLanding(checkout, target, commit, edit);
    if (landing.kind !== 'locked') return landing;
    await sleep(wait);
  }
  const landing = await tryLanding(checkout, target, commit, edit);
  return landing.kind === 'locked' ? clash(landing.reason) : landing;
}

async function tryLanding(checkout: Checkout, target: Target, commit: string, edit?: BoardEdit): Promise<Try> {
  const { history } = checkout;
  const [tip, isCheckedOut] = await Promise.all([target.tip(), isOnBranch(checkout, target.branch)]);
  // Only a child of the tip may land: any other descendant would bring back commits that the user has dropped.
  if ((await history.readCommit(commit)).parents[0] !== tip) {
    return { kind: (await history.contains(tip, commit)) ? 'landed' : 'moved' };
  }
  if (!isCheckedOut && target.isNamed) return moveBranch(checkout, target, tip, commit);

  const operation = operationUnderWay(checkout.gitDirectory);
  if (operation) return clash(`A ${operation} is under way in your checkout. Finish or abort it.`);
  if (!isCheckedOut) return clash(`Your checkout has left ${target.branch}, where this run lands. Switch back to it.`);
  // A merge that runs out of room leaves half a feature in the checkout.
  const lack = lackOfRoom(checkout.top);
  if (lack) return clash(lack);
  const lock = lockInTheWay(checkout, target);
  if (lock) return { kind: 'locked', reason: lock };

  const changes = await history.changes(tip, commit);
  const { branch } = target;
  const [hooks, { entries }] = await Promise.all([
    landingHooks(checkout, { branch, from: tip }, changes),
    readStatus(readOnly(checkout.git), ['--ignore-submodules=all', '--', ...pathsToCheck(checkout, changes)]),
  ]);
  const board = edit ? boardFiles(checkout, edit, changes, entries) : [];
  const others = entries.filter(({ path }) => board.every(({ change }) => change.path !== path));
  const obstacle = workInTheWay(checkout, others, changes);
  if (obstacle) return clash(obstacle);

  const { ok, output } = await runShielded(checkout, [...hooks, ...MERGE, commit], {
    branch,
    bracket: edit && (await stagingAround(checkout, edit, board)),
    merge: { from: tip, to: commit },
  });
  const [outcome, isStillOn] = await Promise.all([
    outcomeOf(checkout, target, { tip, commit, output }),
    isOnBranch(checkout, branch),
  ]);
  if (!ok && !isStillOn) return tryLanding(checkout, target, commit, edit);
  if (edit && isStillOn && outcome.kind === 'landed') await editOnDisk(checkout, edit, board);
  return outcome;
}

/** Believes the branch, not git's exit code. */
async function outcomeOf(
  checkout: Checkout,
  target: Target,
  { tip, commit, output }: Record<'tip' | 'commit' | 'output', string>,
): Promise<Try> {
  const now = await checkout.git.run(['rev-parse', '--verify', `refs/heads/${target.branch}`]);
  if (await checkout.history.contains(now, commit)) return { kind: 'landed' };
  if (now !== tip) return { kind: 'moved' };
  return {
    kind: output.includes('.lock') ? 'locked' : 'clash',
    reason: `Git would not move ${target.branch}: ${output}`,
  };
}

async function moveBranch(checkout: Checkout, target: Target, tip: string, commit: string): Promise<Try> {
  const { git, gitDirectory, home } = checkout;
  const ref = `refs/heads/${target.branch}`;
  const isBeingRebased = ['rebase-merge', 'rebase-apply']
    .map((folder) => join(gitDirectory, folder, 'head-name'))
    .some((file) => existsSync(file) && readFileSync(file, 'utf8').trim() === ref);
  if (isBeingRebased) return clash(`A rebase of ${target.branch} is under way in your checkout. Finish or abort it.`);
  const worktree = await git.run(['for-each-ref', '--format=%(worktreepath)', ref]);
  if (worktree !== '' && !isInside(worktree, home)) {
    return clash(`${target.branch} is checked out in ${worktree}. Switch to another branch there.`);
  }
  const { stderr } = await git.attempt(['update-ref', '-m', 'harness: land', ref, commit, tip]);
  return outcomeOf(checkout, target, { tip, commit, output: stderr });
}

async function isOnBranch({ git }: Checkout, branch: string): Promise<boolean> {
  return (await git.attempt(['symbolic-ref', '-q', 'HEAD'])).stdout === `refs/heads/${branch}`;
}

/** Git takes the branch's lock last, after it has changed the files, so we look first. */
function lockInTheWay({ gitDirectory, commonDirectory }: Checkout, { branch }: Target): string | undefined {
  const locks = [
    ...['index', 'HEAD', 'ORIG_HEAD'].map((name) => join(gitDirectory, `${name}.lock`)),
    join(commonDirectory, 'refs/heads', `${branch}.lock`),
  ];
  const lock = locks.find((file) => existsSync(file));
  return lock && `Git's lock ${lock} exists. If no git command is running, remove it.`;
}

/** A look at these paths alone spares a scan of the whole checkout. A file may stand where a new folder is to go. */
function pathsToCheck({ top }: Checkout, changes: FileChange[]): string[] {
  if (changes.length > MOST_PATHSPECS) return [];
  const isFolder = (path: string) =>
    path === '.' || (existsSync(join(top, path)) && lstatSync(join(top, path)).isDirectory());
  const outermost = (path: string): string => (isFolder(dirname(path)) ? path : outermost(dirname(path)));
  return literal(changes.map(({ path }) => outermost(path)));
}

function workInTheWay(checkout: Checkout, entries: FileStatus[], changes: FileChange[]): string | undefined {
  // A merge that changed the files but could not move the branch leaves them staged, exactly as they are to land.
  const isInTheWay = ({ path, file, blob }: FileStatus) =>
    changes.some((change) =>
      change.path === path
        ? !(file === 'same' && blob === change.after.id)
        : file !== 'same' && (isInside(path, change.path) || isInside(change.path, path.replace(/\/$/, ''))),
    );
  const paths = [...new Set(entries.filter(isInTheWay).map(({ path }) => projectPath(checkout, path)))];
  if (paths.length === 0) return undefined;
  return `You have uncommitted changes to ${nameSome(paths)}, which this feature also changes. Commit them or set them aside.`;
}

/** Commits with hooks off, since a hook's `git add -u` would sweep in the user's work. Call it inside `inTurn`. */
export async function commitFiles(checkout: Checkout, target: Target, files: string[], message: string): Promise<void> {
  const { git, top, prefix } = checkout;
  const paths = files
    .map((file) => relative(top, resolve(top, prefix, file)))
    .filter((path) => !path.startsWith('../'));
  if (paths.length === 0 || operationUnderWay(checkout.gitDirectory) || !(await isOnBranch(checkout, target.branch)))
    return;
  const { entries } = await readStatus(readOnly(git), ['--', ...literal(paths)]);
  if (entries.length === 0) return;
  const pathsOf = (some: FileStatus[]) => literal(some.map(({ path }) => path));
  const untracked = pathsOf(entries.filter(({ file }) => file === 'untracked'));
  const hooks = await guardAlone(checkout, { branch: target.branch });
  for (const wait of LOCK_WAITS_MS) {
    if (untracked.length > 0) await runShielded(checkout, [...NO_HOOKS, 'add', '--intent-to-add', '--', ...untracked]);
    const commit = [...hooks, 'commit', '-q', '--only', '-m', message, '--', ...pathsOf(entries)];
    const { ok, output } = await runShielded(checkout, commit, { branch: target.branch });
    if (ok) return;
    if (!output.includes('.lock')) break;
    await sleep(wait);
  }
  if (untracked.length > 0)
    await runShielded(checkout, [...NO_HOOKS, 'rm', '-q', '--cached', '--ignore-unmatch', '--', ...untracked]);
}

/** Call it inside `inTurn`. */
export async function commitEdit(checkout: Checkout, target: Target, edit: BoardEdit, message: string) {
  for (;;) {
    const tip = await target.tip();
    const commit = await commitBoardEdit(checkout, tip, edit, message);
    const landing = commit === tip ? null : await land(checkout, target, commit, edit);
    if (landing?.kind !== 'moved') return landing?.kind === 'clash' ? landing.reason : null;
  }
}
