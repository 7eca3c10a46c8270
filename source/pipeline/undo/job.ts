import { messageOf } from '../../errors.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import type { Receipt } from '../../model/receipt.ts';
import { joinParts } from '../../text/markdown.ts';
import { oneLine } from '../../text/printable.ts';
import { SPARE_LANE } from '../actions.ts';
import { placeOf } from '../commits/check-target.ts';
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
  const commits: string[] = [];
  for (const receipt of receipts) {
    const place = await placeOf(workspace, receipt);
    if (!place) return { failure: `The code of ${receipt.id} is not on ${workspace.target ?? 'the branch'}.` };
    if (place.commit !== place.base) commits.push(place.commit);
  }
  if (commits.length === 0) return { failure: null };

  // Ticks on adjacent lines would conflict, so the code is reverted and the board is edited.
  const code = await Promise.all(commits.map((commit) => workspace.withoutBoard(commit)));
  const reverted = await workspace.lane(SPARE_LANE).revert(code, base, revertMessage(receipts, commits));
  if (reverted.kind === 'conflict')
    return { failure: `The revert conflicts with later commits, in ${reverted.paths.join(', ')}.` };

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

function revertMessage(receipts: Receipt[], commits: string[]): string {
  const ids = receipts.map(({ id }) => oneLine(id));
  return joinParts(
    `revert: ${ids.length > IDS_IN_SUBJECT ? `${ids.at(-1)} and what depends on it` : ids.join(', ')}`,
    commits.map((commit) => `This reverts commit ${commit}.`).join('\n'),
    ids.map((id) => `Reverts: ${id}`).join('\n'),
  );
}
