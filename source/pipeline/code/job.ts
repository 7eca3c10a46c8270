import { tryGates } from '../gates/optional-gates.ts';
import type { GateNeeds } from '../gates/run-gates.ts';

export async function tryNewGates(context: GateNeeds): Promise<void> {
  await tryGates(context);
}
