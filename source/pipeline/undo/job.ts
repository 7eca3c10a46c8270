import { messageOf } from '../../errors.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import { landedCommit, type Receipt } from '../../model/receipt.ts';
import { joinParts } from '../../text/markdown.ts';
import { oneLine } from '../../text/printable.ts';
import type { LandedFeature, Removal } from '../../workspace/workspace.ts';
import { SPARE_LANE } from '../actions.ts';
import { landedFeatureOf } from '../commits/check-target.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { gatesDue, runGates } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';

const IDS_IN_SUBJECT = 4;

/** Reverts the features in one new commit, which is gated and landed like any other. */
export async function undoFeatures(context: GateNeeds & Needs<'tasks'>): Promise<void> {
  const outcome = await tryUndo(context).catch((error: unknown) => {
    context.signal.throwIfAborted();
    // Whoever asked for the undo is waiting to hear, so this is its answer and not a checkpoint.
    return { failure: messageOf(error) };
  });
  if (outcome !== 'moved') context.journal.record({ type: 'undo_ended', ...outcome });
}

async function tryUndo(context: GateNeeds & Needs<'tasks'>): Promise<{ failure: string | null } | 'moved'> {
  const { journal, tasks, settings } = context;
  const workspace = await context.openWorkspace();
  const { keys = [], landingCommit = null } = journal.state.undo ?? {};
  const receipts = keys.flatMap((key) => journal.receipts.get(key) ?? []);
  if (landingCommit !== null && (await workspace.isLanded(landingCommit))) return { failure: null };
  const base = await workspace.head();
  const features = receipts.filter((receipt) => landedCommit(receipt) !== null).map((one) => landedFeatureOf(one));
  if (features.length === 0) return { failure: null };

  // Ticks on adjacent lines would conflict, so the code is reverted and the board is edited.
  const message = revertMessage(receipts, features);
  const reverted = await workspace.takeOut(SPARE_LANE, { features, head: base, message });
  if (reverted.kind !== 'reverted') return { failure: describeRefusal(reverted, workspace.target ?? 'the branch') };

  const { commit } = reverted;
  if (!(await workspace.isNewProject(commit))) {
    const candidate = { feature: null, round: 1, lane: SPARE_LANE, base, commit };
    const gates = await runGates(context, candidate, gatesDue(settings, 'round', 'land'));
    if (!allPassed(gates)) return { failure: `Gates fail on the reverted tree.\n\n${describeRedGates(gates)}` };
  }

  const untick = tasks.tick(receipts, false);
  const final = commit === base ? base : await workspace.amendBoard(commit, untick);
  context.signal.throwIfAborted();
  journal.record({ type: 'undo_landing', commit: final });
  const landing = await workspace.land(final, untick);
  return landing.kind === 'moved' ? 'moved' : { failure: landing.kind === 'clash' ? landing.reason : null };
}

function describeRefusal(refusal: Exclude<Removal, { kind: 'reverted' }>, target: string): string {
  if (refusal.kind === 'conflict') return `The revert conflicts with later commits, in ${refusal.paths.join(', ')}.`;
  const why =
    refusal.kind === 'lost'
      ? `The code of ${refusal.id} is not on ${target} where it was left, in ${refusal.paths.join(', ')}.`
      : `Git no longer has the commit of ${refusal.id}, so its change cannot be told from other work.`;
  return `${why} Take it out by hand, and commit the task unticked.`;
}

/** It names the commits that we landed, since one that holds a feature now may hold another that stays. */
function revertMessage(receipts: Receipt[], features: LandedFeature[]): string {
  const ids = receipts.map(({ id }) => oneLine(id));
  return joinParts(
    `revert: ${ids.length > IDS_IN_SUBJECT ? `${ids.at(-1)} and what depends on it` : ids.join(', ')}`,
    features.map(({ landed }) => `This reverts commit ${landed.commit}.`).join('\n'),
    ids.map((id) => `Reverts: ${id}`).join('\n'),
  );
}
