// All that a run with pull requests does before its first turn, so that what cannot work costs nothing.

import { UsageError } from '../../errors.ts';
import { on } from '../../forge/failures.ts';
import type { Forge, Issue } from '../../forge/forge.ts';
import type { Board, FeatureStatus } from '../../model/board.ts';
import { buildsIssues, deliveryOf } from '../../model/delivery.ts';
import { unfinishedFeatures } from '../../model/features.ts';
import { entriesFor } from '../../model/identity.ts';
import type { RunOptions } from '../../model/options.ts';
import { allowsFeature, isOutsideGit } from '../../model/options.ts';
import type { PullNews } from '../../model/pull-events.ts';
import { ISSUES_SPRINT, openedOf, openPulls, pullById } from '../../model/pulls.ts';
import type { Receipt } from '../../model/receipt.ts';
import type { State } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { eventsFor, takingUp } from '../../pipeline/pulls/news.ts';
import { featuresIn } from '../../pipeline/pulls/pull-jobs.ts';
import type { Project } from '../../storage/project.ts';
import { findBoard } from '../../tasks/find-board.ts';
import { issueBoard, issueId } from '../../tasks/issues.ts';
import { readBoard } from '../../tasks/read-board.ts';
import { oneLine } from '../../text/printable.ts';
import { plural, today } from '../../text/quantities.ts';
import { writeText } from '../../text/write-text.ts';
import { viewCheckout } from '../../workspace/checkout-view.ts';
import { boardAt } from '../branch-board.ts';
import { underTerms } from '../config-files.ts';
import type { Intent, RunSetup } from '../intent.ts';
import type { Journal } from '../journal.ts';
import type { Host } from '../launch.ts';
import type { Runner } from '../runner.ts';
import { describeLimits, refuseHopeless } from './check-first.ts';
import { issuesFile } from './checkout-board.ts';
import { type Connection, forgeParts, forgeRedactor } from './connection.ts';
import { findOurPulls } from './take-up.ts';

type Tell = (line: string) => void;

const DISTRUST: Record<NonNullable<Issue['distrust']>, string> = {
  labelled_by_stranger: 'someone without write access labelled it',
  edited_by_stranger: 'someone without write access edited it afterwards',
};

/** Fills in the run's board and branch. Call `begin` once the runner's start is journalled. */
export async function preparePullRun(
  project: Project,
  journal: Journal,
  { flags }: Intent,
  { options, isNew }: RunSetup,
  { tell }: Host,
): Promise<{ connection: Connection; begin(runner: Runner): void }> {
  if (!options.phases.includes('code'))
    throw new UsageError('Pull requests come from the code phase, which --phases leaves out.');
  if (isOutsideGit(options.vcs))
    throw new UsageError(
      'Pull requests need a git repository with a remote, and cannot go with --vcs snapshot or off.',
    );
  const { config } = underTerms(project, journal.state, options.configFile);
  const connection = await forgeParts.connect(project, config);
  const { forge, remote, access } = connection;
  await refuseHopeless(config, connection, !options.unattended || (!isNew && journal.state.run?.push === 'approved'));
  const limits = await forge.checkToken();
  await remote.fetchBase();

  const news: PullNews[] = [];
  for (const pull of openPulls(journal.state)) {
    const { number } = openedOf(pull);
    const found = await forge
      .pullRequest(number)
      .catch(on(['down', 'not_found'], ({ message }) => tell(`#${number} is taken to be still open. ${message}`)));
    if (found && found.state !== 'open') news.push({ pull: pull.id, state: found.state, base: found.base, items: [] });
  }
  const board = buildsIssues(options) ? null : findBoard(project.root, options.board);
  const found = await findOurPulls(connection, { project, history: journal, board });
  const begin = ({ tasks }: Runner) => {
    for (const event of [...eventsFor(news, journal.state, config), ...takingUp(found)]) journal.record(event);
    const { state } = journal;
    for (const warning of describeLimits(limits, connection, unfinishedFeatures(tasks.board, state))) tell(warning);
    if (isNew && deliveryOf(options).features === 'propose') warnOfOrder(tasks.board, state, tell);
  };
  if (!isNew) return { connection, begin };

  await remote.tryPush();
  if (access.fork && !config.forge.repository)
    tell(`${access.fork.repository} is a fork, so issues and pull requests are those of ${access.repository}.`);
  if (buildsIssues(options)) {
    const redactor = forgeRedactor(config, connection);
    // A resume after `retry` takes the numbers over from the last run, and nobody has read the issues since.
    const namedAt = flags.issues?.length ? null : options.issuesNamedAt;
    options.issuesNamedAt = namedAt ?? new Date().toISOString();
    const issues = redactor.value(await readIssues(forge, options, namedAt ?? undefined, tell));
    options.board = issuesFile(project);
    writeText(options.board, `${JSON.stringify(issueBoard(issues, statusIn(journal.state)), null, 2)}\n`);
    forgetReopened(journal, news, issues, options, tell);
  }
  if (deliveryOf(options).proposesBranch)
    options.branch =
      (await namedBranch(connection, options.branch, flags, journal.state)) ??
      (await earlierBranch(project, connection, options, journal, tell)) ??
      (await remote.startBranch(
        `harness/${today()}`,
        journal.state.pulls.map(({ branch }) => branch),
      ));
  const unpushed = (await remote.commitsAhead('HEAD')).length;
  if (unpushed > 0)
    tell(
      `Work starts from ${access.base} of ${access.repository}, which lacks ${plural(unpushed, 'commit')} of your checkout.`,
    );
  return { connection, begin };
}

