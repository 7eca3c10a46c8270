import { setTimeout as sleep } from 'node:timers/promises';
import type { Evidence } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import type { Board, Feature } from '../../model/board.ts';
import { featureByKey } from '../../model/board.ts';
import { deliveryOf } from '../../model/delivery.ts';
import { completedKeys, unfinishedFeatures } from '../../model/features.ts';
import { isGone, type LandedFacts, type LandedStanding, standingOf } from '../../model/gone.ts';
import { isReworded, ownWording } from '../../model/identity.ts';
import { landedCommit, type Receipt, type WorkSummary } from '../../model/receipt.ts';
import { runOf } from '../../model/state.ts';
import { shortHash } from '../../text/names.ts';
import { oneLine } from '../../text/printable.ts';
import type { FoundFeature, LandedFeature, Placement, Revert, Workspace } from '../../workspace/workspace.ts';
import { ObstacleError } from '../gates/obstacles.ts';
import type { Needs } from '../job-context.ts';

export type TargetNeeds = Needs<'journal' | 'tasks' | 'openWorkspace'>;

/** Long enough for a script to follow `git reset --soft` with its commit. */
const COMMIT_WAIT_MS = 3000;

export function landedFeatureOf(work: Evidence | Receipt, commit = workOf(work).commit): LandedFeature {
  const latest = { base: workOf(work).base, commit };
  const landed = ('origin' in work && work.origin) || latest;
  return { id: oneLine(work.id), landed, latest, paths: work.files.map(({ path }) => path), since: work.startedAt };
}

/** All that is known of a feature's place on the target. `commit` is for one whose landing was cut short. */
export async function factsOf(
  { journal, tasks, openWorkspace }: TargetNeeds,
  work: Evidence,
  commit?: string,
): Promise<LandedFacts & FoundFeature> {
  const feature = landedFeatureOf(work, commit);
  const [[isCommitted], found] = await Promise.all([
    tasks.isTickCommitted([work]),
    (await openWorkspace()).findFeature(feature),
  ]);
  const run = runOf(journal.state);
  // A tick that is only on disk is committed when its run ends. That is not so with a pull request of its own, or for
  // a named branch of release 0.1.0.
  const staysUncommitted =
    work.pullRequest?.hasTicks === false || (work.context === null && run.options.branch !== null);
  const wasCommitted = found.carriedTick || (work.run !== run.id && !staysUncommitted);
  const otherwise = isCommitted === false && wasCommitted ? 'taken_off' : 'none';
  return {
    ...found,
    tick: isCommitted ? 'committed' : otherwise,
    isTicked: featureByKey(tasks.board, work.key)?.status === 'completed',
    isMerged: work.pullRequest?.state === 'merged',
  };
}

/**
 * The target's tip, to build on. If someone else has moved it, this first makes sure that it still holds what has
 * landed, and returns null if it does not: the features that are gone are then open again.
 */
export async function checkTarget(context: TargetNeeds): Promise<string | null> {
  const { journal } = context;
  const workspace = await context.openWorkspace();
  const head = await workspace.head();
  const { checkedHead } = runOf(journal.state);
  if (head === checkedHead || workspace.vcs !== 'git') return head;

  const changed = checkedHead === null ? null : await workspace.pathsChangedSince(checkedHead, head);
  const judged: { receipt: Receipt; place: Placement | null; standing: LandedStanding }[] = [];
  for (const receipt of await receiptsToCheck(context, workspace)) {
    if (changed && !receipt.files.some(({ path }) => changed.has(path))) continue;
    const facts = await factsOf(context, receipt);
    judged.push({ receipt, place: facts.place, standing: standingOf(facts) });
  }
  const uncommitted = judged.find(({ standing }) => standing === 'uncommitted')?.receipt;
  if (uncommitted) await sleep(COMMIT_WAIT_MS);
  // Another lane may have landed meanwhile, and what was found may no longer hold.
  if ((await workspace.head()) !== head) return null;
  if (uncommitted) throw halfRewritten(uncommitted, workspace);

  for (const { receipt, standing } of judged) if (standing === 'believed') noteBelief(context, receipt);
  const missing = judged.filter(({ standing }) => isGone(standing)).map(({ receipt }) => receipt.key);
  const moved = judged.flatMap(({ receipt: { key, work }, place }) =>
    place && place.commit !== work?.commit ? [{ key, ...place }] : [],
  );
  journal.record({ type: 'target_checked', head, missing, moved });
  return missing.length > 0 ? null : head;
}

