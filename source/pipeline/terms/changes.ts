import { dotted, isSettings, valueAt } from '../../config/key-paths.ts';
import { describeGateChange, type GateChange } from '../../model/attention.ts';
import type { Gate } from '../../model/gates.ts';
import type { TermChange, Terms } from '../../model/terms.ts';
import { oneLine } from '../../text/printable.ts';

/** One change for each key that differs. A list counts as one value. */
export function changesBetween(from: unknown, to: unknown, path: string[] = []): TermChange[] {
  if (!isSettings(from) && !isSettings(to))
    return JSON.stringify(from ?? null) === JSON.stringify(to ?? null)
      ? []
      : [{ path, from: from ?? null, to: to ?? null }];
  const keys = Object.keys({ ...Object(from), ...Object(to) });
  return keys.flatMap((key) => changesBetween(valueAt(from, [key]), valueAt(to, [key]), [...path, key]));
}

export function withChanges(terms: Terms, changes: Pick<TermChange, 'path' | 'to'>[]): Terms {
  return changes.reduce((changed, { path, to }) => withValue(changed, path, to), terms);
}

/** A section that is left empty goes too. */
function withValue(section: Terms, [key = '', ...rest]: string[], value: unknown): Terms {
  const inner = rest.length === 0 ? value : withValue(Object(valueAt(section, [key])), rest, value);
  const isGone = inner === null || (isSettings(inner) && Object.keys(inner).length === 0);
  return Object.fromEntries(Object.entries({ ...section, [key]: inner }).filter(([name]) => !isGone || name !== key));
}

export function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((name, index) => path[index] === name);
}

export function isSameChange(one: TermChange, other: TermChange): boolean {
  return JSON.stringify([one.path, one.to]) === JSON.stringify([other.path, other.to]);
}

export function gatesIn(value: unknown): Gate[] {
  return Array.isArray(value) ? value : [];
}

/** A line for each key, and for each gate. */
export function describeChanges(changes: TermChange[]): string[] {
  return changes
    .flatMap(({ path, from, to }) =>
      path[0] === 'gates'
        ? gateChangesBetween(gatesIn(from), gatesIn(to)).map(describeGateChange)
        : `${dotted(path)}: ${show(from)} → ${show(to)}`,
    )
    .map((line) => oneLine(line));
}

/** Names and commands come from a file that anyone may edit, so each is made into one printable line. */
export function gateChangesBetween(from: Gate[], to: Gate[]): GateChange[] {
  const changes = [...new Set([...from, ...to].map(({ name }) => name))].flatMap((given): GateChange[] => {
    const [before, after] = [from, to].map((gates) => gates.find((gate) => gate.name === given));
    const name = oneLine(given);
    if (!before || !after) return [{ how: after ? 'added' : 'removed', name, run: show((after ?? before)?.run) }];
    return changesBetween(before, after).map((change) => ({
      how: 'edited',
      name,
      key: dotted(change.path),
      from: show(change.from),
      to: show(change.to),
    }));
  });
  const isReordered = changes.length === 0 && changesBetween(from, to).length > 0;
  return isReordered ? [{ how: 'reordered', names: to.map(({ name }) => oneLine(name)) }] : changes;
}

function show(value: unknown): string {
  if (value === null) return 'not set';
  return oneLine(typeof value === 'string' ? value : JSON.stringify(value));
}
