// How much of a change on disk a run takes without asking. Each function returns the terms that result.

import { dotted, valueAt } from '../../config/key-paths.ts';
import { PROVIDER_SPECIFIC } from '../../config/resolve-route.ts';
import { configSchema } from '../../config/schema.ts';
import { REVIEW_PROMPT } from '../../config/terms.ts';
import { type Gate, runsTests } from '../../model/gates.ts';
import type { TermChange, Terms, TermsState } from '../../model/terms.ts';
import { isInside } from '../../text/names.ts';
import { plainPath } from '../../workspace/policy.ts';
import { changesBetween, gatesIn, startsWith, withChanges } from './changes.ts';

const DEFAULTS = configSchema.parse({});
const CHECKPOINTS_BY_STRICTNESS: unknown[] = ['none', 'phase', 'feature'];
const SANDBOXES_BY_STRICTNESS: unknown[] = [false, 'auto', true];
const MODES_BY_STRICTNESS: unknown[] = ['off', 'record', 'retry', 'require'];
const TIMES_BY_STRICTNESS: Gate['when'][] = ['sprint', 'land', 'round'];

/** A lower cap, an added gate or a narrower policy, also where it is only a part of an edit. */
export function takeTightening(inForce: Terms, onDisk: Terms): Terms {
  const changes = changesBetween(inForce, onDisk);
  return withChanges(
    inForce,
    changes.map((change) => ({ path: change.path, to: tighterValue(change) })),
  );
}

function tighterValue({ path, from, to }: TermChange): unknown {
  // A lower price would stretch a dollar cap.
  if (path[0] === 'providers') return from;
  if (path[0] === 'proof' && path[1] !== 'services') {
    // More time for the breaks asks more of the tests, not less.
    const strictness = (value: unknown) => (path[1] === 'mode' ? MODES_BY_STRICTNESS.indexOf(value) : Number(value));
    const byDefault = valueAt(DEFAULTS, path);
    return strictness(to ?? byDefault) >= strictness(from ?? byDefault) ? to : from;
  }
  if (typeof to === 'number') return to <= Number(from ?? valueAt(DEFAULTS, path) ?? Infinity) ? to : from;
  switch (dotted(path)) {
    case 'gates':
      return mergeGates(gatesIn(from), gatesIn(to).filter(isConfinedOrKnown(gatesIn(from))), isAsStrict);
    case 'policy.protected':
      return textsIn(from).every((rule) => textsIn(to).includes(rule))
        ? to
        : [...new Set([...textsIn(from), ...textsIn(to)])];
    case 'policy.allowed_roots':
      return narrowerRoots(textsIn(from), textsIn(to));
    case 'budget.overage':
    case 'proof.services':
      return to === true ? from : to;
    case 'policy.allow':
    case 'access.write':
    case 'access.read':
    case 'access.env':
      return textsIn(from).filter((rule) => textsIn(to).includes(rule));
    case 'sandbox':
      return SANDBOXES_BY_STRICTNESS.indexOf(to) > SANDBOXES_BY_STRICTNESS.indexOf(from) ? to : from;
    case 'checkpoints':
      return CHECKPOINTS_BY_STRICTNESS.indexOf(to) > CHECKPOINTS_BY_STRICTNESS.indexOf(from) ? to : from;
    default:
      return from;
  }
}

function textsIn(value: unknown): string[] {
  return Array.isArray(value) ? value : [];
}

function narrowerRoots(from: string[], to: string[]): string[] {
  const within = (roots: string[], others: string[]) =>
    roots.filter((root) => others.some((other) => isUnder(plainPath(root), plainPath(other))));
  if (within(to, from).length === to.length) return to;
  const shared = [...new Set([...within(from, to), ...within(to, from)])];
  // With no folder in common, no feature could land while the change waits.
  return shared.length > 0 ? shared : from;
}

/** A root such as `../lib` lies outside the project, and so not under `.`. */
function isUnder(root: string, other: string): boolean {
  const climbs = (path: string) => path.split('/').filter((name) => name === '..').length;
  return climbs(root) === climbs(other) && isInside(root, other);
}

