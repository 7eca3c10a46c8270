// What the diff alone gives a person to look at. In a run, Peter judges these first.

import { type Attention, note } from '../../model/attention.ts';
import { concernAttention, concernsOf } from '../../model/concerns.ts';
import type { Gate } from '../../model/gates.ts';
import { openHistory } from '../../workspace/history.ts';
import { findWeakenedChecks } from '../../workspace/weakened-checks.ts';
import { sortedChange } from '../change.ts';
import { findSpecialCases } from '../special-cases.ts';
import type { WorkTree } from '../work-tree.ts';

/** `gates` are the base's, and `proposed` those that the work would have. */
export async function suspectsIn(tree: WorkTree, gates: Gate[], proposed: Gate[]): Promise<Attention[]> {
  const { git, prefix, base, candidate } = tree;
  const specialCases = findSpecialCases(await sortedChange(tree, gates));
  const repository = { git, prefix, history: openHistory(git, { home: '', signs: false }) };
  const weakened = await findWeakenedChecks(
    repository,
    base,
    candidate,
    gates.map(({ run }) => run),
  );
  const lacking = (some: Gate[], others: Gate[]) =>
    some.filter(
      (gate) => !others.some(({ run, when, tests }) => run === gate.run && when === gate.when && tests === gate.tests),
    );
  return [
    ...lacking(gates, proposed).map(({ name, run }) =>
      note('gates_changed', null, `The work changes or removes the gate ${name} (\`${run}\`). The base's was used.`),
    ),
    ...lacking(proposed, gates)
      .filter(({ name }) => !gates.some((gate) => gate.name === name))
      .map(({ name, run }) =>
        note(
          'gates_changed',
          null,
          `The work adds the gate ${name} (\`${run}\`). It was not run, since the gates are the base's.`,
        ),
      ),
    ...concernsOf({ proof: null, lucy: null, weakened, specialCases }).map((concern) =>
      concernAttention(concern, null),
    ),
  ];
}
