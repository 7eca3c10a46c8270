import { tryGates } from '../shared/optional-gates.ts';
import type { GateNeeds } from '../shared/run-gates.ts';

export async function tryNewGates(context: GateNeeds): Promise<void> {
  await tryGates(context);
}
