// The three measurements. See docs/proof.md.

import type { Focus } from '../checks/results/request.ts';
import type { SpecialCase } from '../model/concerns.ts';
import { describeBreak } from '../model/gaps.ts';
import { type Gate, type GateResult, runsTests } from '../model/gates.ts';
import { NOTHING_MEASURED, type Proof } from '../model/proof.ts';
import { Bench, type BenchRequest, CannotMeasure } from './bench.ts';
import { planBreaks } from './breaks.ts';
import { type Change, editsOldTests, oldSourceVersions, oldTestVersions, readChange } from './change.ts';
import {
  countBreaks,
  EXEMPT,
  type Grade,
  gradeOf,
  IN_PLACE,
  NO_NEW_TEST,
  NO_TEST_GATE,
  PARTLY_READ,
  type TriedBreak,
  UNREADABLE,
  type WithoutChange,
} from './grade.ts';
import { focusOn, isNewTest } from './new-tests.ts';
import { brokenTests } from './old-tests.ts';
import type { TestRun } from './run-tests.ts';
import { whyNotToBreak } from './safety.ts';
import { findSpecialCases } from './special-cases.ts';
import type { WorkTree } from './work-tree.ts';

const WANTED_BREAKS = 4;
/** Counting those that say nothing, such as one that does not compile. */
const MOST_BREAKS = 8;

type Measurement = Grade & Partial<Proof>;

/**
 * Measures whether the tests test the change. The tracked files are as they were afterwards, also on an abort, which
 * rejects. Ignored files, such as a build, may be left as a break made them. The lane must hold the candidate, green.
 */
export async function measureProof(tree: WorkTree, request: BenchRequest): Promise<Proof> {
  const started = performance.now();
  const findings = await measure(request, tree, await readChange(tree, request.gates));
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  return proofOf(findings, seconds);
}

/** The proof of a change that calls for no run of the tests; else null. */
function proofWithoutRuns(change: Change, gates: Gate[], results: GateResult[]): Proof | null {
  if (!gates.some(runsTests)) return proofOf(change.sources.length > 0 ? NO_TEST_GATE : EXEMPT);
  const findings = change.files.some(editsOldTests) ? null : withoutNewTests(change, areReadable(gates, results));
  return findings && proofOf(findings);
}

export function proofOf(findings: Measurement, seconds = 0): Proof {
  return { ...NOTHING_MEASURED, ...findings, seconds };
}

/** Null if there are new tests to measure. */
function withoutNewTests(change: Change, isReadable: boolean): Measurement | null {
  if (change.sources.length === 0) return EXEMPT;
  if (change.newTests.length > 0 || change.changesTestData) return null;
  return { ...(isReadable ? NO_NEW_TEST : UNREADABLE), failsWithoutChange: false };
}

function areReadable(gates: Gate[], results: GateResult[]): boolean {
  const green = results.filter((result) => gates.some((gate) => runsTests(gate) && gate.name === result.name));
  return green.length === 0 || green.some(({ failingTests }) => failingTests);
}

async function measure(request: BenchRequest, tree: WorkTree, change: Change): Promise<Measurement> {
  const { gates, results, config } = request;
  const settled = proofWithoutRuns(change, gates, results);
  if (settled) return settled;
  const unmeasured = (grade: Grade) =>
    change.sources.length > 0
      ? grade
      : { ...EXEMPT, reason: `${EXEMPT.reason} The old tests were not run. ${grade.reason}` };
  const unsafe = await whyNotToBreak(tree.directory, config);
  if (unsafe) return unmeasured(unsafe);

  const bench = new Bench(request, tree, change);
  let oldTestsBroken: Proof['oldTestsBroken'] = [];
  try {
    const old = change.files.some(editsOldTests)
      ? await bench.run('Running the old tests on the new source', oldTestVersions(change), null, Infinity)
      : null;
    const testGates = gates.filter(runsTests).map(({ name }) => name);
    if (old) oldTestsBroken = brokenTests(change, old, testGates.join(', '));
    // If only the old way of running them can be read, that is the change's doing.
    const isReadable = areReadable(gates, results) || Boolean(old?.isReadable);
    const findings = withoutNewTests(change, isReadable) ?? (await measureNewTests(bench, config.proof.seconds));
    const isUnanswered = findings.grade === 'unproven' && !isReadable;
    return { ...findings, ...(isUnanswered && UNREADABLE), oldTestsBroken };
  } catch (error) {
    if (error instanceof CannotMeasure) return { ...unmeasured(error.grade), oldTestsBroken };
    throw error;
  }
}

