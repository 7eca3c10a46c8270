import type { Runner } from '../runner.ts';
import { gatesDue, runGates } from './gates.ts';
import { runOf } from './lookups.ts';

export async function checkBaseline(runner: Runner, lane: number, signal: AbortSignal): Promise<void> {
  const { workspace } = await runner.tools();
  const head = await workspace.head();
  // Gates that this run's plan brought in cannot pass until its first feature exists.
  const planned = runOf(runner).plan.adoptsGates;
  if (planned || (await workspace.isNewProject(head))) {
    runner.record({ type: 'baseline_checked', gates: [] });
    return;
  }
  await workspace.lane(lane).checkOut(head);
  const gates = await runGates(runner, {
    feature: null,
    round: 1,
    lane,
    base: head,
    commit: head,
    gates: gatesDue(runner, 'round'),
    signal,
  });
  runner.record({ type: 'baseline_checked', gates });
}

/** Every gate, afresh, in a new lane: nothing that a feature left behind may help the sprint to pass. */
export async function gateSprint(runner: Runner, lane: number, signal: AbortSignal): Promise<void> {
  const { workspace } = await runner.tools();
  const { features, test } = runOf(runner);
  await workspace.removeLanes();
  runner.passes.clear();
  const commit = await workspace.head();
  await workspace.lane(lane).checkOut(commit);
  const landed = features.flatMap((key) => runner.state.features[key] ?? []).filter(({ stage }) => stage === 'landed');
  const base = landed.sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))[0]?.work?.base ?? commit;
  const round = test.iterations.length + 1;
  const gates = await runGates(runner, {
    feature: null,
    round,
    lane,
    base,
    commit,
    gates: runner.checks.gates,
    signal,
  });
  runner.record({ type: 'sprint_gated', gates });
}
