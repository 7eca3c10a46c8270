// The pull request of a run that did not ask for one, and so landed its features on a local branch.

import { UsageError } from '../../errors.ts';
import { deliveryOf } from '../../model/delivery.ts';
import { landedInRun } from '../../model/features.ts';
import { identityOf } from '../../model/identity.ts';
import { isOutsideGit } from '../../model/options.ts';
import type { Pull } from '../../model/pulls.ts';
import { newPull } from '../../model/pulls.ts';
import type { Receipt } from '../../model/receipt.ts';
import type { History } from '../../model/state.ts';
import type { PullAccess } from '../../pipeline/job-context.ts';
import { describePush, featuresIn, isCommitOf, pushAndOpen } from '../../pipeline/pulls/pull-jobs.ts';
import type { Project } from '../../storage/project.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { plural, today } from '../../text/quantities.ts';
import type { CommitAhead } from '../../workspace/remote.ts';
import type { Journal } from '../journal.ts';
import { BOARD_COMMIT } from '../live-board.ts';
import { loadHistory } from '../load-history.ts';
import { withLock, withSavedRun } from '../with-lock.ts';

const NAMED_COMMITS = 5;

interface PullToOpen {
  pulls: PullAccess;
  pull: Pull;
  /** The commits that the push carries besides our features and the board's updates. */
  others: CommitAhead[];
}

/** Says what `openPullAfterwards` would push and open. It fetches, and changes nothing else. */
export async function previewPullRequest(project: Project) {
  const existing = existingOf(await loadHistory(project));
  if (existing) return { url: existing.url };
  return withProposal(project, async ({ pulls, pull, others }) => {
    const { destination, title, body } = await describePush(pulls, pull);
    return { destination: destination + describeOthers(others), title, body };
  });
}

export async function openPullAfterwards(project: Project) {
  const existing = existingOf(await loadHistory(project));
  if (existing) return { number: existing.number, url: existing.url };
  return withProposal(project, async ({ pulls, pull }, journal) => {
    // The journal is told last, since no runner would finish what was only proposed. After a kill, the next try finds
    // the pull request on the forge.
    const opened = await pushAndOpen(pulls, pull);
    for (const { id } of journal.state.pulls.filter(({ opened, hasTicks }) => hasTicks && !opened))
      journal.record({ type: 'pull_request_declined', pull: id });
    const { features, board, branch, baseCommit: base, commit } = pull;
    const keys = features.map(({ key }) => key);
    journal.record({ type: 'pull_request_proposed', keys, board, hasTicks: true, branch, base, commit });
    journal.record({ type: 'pull_request_opened', pull: journal.state.seq, ...opened });
    return { number: opened.number, url: opened.url };
  });
}

function receiptsOfRun(history: History): Receipt[] {
  return landedInRun(history).flatMap(({ key }) => history.receipts.get(key) ?? []);
}

/** The run's latest pull request that was not closed unmerged. */
function existingOf(history: History) {
  return receiptsOfRun(history)
    .flatMap(({ pullRequest }) => pullRequest ?? [])
    .findLast(({ state }) => state !== 'closed');
}

async function withProposal<T>(
  project: Project,
  work: (proposal: PullToOpen, journal: Journal) => Promise<T>,
): Promise<T> {
  const held = await withLock(project, (journal) => {
    const landedOn = branchOfRun(journal);
    return withSavedRun(project, journal, async ({ services }) =>
      work(await propose(await services.openPullAccess(), journal, landedOn), journal),
    );
  });
  if (!held) throw new UsageError('The run is still going. Let it finish, or stop it first.');
  return held.result;
}

function branchOfRun(history: History): string {
  const { run } = history.state;
  if (!run || receiptsOfRun(history).length === 0) throw new UsageError('Nothing has landed in this run.');
  const { vcs, branch } = run.options;
  const { features, proposesBranch } = deliveryOf(run.options);
  if (features === 'propose' || (proposesBranch && run.life.status !== 'finished'))
    throw new UsageError('This run opens its own pull requests. Resume it.');
  const target = branch ?? run.target;
  if (target === null || isOutsideGit(vcs)) throw new UsageError('This run did not land its work on a git branch.');
  return target;
}

async function propose(pulls: PullAccess, history: History, landedOn: string): Promise<PullToOpen> {
  const { remote, access, board } = pulls;
  const commit = await remote.localTip(landedOn);
  if (commit === null) throw new UsageError(`The work landed on ${landedOn}, and that branch is gone.`);
  await remote.fetchBase();
  const ahead = await remote.logAhead(commit);
  // The branch may also hold features that an earlier run landed.
  const own = featuresIn(ahead, history.receipts);
  if (own.length === 0)
    throw new UsageError(`${landedOn} holds no feature that ${access.base} of ${access.repository} lacks.`);
  const pull = newPull(0, {
    features: own.map(identityOf),
    board,
    hasTicks: true,
    branch: await chooseBranch(pulls, history, landedOn),
    commit,
    baseCommit: await remote.forkPoint(commit),
  });
  const isOurs = (logged: CommitAhead) =>
    logged.message.startsWith(BOARD_COMMIT) || own.some((receipt) => isCommitOf(logged, receipt));
  return { pulls, pull, others: ahead.filter((logged) => !isOurs(logged)) };
}

/**
 * The branch that the work is on. It gets a new name if that is the base or the default branch, or has had a pull
 * request.
 */
async function chooseBranch({ remote, access }: PullAccess, { state }: History, landedOn: string): Promise<string> {
  const isUsed = (name: string) => state.pulls.some(({ branch, opened }) => opened && branch === name);
  if (![access.base, access.defaultBranch].includes(landedOn) && !isUsed(landedOn)) return landedOn;
  for (let attempt = 1; ; attempt++) {
    const branch = `harness/${today()}${attempt === 1 ? '' : `-${attempt}`}`;
    if (!isUsed(branch) && (await remote.localTip(branch)) === null) return branch;
  }
}

function describeOthers(others: CommitAhead[]): string {
  if (others.length === 0) return '';
  const subjects = others
    .slice(0, NAMED_COMMITS)
    .map(({ message }) => `"${clip(oneLine(message.split('\n')[0] ?? ''), 72)}"`);
  const more = others.length > NAMED_COMMITS ? ', and more' : '';
  return ` The push also carries ${plural(others.length, 'commit')} of your own, or from other work: ${subjects.join(', ')}${more}.`;
}