/** The first and the third measurement. `seconds` caps the breaks. */
async function measureNewTests(bench: Bench, seconds: number): Promise<Measurement> {
  const { without, focus } = await runWithoutChange(bench, focusOn(bench.change.newTests, bench.tree.directory));
  if (without.outcome === 'unread') return PARTLY_READ;
  const hasHope = !isGreen(without);
  const failsWithoutChange = without.outcome === 'cannot_run' ? null : hasHope;
  const { tried, ranOutOfTime } = hasHope
    ? await tryBreaks(bench, without, focus, seconds)
    : { tried: [], ranOutOfTime: false };
  const breaks = countBreaks(without, tried);
  const unnoticedBreaks = tried.flatMap(({ outcome, ...made }) => (outcome === 'unnoticed' ? made : []));
  return { ...gradeOf(without, breaks, ranOutOfTime), failsWithoutChange, breaks, unnoticedBreaks };
}

/** Returns the focus that proved able to find the new tests. */
async function runWithoutChange(bench: Bench, wanted: Focus | null) {
  const { change } = bench;
  const goWithSource = change.newTests.filter(
    ({ isDocTest, file }) => isDocTest || (file.role === 'source' && file.isAdded),
  );
  // A module that is gone takes its tests with it, which is as good as their failing to build.
  const absent: WithoutChange = {
    outcome: goWithSource.every(({ isDocTest }) => isDocTest) ? 'cannot_run' : 'other_failure',
  };
  if (goWithSource.length > 0 && goWithSource.length === change.newTests.length)
    return { without: absent, focus: wanted };

  const runWith = (focus: Focus | null) =>
    bench.run('Running the new tests without the change', oldSourceVersions(change), focus, bench.patience);
  let [focus, run] = [wanted, await runWith(wanted)];
  // The runner may know the tests by other names, or the new case may be in a table or a fixture.
  if (focus && run.failures.length === 0 && !run.buildFailed && !run.timedOut)
    [focus, run] = [null, await runWith(null)];
  // Tests that need a build may run from compiled copies.
  if (focus && run.failures.length === 0) focus = { ...focus, files: [] };
  const without = outcomeWithoutChange(change, run);
  return { without: isGreen(without) && goWithSource.length > 0 ? absent : without, focus };
}

function outcomeWithoutChange(change: Change, run: TestRun): WithoutChange {
  const failed = run.failures.filter(
    (failure) => failure.kind !== 'build' && (change.changesTestData || isNewTest(change, failure)),
  );
  const asserting = failed.find(({ kind }) => kind === 'assertion');
  if (asserting) return { outcome: 'assertion', test: asserting.name };
  const crashing = failed.find(({ crashesSource }) => crashesSource);
  if (crashing) return { outcome: 'reproduced_crash', test: crashing.name };
  const didNotRun = run.buildFailed || run.timedOut || run.failures.some(({ kind }) => kind === 'build');
  if (failed.length > 0 || didNotRun || (!run.isGreen && run.passed === 0)) return { outcome: 'other_failure' };
  if (run.isPartlyRead) return { outcome: 'unread' };
  return { outcome: run.isReadable && run.passed === 0 ? 'none_ran' : 'pass' };
}

function isGreen({ outcome }: WithoutChange): boolean {
  return outcome === 'pass' || outcome === 'none_ran';
}

async function tryBreaks(bench: Bench, without: WithoutChange, wanted: Focus | null, seconds: number) {
  const { tree, change } = bench;
  const planned = (await planBreaks(tree, change.sources)).slice(0, MOST_BREAKS);
  // The control is not a break, so it comes before their clock starts.
  const focus = planned.length > 0 ? await bench.controlled(wanted) : wanted;
  const deadline = performance.now() + seconds * 1000;
  const hangsAfter = 5 + 3 * bench.usualSeconds;
  const tried: TriedBreak[] = [];
  for (const { text, ...made } of planned) {
    if (countBreaks(without, tried).tried === WANTED_BREAKS) break;
    const left = (deadline - performance.now()) / 1000;
    if (left <= 0) return { tried, ranOutOfTime: true };
    const saying = `Breaking ${made.path}:${made.line}: ${describeBreak(made)}`;
    const run = await bench.run(saying, [[made.path, text()]], focus, Math.min(left, hangsAfter));
    if (run.timedOut && left < hangsAfter) return { tried, ranOutOfTime: true };
    const outcome = outcomeOfBreak(change, run);
    if (outcome) tried.push({ ...made, outcome });
  }
  return { tried, ranOutOfTime: false };
}

/** Null for a break that says nothing of the new tests: it did not compile, or only old tests failed. */
function outcomeOfBreak(change: Change, run: TestRun): TriedBreak['outcome'] | null {
  const failed = run.failures.filter(
    (failure) => failure.kind !== 'build' && (change.newTests.length === 0 || isNewTest(change, failure)),
  );
  if (failed.some(({ kind }) => kind === 'assertion')) return 'assertion';
  if (failed.length > 0 || run.timedOut) return 'crash';
  const haveRun = run.passed > 0 || (run.isGreen && !run.isReadable);
  return haveRun && run.failures.length === 0 && !run.buildFailed && !run.isPartlyRead ? 'unnoticed' : null;
}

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