/** A gate that newly leaves the sandbox is no tightening, even if it is an added one. */
function isConfinedOrKnown(known: Gate[]): (gate: Gate) => boolean {
  return ({ sandbox, run }) => sandbox !== false || known.some((old) => old.sandbox === false && old.run === run);
}

function isAsStrict(gate: Gate, old: Gate): boolean {
  return (
    gate.run === old.run &&
    (!gate.optional || (old.optional === true && gate.fallback === old.fallback)) &&
    (runsTests(gate) || !runsTests(old)) &&
    gate.timeout_seconds <= old.timeout_seconds &&
    TIMES_BY_STRICTNESS.indexOf(gate.when) >= TIMES_BY_STRICTNESS.indexOf(old.when)
  );
}

/** The new gates, and each old one that none of them replaces. An old one that stays keeps its name to itself. */
function mergeGates(from: Gate[], to: Gate[], replaces: (gate: Gate, old: Gate) => boolean): Gate[] {
  const taken = to.filter((gate) => from.every((old) => old.name !== gate.name || replaces(gate, old)));
  if (from.every((old) => taken.some((gate) => replaces(gate, old)))) return taken;
  return [...new Set([...from.map((old) => taken.find((gate) => replaces(gate, old)) ?? old), ...taken])];
}

/** What a landing changed in the detected checks is our own doing, unless it removes a gate. */
export function takeLanded(inForce: Terms, changes: TermChange[]): Terms {
  const isSameGate = (gate: Gate, old: Gate) => gate.name === old.name || gate.run === old.run;
  return withChanges(
    inForce,
    changes.map(({ path, from, to }) => ({
      path,
      to: path[0] === 'gates' ? mergeGates(gatesIn(from), gatesIn(to), isSameGate) : to,
    })),
  );
}

/** The edits that were made while no runner lived, but for the keys at which a change was already waiting. */
export function takeAtStart(known: TermsState | null, onDisk: Terms): Terms {
  if (!known) return onDisk;
  const isFree = ({ path }: TermChange) => !known.unwatched && !known.waiting.some((old) => startsWith(path, old.path));
  return takeTightening(withChanges(known.inForce, changesBetween(known.inForce, onDisk).filter(isFree)), onDisk);
}

/** A key that the user has set or unset by its name. */
export function takeNamed(inForce: Terms, onDisk: Terms, named: string[]): Terms {
  if (named[0] === 'gates' && named.length > 1) return { ...inForce, gates: withNamedGate(inForce, onDisk, named) };
  const paths = [named];
  if (named.at(-1) === 'provider') {
    // A route that changes provider leaves its old model behind.
    const stale = PROVIDER_SPECIFIC.map((key) => [...named.slice(0, -1), key]);
    paths.push(...stale.filter((path) => valueAt(onDisk, path) === undefined));
  }
  const isNamed = ({ path }: TermChange) => paths.some((one) => startsWith(path, one) || startsWith(one, path));
  const changes = changesBetween(inForce, onDisk).filter(isNamed);
  const movesPrompt = changes.some(({ path }) => ['default.prompt', 'personas.peter.prompt'].includes(dotted(path)));
  if (movesPrompt) changes.push({ path: [REVIEW_PROMPT], from: null, to: onDisk[REVIEW_PROMPT] ?? null });
  return withChanges(inForce, changes);
}

/** `named` is gates, a gate's name, and perhaps one of its keys. */
function withNamedGate(inForce: Terms, onDisk: Terms, [, name, key]: string[]): Gate[] {
  const gates = gatesIn(inForce.gates);
  const saved = gatesIn(onDisk.gates).find((gate) => gate.name === name);
  if (!saved) return gates.filter((gate) => gate.name !== name);
  const values = key === undefined ? saved : { [key]: valueAt(saved, [key]) };
  return gates.map((gate) => (gate.name === name ? { ...gate, ...values } : gate));
}
