import { isDeepStrictEqual } from 'node:util';
import { workOf } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { allPassed } from '../../model/gates.ts';
import { hasArrived } from '../../model/gone.ts';
import { attemptOf } from '../../model/state.ts';
import { checkpointOpened } from '../actions.ts';
import { checkTarget, contextOf, factsOf, type TargetNeeds } from '../commits/check-target.ts';
import { rebaseWork } from '../commits/work.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { candidateOf, gatesDue, passesOn, passOf, runGates } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';

type LandingNeeds = Needs<'journal' | 'openWorkspace'>;
type DeliveryNeeds = GateNeeds & Needs<'tasks' | 'isWanted'>;

/** One try at landing. If the branch moves meanwhile, the job is still listed, and so runs again. */
export async function landFeature(context: DeliveryNeeds, feature: Feature, lane: number): Promise<void> {
  if (await makeReady(context, feature.key, lane)) await merge(context, feature);
}

/** The feature's branch is to have a pull request of its own, which another job opens. */
export async function proposeFeature(
  context: DeliveryNeeds & Needs<'openPullAccess'>,
  feature: Feature,
  lane: number,
): Promise<void> {
  const { key } = feature;
  if (!(await makeReady(context, key, lane))) return;
  const { branch, base, commit } = workOf(attemptOf(context.journal.state, key));
  // A feature that changed nothing has nothing to propose, and is done.
  if (commit === base) return merge(context, feature);
  const { board } = await context.openPullAccess();
  const proposal = { keys: [key], board, hasTicks: false, branch, base, commit };
  if (context.isWanted()) context.journal.record({ type: 'pull_request_proposed', ...proposal });
}

/** Puts the work on the target's tip, and says whether it passes there. */
async function makeReady(context: DeliveryNeeds, key: string, lane: number): Promise<boolean> {
  const { journal } = context;
  const workspace = await context.openWorkspace();
  if (await finishLanding(context, key)) return false;

  const attempt = attemptOf(journal.state, key);
  const work = workOf(attempt);
  const base = workspace.vcs === 'off' ? work.base : await checkTarget(context);
  if (base === null) return false;
  // This also clears a merge that was begun and did not happen, so that the feature can be withdrawn again.
  if (base !== work.base || attempt.landingCommit !== null) {
    const { commit, conflicts } = await rebaseWork(workspace.lane(lane), work, base);
    journal.record({ type: 'work_rebased', key, base, commit, conflicts });
    await workspace.setBranch(work.branch, commit);
    if (conflicts.length > 0) return false;
  }
  return (await hasFreeMigrationNumbers(context, key, base !== work.base)) && passesOnFinalTree(context, key, lane);
}

async function merge(context: DeliveryNeeds, feature: Feature): Promise<void> {
  const { journal, tasks } = context;
  const { key, id } = feature;
  const workspace = await context.openWorkspace();
  const { base, commit: code } = workOf(attemptOf(journal.state, key));
  // The tick is made afresh on the target's board, so it never has to be rebased.
  const tick = tasks.tick([feature], true);
  const commit = code === base ? base : await workspace.amendBoard(code, tick);
  const tree = await workspace.treeOf(commit);
  if (!context.isWanted()) return;

  // From here on the job takes no notice of being cancelled: a merge under way is seen through.
  journal.record({ type: 'landing_started', key, commit, tree, context: contextOf(tasks.board, feature) });
  const landing = commit === base ? null : await workspace.land(commit, tick);
  if (landing?.kind === 'clash') {
    const title = `${id} cannot land yet`;
    journal.record(checkpointOpened({ cause: 'clash', feature: key, title, detail: landing.reason }));
  } else if (landing?.kind !== 'moved') await markLanded(context, key);
}

async function hasFreeMigrationNumbers(context: LandingNeeds, key: string, wasRebased: boolean): Promise<boolean> {
  const attempt = attemptOf(context.journal.state, key);
  const { base, commit } = workOf(attempt);
  const unmerged = context.journal.state.pulls
    .filter(({ isSettled }) => !isSettled)
    .map((pull) => ({ branch: pull.branch, base: pull.baseCommit, commit: pull.commit }));
  const clashes = await (await context.openWorkspace()).migrationClashes(base, commit, unmerged);
  const wasShown = (clash: unknown) => attempt.feedback?.clashes?.some((shown) => isDeepStrictEqual(shown, clash));
  // The user may have read this very objection, and said to land it anyway.
  const isOverruled = attempt.approval === 'overridden' && clashes.every(wasShown);
  if (clashes.length === 0 || isOverruled) return true;
  context.journal.record({ type: 'migrations_clashed', key, clashes, wasRebased });
  return false;
}

/** After a crash: whether the commit that the journal names did reach the branch. */
export async function finishLanding(context: TargetNeeds, key: string): Promise<boolean> {
  const workspace = await context.openWorkspace();
  const attempt = attemptOf(context.journal.state, key);
  const { landingCommit: commit } = attempt;
  if (commit === null) return false;
  // The user may have rebased it since the crash.
  const isThere = (await workspace.isLanded(commit)) || hasArrived(await factsOf(context, attempt, commit));
  if (!isThere) return false;
  await markLanded(context, key);
  return true;
}

async function markLanded({ journal, openWorkspace }: LandingNeeds, key: string): Promise<void> {
  const workspace = await openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const { branch, base, commit } = workOf(attempt);
  await workspace.recordChange({ base, commit: attempt.landingCommit ?? commit });
  await workspace.deleteBranch(branch);
  journal.record({ type: 'feature_landed', key });
}

/** Runs each gate that has not yet passed on this tree, or on one that differs from it in the board alone. */
export async function passesOnFinalTree(context: GateNeeds, key: string, lane: number): Promise<boolean> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const candidate = candidateOf(attempt, lane);
  const tree = await workspace.treeOf(candidate.commit);
  const gates = gatesDue(settings, 'round', 'land');
  const kept = await passesOn(
    context,
    tree,
    gates.flatMap((gate) => passOf(attempt.gates, gate) ?? []),
  );
  const due = gates.filter((gate) => !passOf(kept, gate));
  if (due.length === 0 && kept.length === attempt.gates.length) return true;

  // A gate that is due may need what the others built, so they go first. `runGates` repeats one only if its files are
  // gone.
  const inOrder = [...gates.filter((gate) => !due.includes(gate)), ...due];
  const results = due.length === 0 ? kept : await runGates(context, candidate, inOrder, kept);
  journal.record({ type: 'landing_gated', key, gates: results });
  return allPassed(results);
}
