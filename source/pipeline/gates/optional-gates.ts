// An optional gate counts only if it passes before any work, so that a tool which this machine lacks holds nothing up.

import { findObstacle } from '../../checks/obstacles.ts';
import type { Config } from '../../config/schema.ts';
import type { GateResult } from '../../model/gates.ts';
import { gatesInForce, leaveOut } from '../../model/gates.ts';
import type { Run } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { RUN_LANE } from '../actions.ts';
import type { GateNeeds } from './run-gates.ts';
import { runGates } from './run-gates.ts';

/** A feature that lands may bring a new one. */
export function hasUntriedGates(run: Run, { gates = [] }: Config): boolean {
  return gatesInForce(gates, run.leftOut).some((gate) => gate.optional && !run.triedGates.includes(gate.run));
}

/** Runs the gates on the target as it is, and leaves out the optional ones that are red. Returns the other results. */
export async function tryGates(context: GateNeeds): Promise<GateResult[]> {
  const head = await (await context.openWorkspace()).head();
  const gates = context.settings.checks.gates.filter(({ when, optional }) => when === 'round' || optional);
  const results = await runGates(context, { feature: null, round: 1, lane: RUN_LANE, base: head, commit: head }, gates);
  const optional = gates.filter((gate) => gate.optional);
  if (optional.length === 0) return results;

  const leftOut = optional.flatMap((gate) => {
    const red = results.find(({ name, passed }) => name === gate.name && !passed);
    return red ? leaveOut(gate, red) : [];
  });
  context.journal.record({ type: 'optional_gates_tried', tried: optional.map(({ run }) => run), leftOut });
  // A gate that only the sandbox holds back is the user's to decide on.
  const { overruled } = runOf(context.journal.state).trial;
  const isDenied = (result: GateResult) => result.denial && !overruled.includes(findObstacle(result)?.title ?? '');
  return results.filter((result) => isDenied(result) || !leftOut.some(({ name }) => name === result.name));
}
