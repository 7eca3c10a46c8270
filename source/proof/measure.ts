// The measurements. See docs/proof.md.

import { writeFileSync } from 'node:fs';
import type { Focus } from '../checks/results/request.ts';
import type { SpecialCase } from '../model/concerns.ts';
import { type Gate, type GateResult, runsTests } from '../model/gates.ts';
import { NOTHING_MEASURED, type Omission, type Proof } from '../model/proof.ts';
import { Bench, type BenchRequest, CannotMeasure } from './bench.ts';
import { Breaker, type BreakFindings } from './breaks.ts';
import { type Change, editsOldTests, oldSourceVersions, oldTestVersions, sortedChange } from './change.ts';
import {
  EXEMPT,
  type Grade,
  gradeOf,
  IN_PLACE,
  NO_NEW_TEST,
  NO_TEST_GATE,
  PARTLY_READ,
  UNREADABLE,
  type WithoutChange,
} from './grade.ts';
import { focusOn, newTestFinder } from './new-tests.ts';
import { brokenTests } from './old-tests.ts';
import { type Plan, planProof } from './plan.ts';
import type { TestRun } from './run-tests.ts';
import { whyNotToBreak } from './safety.ts';
import { findSpecialCases } from './special-cases.ts';
import type { WorkTree } from './work-tree.ts';

type Measurement = Grade & Partial<Proof>;

/**
 * Measures whether the tests test the change. The files are as they were afterwards, also on an abort, which rejects.
 * Only a compiler's cache may be left as a break made it. The lane must hold the candidate, green.
 */
export async function measureProof(tree: WorkTree, request: BenchRequest): Promise<Proof> {
  const started = performance.now();
  const findings = await measure(request, tree, await sortedChange(tree, request.gates));
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  return proofOf(findings, seconds);
}

/** The proof of a change that calls for no run of the tests; else null. */
function proofWithoutRuns(change: Change, gates: Gate[]): Proof | null {
  const omissions = unparsed(change);
  if (!gates.some(runsTests)) return proofOf({ ...(change.sources.length > 0 ? NO_TEST_GATE : EXEMPT), omissions });
  return change.sources.length > 0 || change.files.some(editsOldTests) ? null : proofOf({ ...EXEMPT, omissions });
}

/** The changed programs of which nothing can be measured. */
function unparsed({ files, sources }: Change): Omission[] {
  const queries = files.filter(({ path, role }) => role === 'other' && /\.sql$/i.test(path));
  return [...sources, ...queries].flatMap(({ path, now, isDeleted }) =>
    now || isDeleted ? [] : { path, line: 1, why: 'language', breaks: 0 },
  );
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
  const settled = proofWithoutRuns(change, gates);
  if (settled) return settled;
  const bench = new Bench(request, tree, change);
  const plan = await planProof(tree, change);
  const measured: Partial<Proof> = { excuses: plan.excuses, omissions: unparsed(change) };
  try {
    const findings = await new Breaker(bench, plan).measure(await whyNotToBreak(tree.directory, config));
    Object.assign(measured, summaryOf(change, plan, findings));
    keepRecord(findings);
    if (findings.obstacle) throw new CannotMeasure(findings.obstacle);

    const old = change.files.some(editsOldTests)
      ? await bench.withVersions(oldTestVersions(change), () =>
          bench.run('Running the old tests on the new source', { seconds: Infinity }),
        )
      : null;
    const testGates = gates.filter(runsTests).map(({ name }) => name);
    if (old) measured.oldTestsBroken = brokenTests(change, old, testGates.join(', '));
    // If the results could be read before the change and not after, the change is to blame and the project is not.
    const isReadable = areReadable(gates, results) || Boolean(old?.isReadable);
    const graded = withoutNewTests(change, isReadable) ?? (await measureNewTests(bench, findings));
    const isUnanswered = graded.grade === 'unproven' && !isReadable;
    return { ...measured, ...graded, ...(isUnanswered && UNREADABLE) };
  } catch (error) {
    if (!(error instanceof CannotMeasure)) throw error;
    const exempt = { ...EXEMPT, reason: `${EXEMPT.reason} The old tests were not run. ${error.grade.reason}` };
    return { ...measured, ...(change.sources.length > 0 ? error.grade : exempt) };
  }
}

