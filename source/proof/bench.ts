// Runs the tests on other versions of the files, each time from the same start.

import { existsSync, utimesSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import type { GateResult } from '../model/gates.ts';
import type { Launcher } from '../processes/launcher.ts';
import type { Change } from './change.ts';
import { COPY_DESTROYED, type Grade } from './grade.ts';
import { gatesToRun, runTests, type TestRun, type TestRunOptions, type TestSite } from './run-tests.ts';
import { swapperFor, type Versions, type WorkTree } from './work-tree.ts';

const SPARE_BYTES = 512 * 2 ** 20;
/** A control may have to fill the proof's own build caches. */
const COLD_SECONDS = 180;

export interface BenchRequest extends TestSite {
  /** These come from the gates' green run. They tell how long the tests take, and whether their results can be read. */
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
  /** Whether the control's tests all passed while its gate was red, as under a threshold of coverage. */
  #isRedAnyway = false;
  #swapper: ReturnType<typeof swapperFor> | undefined;
  readonly #knownFailures: string[];

  constructor(
    readonly request: BenchRequest,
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

  /** Puts other versions of files in place for the task. Every run of the tests must be inside such a task. */
  async withVersions<T>(versions: Versions, task: () => Promise<T>): Promise<T> {
    const { request, tree } = this;
    this.#swapper ??= swapperFor(tree);
    const result = await (await this.#swapper).withVersions(versions, task);
    if (!existsSync(join(tree.git.cwd, '.git/HEAD'))) await request.lane.dropEdits(tree.candidate);
    return result;
  }

  /** A run with nothing broken, which sets the limits for the others. It is green if its tests pass. */
  async control(
    saying: string,
    { moreSeconds = 0, ...options }: Omit<TestRunOptions, 'seconds' | 'bytes'> & { moreSeconds?: number },
  ): Promise<TestRun> {
    // A break makes the compiler run, so the control must too, or its memory would be no measure.
    const sources = this.change.sources.map(({ path }) => join(this.tree.directory, path)).filter(existsSync);
    for (const file of sources) utimesSync(file, new Date(), new Date());
    const seconds = this.patience + COLD_SECONDS + moreSeconds;
    // Breaks that run inside the control may fill the memory.
    const bytes = moreSeconds > 0 ? totalmem() / 2 : Infinity;
    const run = await this.#run(saying, { ...options, seconds, bytes });
    this.#peakBytes = Math.max(this.#peakBytes, run.peakBytes);
    this.#isRedAnyway = !run.isGreen && haveAllPassed(run) && !run.denial;
    if (moreSeconds === 0 && !run.timedOut) this.usualSeconds = Math.max(this.usualSeconds, run.seconds);
    return { ...run, isGreen: run.isGreen || this.#isRedAnyway };
  }

  async run(saying: string | null, options: Omit<TestRunOptions, 'bytes'>): Promise<TestRun> {
    const run = await this.#run(saying, { ...options, bytes: this.#memoryLimit });
    return { ...run, isGreen: run.isGreen || (haveAllPassed(run) && (this.#isRedAnyway || isAboutCoverage(run))) };
  }

  exec<T>(command: (launcher: Launcher) => Promise<T>): Promise<T> {
    const { lane, about } = this.request;
    return this.#fromSameFiles(() => lane.exec({ kind: 'proof', about, memoryLimit: this.#memoryLimit }, command));
  }

  get #memoryLimit(): number {
    return 2 * this.#peakBytes + SPARE_BYTES;
  }

  async #run(saying: string | null, options: TestRunOptions): Promise<TestRun> {
    if (saying) this.request.onProgress(saying);
    return withoutFailures(await this.#fromSameFiles(() => runTests(this.request, options)), this.#knownFailures);
  }

  async #fromSameFiles<T>(task: () => Promise<T>): Promise<T> {
    this.request.signal.throwIfAborted();
    const swapper = await this.#swapper;
    await swapper?.beginRun();
    const result = await task();
    // Broken code may delete all that it can, which is its own copy.
    if (swapper?.hasLostDependencies()) throw new CannotMeasure(COPY_DESTROYED);
    return result;
  }
}

function haveAllPassed(run: TestRun): boolean {
  const { passed, failures, timedOut, buildFailed, isPartlyRead } = run;
  return passed > 0 && failures.length === 0 && !timedOut && !buildFailed && (!isPartlyRead || isAboutCoverage(run));
}

/** A break may keep code from running, and a threshold that then fails has noticed nothing. */
function isAboutCoverage({ output }: TestRun): boolean {
  return /coverage.*(threshold|not reached|fail.under)/i.test(output);
}

/** Tests that the user has accepted as red say nothing of the change, and count as if they had passed. */
function withoutFailures(run: TestRun, accepted: string[]): TestRun {
  const failures = run.failures.filter(({ name }) => !accepted.includes(name));
  const excused = run.failures.length - failures.length;
  const isExcused = excused > 0 && failures.length === 0 && !run.timedOut && !run.buildFailed;
  return { ...run, failures, isGreen: run.isGreen || isExcused, passed: run.passed + (isExcused ? excused : 0) };
}
