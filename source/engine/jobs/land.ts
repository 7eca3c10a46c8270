import type { Gate } from '../../model/gates.ts';
import { allPassed, type GateResult } from '../../model/gates.ts';
import { checkpointOpened } from '../../workflow/actions.ts';
import type { Runner } from '../runner.ts';
import { moveOnto } from './feature.ts';
import { gatesDue, runGates } from './gates.ts';
import { findFeature, recordOf, workOf } from './lookups.ts';

/** One try at landing. If the branch moves meanwhile, the workflow asks for another. */
export async function landFeature(runner: Runner, key: string, lane: number, signal: AbortSignal): Promise<void> {
  const { workspace } = await runner.tools();
  if (await finishLanding(runner, key)) return;

  const head = await workspace.head();
  const work = workOf(runner, key);
  if (head !== work.base && workspace.vcs !== 'off') {
    const { commit, conflicts } = await moveOnto(runner, lane, work, head);
    runner.record({ type: 'work_rebased', key, base: head, commit, conflicts });
    await workspace.setBranch(work.branch, commit);
    if (conflicts.length > 0) return;
  }
  if (!(await passesOnFinalTree(runner, key, lane, signal))) return;

  const record = recordOf(runner, key);
  const feature = findFeature(runner, key);
  if (!feature) return;
  if (feature.fingerprint !== record.fingerprint) {
    runner.record({ type: 'review_voided', key });
    return;
  }
  const { base, commit } = workOf(runner, key);
  runner.record({ type: 'landing_started', key, commit });
  const landing = commit === base ? null : await workspace.land(commit);
  if (landing?.kind === 'clash') {
    const title = `${record.id} cannot land yet`;
    runner.record(checkpointOpened({ cause: 'clash', feature: key, title, detail: landing.reason }));
  } else if (landing?.kind !== 'moved') await markLanded(runner, key);
}

/** After a crash: whether the commit that the journal names did reach the branch. */
export async function finishLanding(runner: Runner, key: string): Promise<boolean> {
  const { workspace } = await runner.tools();
  const { landingCommit } = recordOf(runner, key);
  if (landingCommit === null || !(await workspace.isLanded(landingCommit))) return false;
  await markLanded(runner, key);
  return true;
}

async function markLanded(runner: Runner, key: string): Promise<void> {
  const { workspace } = await runner.tools();
  await workspace.deleteBranch(workOf(runner, key).branch);
  runner.record({ type: 'feature_landed', key });
}

/** Runs each gate that has not yet passed on this tree, or on one that differs from it in the board alone. */
async function passesOnFinalTree(runner: Runner, key: string, lane: number, signal: AbortSignal): Promise<boolean> {
  const { workspace } = await runner.tools();
  const { gates: earlier, round } = recordOf(runner, key);
  const { base, commit } = workOf(runner, key);
  const tree = await workspace.treeOf(commit);

  const kept: GateResult[] = [];
  const due: Gate[] = [];
  for (const gate of gatesDue(runner, 'round', 'land')) {
    const result = earlier.find(({ name, run, passed }) => passed && name === gate.name && run === gate.run);
    if (result && (await workspace.holdSameCode(result.tree, tree))) kept.push(result);
    else due.push(gate);
  }
  if (due.length === 0 && kept.length === earlier.length) return true;

  await workspace.lane(lane).checkOut(commit);
  const results = await runGates(runner, {
    feature: key,
    round: Math.max(round, 1),
    lane,
    base,
    commit,
    gates: due,
    signal,
  });
  runner.record({ type: 'landing_gated', key, gates: [...kept, ...results] });
  return allPassed(results);
}