/** The benchmark checks each line and each break against other tools. */
function keepRecord({ lines, tried }: BreakFindings): void {
  const file = process.env.HARNESS_PROOF_RECORD;
  if (!file) return;
  const breaks = tried.map(({ path, line, from, to, edit, outcome }) => ({ path, line, from, to, edit, outcome }));
  writeFileSync(file, JSON.stringify({ lines, breaks }));
}

function summaryOf(change: Change, plan: Plan, { lines, tried, ...findings }: BreakFindings): Partial<Proof> {
  const unmeasured = unparsed(change).filter(({ path }) => !lines?.some((file) => file.path === path));
  const omissions = [...unmeasured, ...plan.omissions, ...findings.omissions];
  const unnoticedBreaks = tried
    .flatMap(({ outcome, path, line, from, to }) => (outcome === 'unnoticed' ? { path, line, from, to } : []))
    .sort((one, other) => one.path.localeCompare(other.path) || one.line - other.line);
  const skipped = omissions.reduce((sum, { breaks }) => sum + breaks, 0);
  const breaks = { tried: tried.length, noticed: tried.length - unnoticedBreaks.length, skipped };
  return { lines, breaks, unnoticedBreaks, omissions };
}

async function measureNewTests(bench: Bench, findings: BreakFindings): Promise<Measurement> {
  const isNew = newTestFinder(bench.change);
  const areSensitive = findings.tried.some(({ failures = [] }) => failures.some(isNew));
  const without = await runWithoutChange(bench, areSensitive);
  if (without.outcome === 'unread') return PARTLY_READ;
  const failsWithoutChange = without.outcome === 'cannot_run' ? null : !isGreen(without);
  return { ...gradeOf(without, findings), failsWithoutChange };
}

/** `areSensitive` says that a new test has failed on a break, and so is known to depend on the change. */
async function runWithoutChange(bench: Bench, areSensitive: boolean): Promise<WithoutChange> {
  const { change } = bench;
  const goWithSource = change.newTests.filter(
    ({ isDocTest, file }) => isDocTest || (file.role === 'source' && file.isAdded),
  );
  // A module that is gone takes its tests with it, which is as good as their failing to build.
  const absent: WithoutChange = {
    outcome: goWithSource.every(({ isDocTest }) => isDocTest) ? 'cannot_run' : 'other_failure',
  };
  if (goWithSource.length > 0 && goWithSource.length === change.newTests.length) return absent;

  const runWith = (focus: Focus | null) =>
    bench.withVersions(oldSourceVersions(change), () =>
      bench.run('Running the new tests without the change', { focus, seconds: bench.patience }),
    );
  const passAlone = (focus: Focus) =>
    bench.withVersions([], async () => {
      const saying = 'Checking that the new tests pass without the others';
      return (await bench.run(saying, { focus, seconds: bench.patience })).isGreen;
    });
  const focus = focusOn(change.newTests, bench.tree.directory);
  let run = await runWith(focus);
  // The runner may know the tests by other names, or the new case may be in a table or a fixture.
  const foundNothing = run.failures.length === 0 && !run.buildFailed && !run.timedOut;
  if (focus && (foundNothing || !(areSensitive || (await passAlone(focus))))) run = await runWith(null);
  const without = outcomeWithoutChange(change, run);
  return isGreen(without) && goWithSource.length > 0 ? absent : without;
}

function outcomeWithoutChange(change: Change, run: TestRun): WithoutChange {
  const isNew = newTestFinder(change);
  const failed = run.failures.filter(
    (failure) => failure.kind !== 'build' && (change.changesTestData || isNew(failure)),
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

/** What the two commits alone show, with no file changed. `proof` is null if it takes a run of the tests. */
export async function readWork(
  tree: WorkTree,
  gates: Gate[],
  results: GateResult[],
  { canRunTests }: { canRunTests: boolean },
): Promise<{ proof: Proof | null; specialCases: SpecialCase[] }> {
  const change = await sortedChange(tree, gates);
  const unmeasured = canRunTests ? null : proofOf(withoutNewTests(change, areReadable(gates, results)) ?? IN_PLACE);
  return { proof: proofWithoutRuns(change, gates) ?? unmeasured, specialCases: findSpecialCases(change) };
}