function warnOfOrder(board: Board, state: State, tell: Tell): void {
  const open = unfinishedFeatures(board, state).filter(({ key }) => allowsFeature(runOf(state).options, key));
  const keys = new Set(open.map(({ key }) => key));
  const waiting = open.filter(({ dependencies }) => dependencies.some((key) => keys.has(key))).length;
  if (waiting > 0)
    tell(
      `This board is ordered, so ${plural(waiting, 'feature')} must wait until another's pull request is merged. With --pr they all go in one.`,
    );
}

export async function readIssues(
  forge: Forge,
  { issues: numbers, label }: Pick<RunOptions, 'issues' | 'label'>,
  namedAt: string | undefined,
  tell: Tell,
) {
  const found = new Map<number, Issue>();
  for (const issue of label === null ? [] : await forge.labelledIssues(label)) found.set(issue.number, issue);
  for (const number of numbers) {
    const issue = await forge.issue(number, namedAt).catch(on(['not_found'], () => null));
    if (!issue) throw new UsageError(`The forge has no issue ${number}, or hides it from this token.`);
    if (issue.state === 'closed') throw new UsageError(`Issue ${number} is closed. Open it again first: ${issue.url}`);
    found.set(number, issue);
  }

  const issues = [];
  for (const { number, title, body, isCut, comments, url, distrust, wasReopened } of found.values()) {
    if (isCut)
      tell(
        `Issue ${number} has an HTML tag that is never closed, and no agent gets what follows it. Put the tag in backticks: ${url}`,
      );
    if (distrust === null) issues.push({ number, title, body, comments, wasReopened });
    else tell(`Issue ${number} is left out, since ${DISTRUST[distrust]}. Read it, then pass --issue ${number}: ${url}`);
  }
  if (issues.length === 0 && label !== null) tell(`No open issue with the label "${oneLine(label)}" is ready to run.`);
  return issues;
}

/** The board is written anew for each run, and must not undo what the journal knows. */
function statusIn({ attempts }: State): (id: string) => FeatureStatus {
  return (id) => (attempts[`${ISSUES_SPRINT}/${id}`]?.stage === 'blocked' ? 'blocked' : 'pending');
}

/** An issue that is open, though our pull request for it was merged, is built again if it was named or reopened. */
function forgetReopened(
  journal: Journal,
  news: PullNews[],
  issues: Pick<Issue, 'number' | 'wasReopened'>[],
  { issues: named }: RunOptions,
  tell: Tell,
): void {
  const { state, receipts } = journal;
  const justMerged = news
    .flatMap((found) => (found.state === 'merged' ? pullById(state, found.pull) : []))
    .flatMap(({ features, isTakenUp }) => (isTakenUp ? [] : features));
  for (const { number, wasReopened } of issues) {
    const key = `${ISSUES_SPRINT}/${issueId(number)}`;
    if (receipts.get(key)?.pullRequest?.state !== 'merged' && !justMerged.some((one) => one.key === key)) continue;
    if (wasReopened || named.includes(number)) journal.record({ type: 'feature_forgotten', key });
    else
      tell(
        `Issue ${number} was never closed, though its pull request was merged. To build it again, pass --issue ${number}.`,
      );
  }
}

/** The branch that `--branch` names, or that the saved run landed on. */
async function namedBranch(
  { remote, access }: Connection,
  branch: string | null,
  flags: Intent['flags'],
  { pulls }: State,
): Promise<string | null> {
  const proposed = pulls.find((pull) => pull.branch === branch)?.opened;
  // An earlier run's branch is taken over only until it has had its pull request.
  if (branch === null || (proposed && !flags.branch)) return null;
  if (branch === access.base)
    throw new UsageError(
      `${branch} is where the pull request goes, so it cannot also be its branch. Leave out --branch.`,
    );
  if (branch === access.defaultBranch) throw new UsageError(`harness never pushes to ${branch}. Leave out --branch.`);
  if (proposed?.state === 'open')
    throw new UsageError(`${branch} has a pull request already: ${proposed.url}. Leave out --branch.`);
  return (await remote.localTip(branch)) === null ? remote.startBranch(branch, []) : branch;
}

/** The latest branch that was never proposed, and that holds features which this run would otherwise build again. */
async function earlierBranch(
  { root }: Project,
  { remote }: Connection,
  options: RunOptions,
  { state, receipts }: Journal,
  tell: Tell,
): Promise<string | null> {
  // A small change that asks for a pull request gets one of its own.
  const file = options.change === null && state.unproposed.length > 0 ? findBoard(root, options.board) : null;
  const view = viewCheckout(root);
  if (file === null || !view) return null;
  const [local, committed] = [readBoard(file, root), boardAt(view, 'HEAD', file, root)];
  const isWanted = (receipt: Receipt) =>
    entriesFor([receipt], local).length > 0 &&
    !(committed && entriesFor([receipt], committed).some(({ status }) => status === 'completed'));
  for (const branch of state.unproposed.toReversed()) {
    const tip = await remote.localTip(branch);
    const landed = tip === null ? [] : featuresIn(await remote.logAhead(tip), receipts);
    if (!landed.some(isWanted)) continue;
    tell(`${branch} holds ${plural(landed.length, 'feature')} from an earlier run, so this run goes on there.`);
    return branch;
  }
  return null;
}
