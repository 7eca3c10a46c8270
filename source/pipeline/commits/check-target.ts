import type { Evidence } from '../../model/attempt.ts';
import { workOf } from '../../model/attempt.ts';
import type { Board, Feature } from '../../model/board.ts';
import { deliveryOf } from '../../model/delivery.ts';
import type { EventOf } from '../../model/events.ts';
import { landedInRun, statusOf, unfinishedFeatures } from '../../model/features.ts';
import { ownWording } from '../../model/identity.ts';
import type { Receipt } from '../../model/receipt.ts';
import { runOf } from '../../model/state.ts';
import { shortHash } from '../../text/names.ts';
import { oneLine } from '../../text/printable.ts';
import type { Placement, Workspace } from '../../workspace/workspace.ts';
import type { Needs } from '../job-context.ts';

export type TargetNeeds = Needs<'journal' | 'tasks' | 'openWorkspace'>;

/** Where the feature's code is on the target; null if it is not. A feature that needed no commit is always there. */
export async function placeOf(
  workspace: Workspace,
  receipt: Evidence,
  commit = workOf(receipt).commit,
): Promise<Placement | null> {
  const { base } = workOf(receipt);
  if (commit === base) return { base, commit };
  const paths = receipt.files.map(({ path }) => path);
  return workspace.findFeature({ id: oneLine(receipt.id), base, commit, paths, since: receipt.startedAt });
}

/**
 * The target's tip, to build on. If someone else has moved it, this first makes sure that it still holds what has
 * landed, and returns null if it does not: the features that it lacks are then open again.
 */
export async function checkTarget(context: TargetNeeds): Promise<string | null> {
  const { journal } = context;
  const workspace = await context.openWorkspace();
  const head = await workspace.head();
  const { checkedHead, options } = runOf(journal.state);
  if (head === checkedHead || workspace.vcs !== 'git') return head;

  const changed = checkedHead === null ? null : await workspace.pathsChangedSince(checkedHead, head);
  const missing: string[] = [];
  const moved: EventOf<'target_checked'>['moved'] = [];
  for (const receipt of await receiptsToCheck(context)) {
    if (changed && !receipt.files.some(({ path }) => changed.has(path))) continue;
    // A squash may have left nothing to know it by, so the forge is believed.
    if (deliveryOf(options).usesForge && receipt.pullRequest?.state === 'merged') continue;
    const place = await placeOf(workspace, receipt);
    if (!place) missing.push(receipt.key);
    else if (place.commit !== receipt.work?.commit)
      moved.push({ key: receipt.key, base: place.base, commit: place.commit });
  }
  // Another lane may have landed meanwhile, and what was found may no longer hold.
  if ((await workspace.head()) !== head) return null;
  journal.record({ type: 'target_checked', head, missing, moved });
  return missing.length > 0 ? null : head;
}

/** What this run has landed, and what open features build on. An earlier tick in the target's own board is believed. */
async function receiptsToCheck({ journal, tasks }: TargetNeeds): Promise<Receipt[]> {
  const inRun = new Set(landedInRun(journal).map(({ key }) => key));
  const needed = new Set(unfinishedFeatures(tasks.board, journal.state).flatMap(({ dependencies }) => dependencies));
  const receipts = tasks.board.features.flatMap((feature) => {
    const isRelevant =
      (inRun.has(feature.key) || needed.has(feature.key)) && statusOf(feature, journal.state) === 'completed';
    const receipt = isRelevant ? journal.receipts.get(feature.key) : undefined;
    return receipt?.title === feature.title ? [receipt] : [];
  });
  const earlier = receipts.filter(({ key }) => !inRun.has(key));
  const isCommitted = earlier.length > 0 ? await tasks.isTickCommitted(earlier) : [];
  return [...receipts.filter(({ key }) => inRun.has(key)), ...earlier.filter((_, index) => !isCommitted[index])];
}

/** Changes when the list is another one, or this entry is, though its id, title and criteria may be the same. */
export function contextOf({ name, sprints, features }: Board, feature: Feature): NonNullable<Receipt['context']> {
  const sprint = sprints.find(({ id }) => id === feature.sprint);
  const members = features.filter((other) => other.sprint === feature.sprint).map(ownWording);
  const list = shortHash([name, sprint?.name, ...members].join());
  return { description: shortHash(feature.description), list, ...(feature.ticked && { ticked: feature.ticked }) };
}
