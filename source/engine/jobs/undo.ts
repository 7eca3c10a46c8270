import { landedCommit } from '../../model/features.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import { oneLine } from '../../text/printable.ts';
import type { Runner } from '../runner.ts';
import { gatesDue, runGates } from './gates.ts';
import { recordOf } from './lookups.ts';

const IDS_IN_SUBJECT = 4;

/** Reverts the features in one new commit, which is gated and landed like any other. */
export async function undoFeatures(runner: Runner, laneNumber: number, signal: AbortSignal): Promise<void> {
  const { workspace } = await runner.tools();
  const { keys = [], landingCommit = null } = runner.state.undo ?? {};
  const end = (failure: string | null) => void runner.record({ type: 'undo_ended', failure });
  const records = keys.map((key) => recordOf(runner, key));
  const commits = records.flatMap((record) => landedCommit(record) ?? []);
  if (commits.length === 0 || (landingCommit !== null && (await workspace.isLanded(landingCommit)))) return end(null);
  for (const commit of commits) {
    if (!(await workspace.isLanded(commit)))
      return end(`Commit ${commit.slice(0, 12)} is not on ${workspace.target ?? 'the branch'}.`);
  }

  const base = await workspace.head();
  const ids = records.map(({ id }) => oneLine(id));
  const message = [
    `revert: ${ids.length > IDS_IN_SUBJECT ? `${ids.at(-1)} and what depends on it` : ids.join(', ')}`,
    commits.map((commit) => `This reverts commit ${commit}.`).join('\n'),
    ids.map((id) => `Reverts: ${id}`).join('\n'),
  ];
  const reverted = await workspace.lane(laneNumber).revert(commits, base, message.join('\n\n'));
  if (reverted.kind === 'conflict')
    return end(`The revert conflicts with later commits, in ${reverted.paths.join(', ')}.`);

  const { commit } = reverted;
  const isBare = await workspace.isNewProject(commit);
  const due = isBare ? [] : gatesDue(runner, 'round', 'land');
  const gates = isBare
    ? []
    : await runGates(runner, { feature: null, round: 1, lane: laneNumber, base, commit, gates: due, signal });
  if (!allPassed(gates)) return end(`Gates fail on the reverted tree.\n\n${describeRedGates(gates)}`);

  runner.record({ type: 'undo_landing', commit });
  const landing = await workspace.land(commit);
  if (landing.kind !== 'moved') end(landing.kind === 'clash' ? landing.reason : null);
}
