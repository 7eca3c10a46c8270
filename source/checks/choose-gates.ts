// Turns the candidates into a list of gates in which nothing runs twice, in an order that works.

import type { Gate } from '../model/gates.ts';
import type { GateCandidate } from './candidate.ts';
import { KINDS } from './scripts/names.ts';
import type { Program } from './scripts/programs.ts';
import { inFolder } from './scripts/shell.ts';

export const GATE_SECONDS = 1800;

/** With these, a tool checks all that it does without them. */
const STRICTER =
  /^(--workspace|--all-targets|-race|-shuffle.*|-[DW].*|--max-warnings.*|--strict.*|--doctest.*|warnings|error|\d+)$/;
/** With these, a tool checks only a part of the project, or another one. */
const NARROWER =
  /^(-[pkmtcg]|-(run|short)|--(package|project|filter|grep|config|lib|doc|bins?|test|examples|no-run|no-default-features|manifest-path|exclude|ignore|deselect|testPath\w*|selectProjects|changed|dir|browser))(=|$)/;
/** Given no path, these take every path. */
const TAKES_ALL = /^(pytest|go (test|build|vet)|cargo test|jest|vitest)$/;

export interface DetectedGate {
  gate: Gate;
  origin: string;
  standsForCi: boolean;
}

interface ChosenGate extends GateCandidate {
  /** The required commands whose place it took. */
  fallbacks: string[];
  /** It is one of CI's, or took the place of one. */
  standsForCi: boolean;
  /** Its place among the candidates, or that of the one of CI's that it stands for. */
  position: number;
}

/** CI's candidates come first, in its order. */
export function chooseGates(candidates: GateCandidate[]): DetectedGate[] {
  const chosen = withoutRepeats(
    candidates.map((one, position) => ({ ...one, position, fallbacks: [], standsForCi: one.isFromCi })),
  );
  const tests = chosen.filter(({ kind }) => kind === 'test');
  // Leaving out every test would let anything land.
  if (tests[0] && !tests.some(({ isRequired, fallbacks }) => isRequired || fallbacks.length > 0))
    tests[0].isRequired = true;

  const rank = ({ kind, followsBuild }: ChosenGate) =>
    Math.max(KINDS.indexOf(kind), followsBuild && kind !== 'build' ? KINDS.indexOf('typecheck') : 0);
  const names = new Set<string>();
  return chosen
    .toSorted((one, other) => rank(one) - rank(other) || one.position - other.position)
    .map((choice) => {
      const { kind, origin, standsForCi, isRequired, fallbacks } = choice;
      const gate: Gate = {
        name: distinctName(choice, names),
        run: runOf(choice),
        timeout_seconds: GATE_SECONDS,
        when: 'round',
        tests: kind === 'test',
      };
      if (!isRequired) gate.optional = true;
      if (!isRequired && fallbacks.length > 0) gate.fallback = joinCommands(fallbacks);
      return { gate, origin, standsForCi };
    });
}

function runOf({ folder, command }: GateCandidate): string {
  return inFolder(folder.path, command);
}

/** Joins commands that may each change folder. */
export function joinCommands(commands: string[]): string {
  return commands
    .map((command) => (commands.length > 1 && command.startsWith('cd ') ? `(${command})` : command))
    .join(' && ');
}

/** Drops each candidate whose programs the others run. The largest go first, since small gates say more exactly what is wrong. */
function withoutRepeats(all: ChosenGate[]): ChosenGate[] {
  let kept = all;
  const drop = (choice: ChosenGate, heirs: ChosenGate[]) => {
    kept = kept.filter((other) => other !== choice);
    handOver(choice, heirs);
  };

  for (const choice of all.filter(({ isFromCi }) => isFromCi)) {
    const twin = kept.find(
      (other) =>
        other !== choice && isTwin(choice, other) && (!other.isFromCi || all.indexOf(other) < all.indexOf(choice)),
    );
    if (twin) drop(choice, [twin]);
  }
  // Where two candidates do the same, CI's is kept before a manifest's, and a required one before an optional one.
  const claim = ({ isRequired, standsForCi }: ChosenGate) => 2 * Number(standsForCi) + Number(isRequired);
  const byTurn = (one: ChosenGate, other: ChosenGate) =>
    other.programs.length - one.programs.length || claim(one) - claim(other);
  for (const choice of kept.toReversed().toSorted(byTurn)) {
    // A build that only a later gate repeats must still come before the type check.
    const isNeededEarly =
      choice.kind === 'build' &&
      kept.some(({ kind, followsBuild }) => kind === 'typecheck' || (followsBuild && kind !== 'test'));
    // A job that runs one command with several settings means each of them.
    const isVariant = (other: ChosenGate) =>
      other.isFromCi &&
      choice.isFromCi &&
      other.origin === choice.origin &&
      settingsOf(other.command) !== settingsOf(choice.command);
    const others = kept.filter(
      (other) => other !== choice && !isVariant(other) && (!isNeededEarly || other.kind === 'build'),
    );
    const heirs = choice.programs.map((program) =>
      others.find(
        (other) =>
          isOwnTestTarget(other, choice) || other.programs.some((own) => covers(own, program, choice.standsForCi)),
      ),
    );
    if (heirs.length > 0 && heirs.every((heir) => heir !== undefined)) drop(choice, heirs);
  }
  return kept;
}

