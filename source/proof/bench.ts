// Runs the tests on other versions of the files, but only once they have passed in the same way with nothing changed.

import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Focus } from '../checks/results/request.ts';
import type { GateResult } from '../model/gates.ts';
import type { Change } from './change.ts';
import { COPY_DESTROYED, type Grade, NOT_REPEATABLE, refusedBySandbox } from './grade.ts';
import { gatesToRun, type Limits, runTests, type TestRun, type TestSite } from './run-tests.ts';
import { swapperFor, type Versions, type WorkTree } from './work-tree.ts';

const SPARE_BYTES = 512 * 2 ** 20;
/** A control may have to fill the proof's own build caches. */
const COLD_SECONDS = 180;

export interface BenchRequest extends TestSite {
  /** Of the gates' green run. They tell how long the tests take, and whether their results can be read. */
  results: GateResult[];
  /** Told of each run of the tests. */
  onProgress(sentence: string): void;
}

/** No further run could be believed. */
export class CannotMeasure extends Error {
  constructor(readonly grade: Grade) {
    super(grade.reason);
  }
}

export class Bench {
  /** The longest that the tests have taken to end by themselves. */
  usualSeconds: number;
  #peakBytes = 0;
  #swapper: ReturnType<typeof swapperFor> | undefined;
  readonly #knownFailures: string[];
  readonly #controls = new Map<string, TestRun>();

  constructor(
    private readonly request: BenchRequest,
    readonly tree: WorkTree,
    readonly change: Change,
  ) {
    const rerun = gatesToRun(request.gates).map(({ name }) => name);
    const green = request.results.filter(({ name }) => rerun.includes(name));
    this.#knownFailures = green.flatMap(({ failingTests = [] }) => failingTests.map(({ name }) => name));
    this.usualSeconds = green.reduce((total, { seconds }) => total + seconds, 0);
  }

  /** For a run that may need a build from cold, but may also hang, as the test of an endless loop does. */
  get patience(): number {
    return 60 + 5 * this.usualSeconds;
  }

  /** The focus if those tests pass without the others, and otherwise null for all of them, which then must pass. */
  async controlled(focus: Focus | null): Promise<Focus | null> {
    const narrows = focus !== null && focus.files.length + focus.names.length > 0;
    if (narrows && (await this.#control(focus)).isGreen) return focus;
    const whole = await this.#control(null);
    if (!whole.isGreen) await this.#explain(whole);
    return null;
  }

  async run(saying: string, versions: Versions, wanted: Focus | null, seconds: number): Promise<TestRun> {
    const focus = await this.controlled(wanted);
    const run = await this.#run(saying, versions, focus, { seconds, bytes: 2 * this.#peakBytes + SPARE_BYTES });
    if (!run.timedOut) this.usualSeconds = Math.max(this.usualSeconds, run.seconds);
    return run;
  }

  async #control(focus: Focus | null): Promise<TestRun> {
    const key = JSON.stringify(focus);
    const known = this.#controls.get(key);
    if (known) return known;
    // A break makes the compiler run, so the control must too, or its memory would be no measure.
    const sources = this.change.sources.map(({ path }) => join(this.tree.directory, path)).filter(existsSync);
    for (const file of sources) utimesSync(file, new Date(), new Date());
    const saying = `Checking that ${focus ? 'the new' : 'the'} tests pass with nothing broken`;
    const run = await this.#run(saying, [], focus, { seconds: this.patience + COLD_SECONDS, bytes: Infinity });
    this.#peakBytes = Math.max(this.#peakBytes, run.peakBytes);
    this.#controls.set(key, run);
    return run;
  }

  /** Throws with the cause of a red control, unless it was only flaky. */
  async #explain(red: TestRun): Promise<void> {
    const { services } = this.request.config.proof;
    if (red.denial) throw new CannotMeasure(refusedBySandbox(red.denial, services));
    const limits = { seconds: this.patience, bytes: Infinity, isAsGate: true };
    const asGate = await this.#run('Checking whether the sandbox is why they fail', [], null, limits);
    if (!asGate.isGreen) throw new CannotMeasure(NOT_REPEATABLE);
    this.#controls.delete(JSON.stringify(null));
    if (!(await this.#control(null)).isGreen) throw new CannotMeasure(refusedBySandbox(null, services));
  }

  async #run(saying: string, versions: Versions, focus: Focus | null, limits: Limits): Promise<TestRun> {
    const { request, tree } = this;
    request.signal.throwIfAborted();
    request.onProgress(saying);
    this.#swapper ??= swapperFor(tree);
    const swapper = await this.#swapper;
    const run = await swapper.withVersions(versions, () => runTests(request, focus, limits));
    // Broken code may delete all that it can, which is its own copy.
    if (swapper.hasLostDependencies()) throw new CannotMeasure(COPY_DESTROYED);
    if (!existsSync(join(tree.git.cwd, '.git/HEAD'))) await request.lane.dropEdits(tree.candidate);
    return withoutFailures(run, this.#knownFailures);
  }
}

/** Tests that the user has accepted as red say nothing of the change, and count as if they had passed. */
function withoutFailures(run: TestRun, accepted: string[]): TestRun {
  const failures = run.failures.filter(({ name }) => !accepted.includes(name));
  const excused = run.failures.length - failures.length;
  const isExcused = excused > 0 && failures.length === 0 && !run.timedOut && !run.buildFailed;
  return { ...run, failures, isGreen: run.isGreen || isExcused, passed: run.passed + (isExcused ? excused : 0) };
}
