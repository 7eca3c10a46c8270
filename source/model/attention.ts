// `status` loads this, so it loads no schema.

import { gapsOf, isUnmeasurable, reasonWithLines } from './gaps.ts';
import type { GateResult, LeftOutGate } from './gates.ts';
import { groupBy } from './group-by.ts';
import type { LeftOutEdit } from './left-out.ts';
import type { BrokenTest, Proof } from './proof.ts';

/** Worst first. */
const KINDS = [
  'blocked',
  'not_tried',
  'unverified',
  'overridden',
  'gates_changed',
  'old_test_broken',
  'weakened_check',
  'special_case',
  'left_out',
  'unproven',
  'other_reading',
  'amended',
  'flaky',
  'gate_left_out',
  'not_run',
  'unnoticed_break',
  'not_measured',
  'finding',
  'observation',
] as const;

/** Something that a person should look at. It holds up nothing. */
export interface Attention {
  kind: (typeof KINDS)[number];
  /** The feature's id. Null for the run as a whole, and in `prove`. */
  feature: string | null;
  text: string;
  path: string | null;
  line: number | null;
  /** The cause lies in the project or the machine, so any feature would get the same entry. */
  isCommon?: true;
}

/** An entry with no place in the code. */
export function note(kind: Attention['kind'], feature: string | null, text: string): Attention {
  return { kind, feature, text, path: null, line: null };
}

/** Entries of one kind keep their order. */
export function worstFirst<T extends Attention>(entries: T[]): T[] {
  return entries.toSorted((one, other) => KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind));
}

export function leftOutAttention(gates: LeftOutGate[]): Attention[] {
  return gates.map((gate) => note('gate_left_out', null, describeLeftOutGate(gate)));
}

export type FlakyGate = Pick<GateResult, 'name' | 'run'>;

/** The known flaky gates, and those among the results. A later pass at the first try does not clear one. */
export function withFlaky(known: FlakyGate[], results: GateResult[]): FlakyGate[] {
  const isNew = ({ name, flaky }: GateResult) => flaky && !known.some((gate) => gate.name === name);
  return [...known, ...results.filter(isNew).map(({ name, run }) => ({ name, run }))];
}

export function flakyAttention(gates: FlakyGate[], feature: string | null): Attention[] {
  return gates.map(({ name, run }) =>
    note('flaky', feature, `Gate ${name} (\`${run}\`) passed only on its second try.`),
  );
}

/** One difference between two lists of gates. */
export type GateChange =
  | { how: 'added' | 'removed'; name: string; run: string }
  | { how: 'edited'; name: string; key: string; from: string; to: string }
  | { how: 'reordered'; names: string[] };

export function describeGateChange(change: GateChange): string {
  if (change.how === 'reordered') return `the order of the gates: ${change.names.join(', ')}`;
  if (change.how === 'edited') return `gate ${change.name}, ${change.key}: ${change.from} → ${change.to}`;
  return `gate ${change.name} is ${change.how}: ${change.run}`;
}

export function gateChangeAttention(change: GateChange, feature: string | null): Attention {
  return note('gates_changed', feature, `The gates changed during the run: ${describeGateChange(change)}`);
}

export function describeLeftOutGate({ name, run, fallback, lacksTool }: LeftOutGate): string {
  const cause = lacksTool ? 'a program that it needs is not installed' : 'it was red before any work';
  const instead = fallback === null ? '' : ` \`${fallback}\` runs in its place.`;
  return `Gate ${name} (\`${run}\`) is left out of this run, because ${cause}.${instead}`;
}

/** Where several features have the same common entry, the list gets it once, as an entry about the run. */
export function toldOnce<T extends Attention>(entries: T[]): Omit<T, 'isCommon'>[] {
  const common = groupBy(
    entries.filter(({ isCommon }) => isCommon),
    ({ text }) => text,
  );
  return entries.flatMap((entry) => {
    const { isCommon, ...told } = entry;
    const alike = (isCommon && common.get(entry.text)) || [];
    if (alike.length < 2) return told;
    return alike[0] === entry ? { ...told, feature: null } : [];
  });
}

const GAPS_OF_A_KIND = 5;

export function attentionFromProof(proof: Proof, feature: string | null, most = GAPS_OF_A_KIND): Attention[] {
  const unproven: Attention = isUnmeasurable(proof)
    ? { ...note('unproven', feature, proof.reason), isCommon: true }
    : note('unproven', feature, reasonWithLines(proof));
  return [
    ...proof.oldTestsBroken.map((test) => brokenTestAttention(test, feature)),
    ...(proof.grade === 'unproven' ? [unproven] : []),
    ...gapsOf(proof, most).map(({ kind, text, path, line }) => ({ kind, feature, text, path, line })),
  ];
}

export function brokenTestAttention(
  { name, file }: Pick<BrokenTest, 'name' | 'file'>,
  feature: string | null,
): Attention {
  const text = `The test "${name}", as it was before the change, fails on the new code.`;
  return { kind: 'old_test_broken', feature, text, path: file, line: null };
}

const WHY_LEFT_OUT: Record<LeftOutEdit['why'], string> = {
  uncommitted: "the user's own copy of it has changes that are not committed",
  copied: 'it is only a copy of a file that git does not track',
  config: "only the user may change the run's settings",
  submodule: 'it is a submodule, with a repository of its own',
  ignored: 'git ignores it, so a fresh clone would not have it',
};

export function describeLeftOutEdit({ path, why }: LeftOutEdit): string {
  return `The change to ${path} cannot be committed: ${WHY_LEFT_OUT[why]}.`;
}