/** Whether the two do the same, as `npm test` and `npm run test` do, or `tox` and the project's plain tests. */
function isTwin(choice: ChosenGate, other: ChosenGate): boolean {
  if (runOf(choice) === runOf(other)) return true;
  if (choice.programs.length === 0) return false;
  if (choice.programs.every(({ isOtherRunner }) => isOtherRunner) && !other.isFromCi)
    return other.kind === 'test' && other.folder.path === choice.folder.path;
  const summary = ({ programs, command }: ChosenGate) =>
    JSON.stringify([programs.map(({ folder, text }) => [folder, text]), settingsOf(command)]);
  return summary(choice) === summary(other);
}

/** The variables and the optional packages that a command asks for. */
function settingsOf(command: string): string {
  return command.match(/(?<=^| )(?!CI=)\w+=('[^']*'|\S+)|--(group|extra|with) \S+/g)?.join(' ') ?? '';
}

/** The project's own `test` target stands for the plain tests, whatever loops and variables it calls their runner with. */
function isOwnTestTarget(other: ChosenGate, implied: ChosenGate): boolean {
  const isSameRunner = (one: Program) => one.kind === 'test' && implied.programs.every(({ tool }) => tool === one.tool);
  const isCalledByCi = other.isFromCi && /(^|\/)tests?$/.test(other.name) && other.folder.path === implied.folder.path;
  return isCalledByCi && !implied.standsForCi && implied.programs.length > 0 && other.programs.some(isSameRunner);
}

/**
 * Whether `one` checks all that `other` does. A call from CI needs an exact match, but any variant covers the plain
 * call that a manifest implies.
 */
function covers(one: Program, other: Program, isExact: boolean): boolean {
  if (one.folder !== other.folder) return false;
  if (one.isOtherRunner && other.kind === 'test' && !isExact) return true;
  if (one.tool !== other.tool) return false;
  const isFlagOrValue = (index: number) => [index, index - 1].some((at) => one.args[at]?.startsWith('-'));
  const addsNoLimit = (word: string, index: number) =>
    other.args.includes(word) || STRICTER.test(word) || (!isExact && isFlagOrValue(index) && !NARROWER.test(word));
  const isMet = (word: string) =>
    one.args.includes(word) ||
    (isExact
      ? TAKES_ALL.test(one.tool) && /^(--(lib|doc|bins|tests)$|[\w.]*\/)/.test(word)
      : word.startsWith('--allow'));
  return one.args.every(addsNoLimit) && other.args.every(isMet);
}

function handOver(dropped: ChosenGate, heirs: ChosenGate[]): void {
  const { origin, followsBuild, position } = dropped;
  for (const heir of heirs.filter(({ standsForCi }) => dropped.standsForCi && !standsForCi)) {
    Object.assign(heir, { origin, followsBuild, position, standsForCi: true });
  }
  const heir = heirs.find(({ kind }) => kind === dropped.kind) ?? heirs[0];
  if (!heir) return;
  heir.fallbacks.push(...dropped.fallbacks, ...(dropped.isRequired ? [runOf(dropped)] : []));
  if (dropped.isRequired && heir.isFromCi && heirs.length === 1 && heir.kind === dropped.kind) heir.name = dropped.name;
}

function distinctName({ name, folder }: ChosenGate, taken: Set<string>): string {
  const words = [folder.path === '.' ? '' : folder.path.split('/').at(-1), name.split('/').at(-1)].join(' ');
  const plain = words.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'check';
  let distinct = plain;
  for (let copy = 2; taken.has(distinct); copy++) distinct = `${plain}-${copy}`;
  taken.add(distinct);
  return distinct;
}