export function noteBelief({ journal }: Needs<'journal'>, { key, id, isBelieved }: Receipt): void {
  if (!isBelieved) journal.record({ type: 'tick_believed', key, id });
}

function halfRewritten({ id }: Receipt, { target }: Workspace): ObstacleError {
  return new ObstacleError({
    title: `${id} has left ${target}, and its files have uncommitted changes`,
    detail: 'Commit them to keep the feature, or discard them to have it built again. Then approve.',
    isDoubtful: false,
  });
}

/** What this run has landed, what open features build on, and what a revert may have taken out. */
async function receiptsToCheck({ journal, tasks }: TargetNeeds, workspace: Workspace): Promise<Receipt[]> {
  const { state, receipts } = journal;
  const { board } = tasks;
  const run = runOf(state);
  const completed = completedKeys(board, state);
  const needed = new Set(unfinishedFeatures(board, state).flatMap(({ dependencies }) => dependencies));
  const titles = new Map(board.features.map(({ key, title }) => [key, title]));
  const landed = receipts.list().filter(({ key, title }) => completed.has(key) && titles.get(key) === title);
  const earlier = landed.filter((work) => work.run !== run.id);
  const oldest = earlier.reduce((time, { startedAt }) => Math.min(time, startedAt), Infinity);
  const reverts = earlier.length > 0 ? await workspace.findReverts(oldest) : [];
  const dependencies = earlier.filter(({ key }) => needed.has(key));
  const isCommitted = dependencies.length > 0 ? await tasks.isTickCommitted(dependencies) : [];

  // An earlier run's committed tick is taken at its word.
  const unvouched = new Set(dependencies.filter((_, index) => !isCommitted[index]));
  const isInQuestion = (work: WorkSummary) =>
    work.run === run.id ||
    unvouched.has(work) ||
    reverts.some((revert) => revert.before > work.startedAt && mayRevert(revert, receipts.get(work.key)));
  // A run with pull requests starts from the forge's own branch, so it has whatever the forge has merged.
  const isOnForge = ({ pullRequest }: Receipt) => deliveryOf(run.options).usesForge && pullRequest?.state === 'merged';
  return landed
    .filter(isInQuestion)
    .flatMap(({ key }) => receipts.get(key) ?? [])
    .filter((receipt) => landedCommit(receipt) !== null && !isOnForge(receipt));
}

/** A revert may name a copy of the feature's commit, so one that touches all of the feature's files counts too. */
function mayRevert({ commits, paths }: Revert, receipt: Receipt | undefined): boolean {
  if (!receipt) return false;
  const isNamed = commits.some((commit) => receipt.work?.commit.startsWith(commit));
  return isNamed || receipt.files.every(({ path }) => paths.has(path));
}

/** These hashes tell a landed feature from a later entry that has the same id, title and criteria. */
export function contextOf({ name, sprints, features }: Board, feature: Feature): NonNullable<Receipt['context']> {
  const sprint = sprints.find(({ id }) => id === feature.sprint);
  const members = features.filter((other) => other.sprint === feature.sprint).map(ownWording);
  const list = shortHash([name, sprint?.name, ...members].join());
  const hasTwin = features.some(
    (other) => other.key !== feature.key && other.sprint === feature.sprint && !isReworded(other, feature),
  );
  return {
    description: shortHash(feature.description),
    list,
    ...(hasTwin && { hasTwin }),
    ...(feature.ticked && { ticked: feature.ticked }),
  };
}
