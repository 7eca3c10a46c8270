// The jobs that open a pull request, and that take in its end.

import type { Pull } from '../../model/pulls.ts';
import { openedOf, rivalOf } from '../../model/pulls.ts';
import { landedCommit, type Receipt, type Receipts } from '../../model/receipt.ts';
import { runOf } from '../../model/state.ts';
import { joinParts } from '../../text/markdown.ts';
import type { CommitAhead } from '../../workspace/remote.ts';
import { checkpointOpened } from '../actions.ts';
import type { Needs, PullAccess } from '../job-context.ts';
import { takingUp } from './news.ts';

type PullNeeds = Needs<'journal' | 'openPullAccess' | 'signal'>;

/** The landed features among these commits that no open pull request holds. */
export function featuresIn(commits: CommitAhead[], receipts: Receipts): Receipt[] {
  return receipts
    .list()
    .flatMap(({ key }) => receipts.get(key) ?? [])
    .filter((receipt) => receipt.pullRequest?.state !== 'open' && commits.some((one) => isCommitOf(one, receipt)));
}

/** A rebase changes the commit's id, and keeps its trailer and the time at which it was written. */
export function isCommitOf({ commit, message, writtenAt }: CommitAhead, receipt: Receipt): boolean {
  const isMeanwhile = writtenAt >= receipt.startedAt - 1000 && writtenAt <= receipt.endedAt;
  return commit === landedCommit(receipt) || (isMeanwhile && message.split('\n').includes(`Feature: ${receipt.id}`));
}

/** At the end of a run with `--pr`. Its branch may also hold features that an earlier run landed. */
export async function proposeRun(context: PullNeeds & Needs<'tasks' | 'openWorkspace'>): Promise<void> {
  const { journal, tasks } = context;
  const { remote, board } = await context.openPullAccess();
  const workspace = await context.openWorkspace();
  await tasks.commit();
  const commit = await workspace.head();
  const keys = featuresIn(await remote.logAhead(commit), journal.receipts).map(({ key }) => key);
  const { branch } = runOf(journal.state).options;
  if (keys.length === 0 || branch === null) journal.record({ type: 'pull_request_needless' });
  else {
    const base = await remote.forkPoint(commit);
    journal.record({ type: 'pull_request_proposed', keys, board, hasTicks: true, branch, base, commit });
  }
}

/** Where a push would go, and the pull request that it would open. */
export async function describePush(pulls: PullAccess, pull: Pull, signal?: AbortSignal) {
  const { repository, base, fork } = pulls.access;
  const { title, body, draft } = await pulls.describe(pull);
  const branch = await remoteBranchFor(pulls, pull, signal);
  const destination =
    `This pushes ${branch} to ${fork?.repository ?? repository} (${pulls.remote.address}), and opens a ` +
    `${draft ? 'draft ' : ''}pull request into ${base} of ${repository}.`;
  return { branch, destination, title, body };
}

export async function askBeforePush(context: PullNeeds, pull: Pull): Promise<void> {
  const { branch, destination, title, body } = await describePush(await context.openPullAccess(), pull, context.signal);
  const detail = joinParts(
    destination + (pull.hasTicks ? '' : " The run's other pull requests then follow without asking."),
    `# ${title}`,
    body,
  );
  context.journal.record(
    checkpointOpened({ cause: 'push', title: `Push ${branch}, and open its pull request?`, detail }),
  );
}

export async function openPullRequest(context: PullNeeds, pull: Pull): Promise<void> {
  const pulls = await context.openPullAccess();
  // Another clone may have built the same work while this one did.
  for (const event of takingUp(await pulls.findOurs(context.signal))) context.journal.record(event);
  if (rivalOf(context.journal.state, pull)) return;
  const opened = await pushAndOpen(pulls, pull, context.signal);
  if (!pulls.clearAdditions(pull)) context.journal.record({ type: 'board_left_edited', pull: pull.id });
  context.journal.record({ type: 'pull_request_opened', pull: pull.id, ...opened });
}

/** Each step looks before it acts, since a process that was killed may have taken it already. */
export async function pushAndOpen(pulls: PullAccess, pull: Pull, signal?: AbortSignal) {
  const { forge, remote, access } = pulls;
  const branch = await remoteBranchFor(pulls, pull, signal);
  const tip = await remote.fetchBranch(branch, signal);
  const isPushed = tip !== null && (await remote.contains(tip, pull.commit));
  const known = await forge.findPullRequest(branch);
  // One that has ended is ours if it holds our commit, and else an earlier use of the name.
  const isOurs = known && (known.state === 'open' ? isPushed : await remote.contains(known.headCommit, pull.commit));
  if (!isPushed && !isOurs) await remote.push(pull.commit, branch, signal);
  const { number, url, base, draft } = isOurs
    ? known
    : await forge.createPullRequest({ branch, base: access.base, ...(await pulls.describe(pull)) });
  return { number, url, branch, base, draft };
}

/** The branch keeps its name on the remote, unless the remote has other work under that name. */
async function remoteBranchFor({ remote }: PullAccess, pull: Pull, signal?: AbortSignal): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const branch = attempt === 1 ? pull.branch : `${pull.branch}-${attempt}`;
    const tip = await remote.fetchBranch(branch, signal);
    if (tip === null || (await remote.contains(tip, pull.commit))) return branch;
    // The user may have pushed the start of a branch that they then named with `--branch`.
    if ((await remote.contains(pull.commit, tip)) && !(await remote.contains(pull.baseCommit, tip))) return branch;
    await remote.forgetBranch(branch);
  }
}

export async function settlePullRequest(context: PullNeeds & Needs<'openWorkspace'>, pull: Pull): Promise<void> {
  const { remote, takeInEnd } = await context.openPullAccess();
  const workspace = await context.openWorkspace();
  const { state, branch } = openedOf(pull);
  if (state === 'merged') {
    // The features that waited for this merge must start from a base that has it.
    await remote.fetchBase(context.signal);
    if (!pull.hasTicks && (await workspace.branchTip(pull.branch)) === pull.commit)
      await workspace.deleteBranch(pull.branch);
  }
  takeInEnd(pull);
  await remote.forgetBranch(branch);
  context.journal.record({ type: 'pull_request_settled', pull: pull.id });
}
