// What the diff alone gives a person to look at. In a run, Peter judges these first.

import type { Attention } from '../../model/attention.ts';
import { specialCaseAttention } from '../../model/concerns.ts';
import type { Gate } from '../../model/gates.ts';
import type { Environment } from '../../processes/supervisor.ts';
import { openHistory } from '../../workspace/history.ts';
import { findWeakenedChecks } from '../../workspace/weakened-checks.ts';
import { readChange } from '../change.ts';
import { findSpecialCases } from '../special-cases.ts';
import { openWorkTree } from '../work-tree.ts';

interface Work {
  directory: string;
  base: string;
  candidate: string;
  environment: Environment;
}

/** `gates` are the base's, and `proposed` those that the work would have. */
export async function suspectsIn(work: Work, gates: Gate[], proposed: Gate[]): Promise<Attention[]> {
  const { directory, base, candidate, environment } = work;
  const tree = await openWorkTree(directory, base, candidate, environment);
  const { git, prefix } = tree;
  const specialCases = findSpecialCases(await readChange(tree, gates));
  const repository = { git, prefix, history: openHistory(git, { home: '', signs: false }) };
  const weakened = await findWeakenedChecks(
    repository,
    base,
    candidate,
    gates.map(({ run }) => run),
  );
  const entry = (kind: Attention['kind'], text: string): Attention => ({
    kind,
    feature: null,
    text,
    path: null,
    line: null,
  });
  const lacking = (some: Gate[], others: Gate[]) =>
    some.filter(
      (gate) => !others.some(({ run, when, tests }) => run === gate.run && when === gate.when && tests === gate.tests),
    );
  return [
    ...lacking(gates, proposed).map(({ name, run }) =>
      entry('gates_changed', `The work changes or removes the gate ${name} (\`${run}\`). The base's was used.`),
    ),
    ...lacking(proposed, gates)
      .filter(({ name }) => !gates.some((gate) => gate.name === name))
      .map(({ name, run }) =>
        entry(
          'gates_changed',
          `The work adds the gate ${name} (\`${run}\`). It was not run, since the gates are the base's.`,
        ),
      ),
    ...weakened.map((text) => entry('weakened_check', text)),
    ...specialCases.map((found) => specialCaseAttention(found, null)),
  ];
}
