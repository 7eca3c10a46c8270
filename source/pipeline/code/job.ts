import { runOf } from '../../model/state.ts';
import { tryGates } from '../shared/optional-gates.ts';
import type { GateNeeds } from '../shared/run-gates.ts';

export async function checkBaseline(context: GateNeeds): Promise<void> {
  const { journal, settings } = context;
  const workspace = await context.openWorkspace();
  // Gates that this run's plan brought in cannot pass until its first feature exists.
  if (runOf(journal.state).plan.adoptsGates || (await workspace.isNewProject(await workspace.head()))) {
    const tried = settings.checks.gates.filter(({ optional }) => optional).map(({ run }) => run);
    if (tried.length > 0) journal.record({ type: 'optional_gates_tried', tried, leftOut: [] });
    journal.record({ type: 'baseline_checked', gates: [] });
    return;
  }
  const leftOutBefore = runOf(journal.state).leftOut.length;
  const results = await tryGates(context);
  const hasNewFallback = runOf(journal.state)
    .leftOut.slice(leftOutBefore)
    .some(({ fallback }) => fallback !== null);
  journal.record({ type: 'baseline_checked', gates: hasNewFallback ? await tryGates(context) : results });
}

export async function tryNewGates(context: GateNeeds): Promise<void> {
  await tryGates(context);
}
