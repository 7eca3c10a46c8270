import type { SpecialCase } from '../model/concerns.ts';
import type { Gate, GateResult } from '../model/gates.ts';
import type { Proof } from '../model/proof.ts';
import { readChange } from './change.ts';
import { EXEMPT, IN_PLACE } from './grade.ts';
import { proofOf, proofWithoutRuns } from './measure.ts';
import { findSpecialCases } from './special-cases.ts';
import type { WorkTree } from './work-tree.ts';

/** What the two commits alone show, with no file changed. `proof` is null if it takes a run of the tests. */
export async function readWork(
  tree: WorkTree,
  gates: Gate[],
  results: GateResult[],
  { canRunTests }: { canRunTests: boolean },
): Promise<{ proof: Proof | null; specialCases: SpecialCase[] }> {
  const change = await readChange(tree, gates);
  const unmeasured = canRunTests ? null : proofOf(change.sources.length > 0 ? IN_PLACE : EXEMPT);
  return { proof: proofWithoutRuns(change, gates, results) ?? unmeasured, specialCases: findSpecialCases(change) };
}
