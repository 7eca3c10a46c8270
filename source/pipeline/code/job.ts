import { runOf } from '../../model/state.ts';
import { RUN_LANE } from '../shared/actions.ts';
import type { GateNeeds } from '../shared/run-gates.ts';
import { gatesDue, runGates } from '../shared/run-gates.ts';

export async function checkBaseline(context: GateNeeds): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  const head = await workspace.head();
  // Gates that this run's plan brought in cannot pass until its first feature exists.
  if (runOf(journal.state).plan.adoptsGates || (await workspace.isNewProject(head))) {
    journal.record({ type: 'baseline_checked', gates: [] });
    return;
  }
  const candidate = { feature: null, round: 1, lane: RUN_LANE, base: head, commit: head };
  journal.record({ type: 'baseline_checked', gates: await runGates(context, candidate, gatesDue(settings, 'round')) });
}
