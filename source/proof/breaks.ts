// Runs the control on the switched source, which gives the lines, and then tries the breaks that the tests reach.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../model/group-by.ts';
import type { FileLines, Omission } from '../model/proof.ts';
import { plural } from '../text/quantities.ts';
import { type Bench, CannotMeasure } from './bench.ts';
import { agreedResult, type BreakResult, type BreakTrial, FAST_PATHS, type FastRun } from './fast-paths.ts';
import { type Grade, NOT_REPEATABLE, refusedBySandbox } from './grade.ts';
import { type Reach, reachOf, reportedLines } from './lines.ts';
import { changedLines, type FilePlan, omitted, type Plan, type PlannedBreak } from './plan.ts';
import { type AdjustGate, gatesToRun, type TestRun } from './run-tests.ts';
import { replaced } from './text-edits.ts';
import { clearTrace, type Hits, readHits, TRACE_FOLDER, withBreakOn } from './trace.ts';

/** A compiler may name only some of the switches that it rejects. */
const MOST_BUILDS = 4;
/** These may run code where a probe cannot write. */
const MAY_HIDE_PROBES = /\b(deno|bun|karma|playwright|cypress|web-test-runner)\b|--browser\b/;
const CONTROL = 'Tracing the tests with nothing broken';

interface TriedBreak extends PlannedBreak, BreakResult {}

export interface BreakFindings extends Reach {
  /** The breaks that were run. */
  tried: TriedBreak[];
  omissions: Omission[];
  /** Why no broken code could be run. */
  obstacle: Grade | null;
}

/** The change's files as one control has them. */
interface Switched {
  versions: [path: string, text: string][];
  traced: FilePlan[];
  switches: Set<number>;
}

const PLAIN: Switched = { versions: [], traced: [], switches: new Set() };

export class Breaker {
  readonly #folder: string;
  readonly #results = new Map<number, BreakResult>();
  #secondsLeft: number;
  /** The lines that the last green control's coverage files give for source that it did not trace. */
  #reported: FileLines[] = [];

  constructor(
    private readonly bench: Bench,
    private readonly plan: Plan,
  ) {
    this.#folder = join(bench.tree.directory, TRACE_FOLDER);
    this.#secondsLeft = bench.request.config.proof.seconds;
  }

  /** With an obstacle, only the lines are measured. */
  async measure(obstacle: Grade | null): Promise<BreakFindings> {
    try {
      return obstacle ? this.#onlyLines(await this.#traceAsGate(), obstacle) : await this.#measure();
    } finally {
      rmSync(this.#folder, { recursive: true, force: true });
    }
  }

  /**
   * If a control is red, the next one is simpler: it drops the rejected switches, the fast paths, all switches, and
   * then the probes.
   */
  async #measure(): Promise<BreakFindings> {
    let [paths, last] = [FAST_PATHS, PLAIN];
    let red: TestRun | undefined;
    for (let build = 0; build < MOST_BUILDS; build++) {
      last = this.#switch(({ id }) => !this.#results.has(id));
      const { run, hits, wasAdjusted } = await this.#controlPastCrashes(last, paths);
      const isBlind = hits.watchers.size === 0 && MAY_HIDE_PROBES.test(this.bench.change.testCommands);
      if (run.isGreen) return this.#finish(isBlind ? PLAIN : last, hits);
      red = run;
      if (run.denial) break;
      if (this.#dropRejected(last, run)) continue;
      if (!wasAdjusted) break;
      paths = [];
    }
    this.#results.clear();
    const probed = this.#switch(() => false);
    const simpler = [...(last.switches.size > 0 ? [probed] : []), ...(last.traced.length > 0 ? [PLAIN] : [])];
    for (const switched of red?.denial ? [] : simpler) {
      const { run, hits } = await this.#control(switched, []);
      if (run.isGreen) return this.#finish(switched, hits);
    }

    const reach = await this.#traceAsGate();
    if (!reach && !red?.denial) throw new CannotMeasure(NOT_REPEATABLE);
    // The tests pass as a gate, so they are either flaky or hindered by the sandbox.
    const again = red?.denial ? null : await this.#control(probed, []);
    if (again?.run.isGreen) return this.#finish(probed, again.hits);
    return this.#onlyLines(reach, refusedBySandbox(red?.denial ?? null, this.bench.request.config.proof.services));
  }

  #switch(isWanted: (planned: PlannedBreak) => boolean): Switched {
    const { plan, bench } = this;
    const site = { directory: bench.tree.directory, folder: this.#folder, size: plan.size };
    const wanted = plan.files.map((file) => ({ ...file, breaks: file.breaks.filter(isWanted) }));
    const parts = [...groupBy(wanted, ({ code }) => code.language.tracing)].flatMap(([tracing, files]) =>
      tracing ? { files, ...tracing.rewrite(files, site) } : [],
    );
    const versions = parts.flatMap((part) => part.versions);
    const rewritten = new Set(versions.map(([path]) => path));
    return {
      versions,
      traced: parts
        .flatMap(({ files }) => files)
        .filter(({ path, probes }) => rewritten.has(path) || probes.length === 0),
      switches: new Set(parts.flatMap(({ switches }) => switches)),
    };
  }

  /** Records the switches that the compiler's errors name as not compiled, and returns whether there were any. */
  #dropRejected({ traced, switches }: Switched, { output }: TestRun): boolean {
    const rejected = [...groupBy(traced, ({ code }) => code.language.tracing)]
      .flatMap(([tracing, files]) => tracing?.rejected?.(output, files) ?? [])
      .filter((id) => switches.has(id));
    for (const id of rejected) this.#results.set(id, { outcome: 'not_compiled' });
    return rejected.length > 0;
  }

  /** A break that takes the runner down counts as a crash, and the others are tried in another control. */
  async #controlPastCrashes(switched: Switched, paths: typeof FAST_PATHS) {
    for (;;) {
      const settled = this.#results.size;
      const control = await this.#control(switched, paths);
      if (control.run.isGreen || this.#results.size === settled) return control;
    }
  }

  /** After a green control it also tries the switches, while their build is still there. */
  #control(switched: Switched, paths: typeof FAST_PATHS) {
    const { bench } = this;
    return bench.withVersions(switched.versions, async () => {
      clearTrace(this.#folder);
      const trial = this.#trial(switched);
      const joined = new Map<string, FastRun>();
      for (const path of trial.breaks.length > 0 ? paths : []) {
        const fast = path.join(trial);
        if (fast) joined.set(path.name, fast);
      }
      const adjusters = [...joined.values()].flatMap(({ adjust }) => adjust ?? []);
      const adjust: AdjustGate = (command, gate) => adjusters.reduce((sum, one) => one(sum, gate), command);
      const wasAdjusted = adjusters.length > 0;
      const usual = bench.usualSeconds;
      const saying = wasAdjusted
        ? `${CONTROL}, and then trying up to ${plural(trial.breaks.length, 'break')}`
        : CONTROL;
      const run = await bench.control(saying, { adjust, moreSeconds: wasAdjusted ? this.#secondsLeft : 0 });
      const hits = readHits(this.#folder);
      const salvaged = run.isGreen ? [] : [...joined.values()].flatMap((fast) => [...(fast.salvage?.() ?? [])]);
      for (const [id, result] of salvaged) this.#results.set(id, result);
      if (wasAdjusted && (run.isGreen || salvaged.length > 0)) this.#secondsLeft -= Math.max(0, run.seconds - usual);
      if (!run.isGreen) return { run, hits, wasAdjusted };

      await this.#readReports(switched, run);
      const reached = trial.breaks.filter(({ id }) => hits.watchers.has(id));
      const deadline = performance.now() + this.#secondsLeft * 1000;
      const answers = new Map<string, Map<number, BreakResult>>();
      for (const [name, fast] of joined) answers.set(name, await fast.finish({ run, hits, deadline }));
      this.#secondsLeft = (deadline - performance.now()) / 1000;
      for (const { id } of reached) {
        const result = agreedResult(id, hits.watchers.get(id) ?? new Set(), answers);
        if (result.outcome !== 'undecided') this.#results.set(id, result);
      }
      await this.#tryEach(reached, async ({ id }, runTests) => {
        const { result, wasEndless } = await withBreakOn(this.#folder, id, hits.limit, runTests);
        return { ...result, wasEndless };
      });
      return { run, hits, wasAdjusted };
    });
  }

  async #readReports({ traced }: Switched, run: TestRun): Promise<void> {
    const { change, tree } = this.bench;
    const others = change.sources.filter(({ path }) => !traced.some((file) => file.path === path));
    const reports = others.length > 0 ? run.coverage.map((read) => read()) : [];
    const paths = others.map(({ path }) => path).filter((path) => reports.some((report) => report.has(path)));
    const changed = await changedLines(tree, paths);
    this.#reported = paths.map((path) => reportedLines(path, changed.get(path) ?? new Set(), reports));
  }

  #trial({ traced, switches }: Switched): BreakTrial {
    const { bench } = this;
    const { gates, signal, onProgress } = bench.request;
    return {
      directory: bench.tree.directory,
      folder: this.#folder,
      gates: gatesToRun(gates),
      files: traced,
      newTests: bench.change.newTests,
      breaks: this.plan.breaks.filter(({ id }) => switches.has(id) && !this.#results.has(id)),
      seconds: this.#secondsLeft,
      usualSeconds: bench.usualSeconds,
      signal,
      onProgress,
      exec: (command) => bench.exec(command),
      runTests: (adjust, seconds) => bench.run(null, { seconds, adjust }),
    };
  }

  /** One run of the tests for each break that is still open, while there is time. */
  async #tryEach(
    breaks: PlannedBreak[],
    broken: (planned: PlannedBreak, runTests: () => Promise<TestRun>) => Promise<TestRun & { wasEndless?: boolean }>,
  ): Promise<void> {
    const { bench } = this;
    const hangsAfter = 5 + 3 * bench.usualSeconds;
    const open = breaks.filter(({ id }) => !this.#results.has(id));
    if (open.length > 0)
      bench.request.onProgress(`Trying ${plural(open.length, 'break')}, with one run of the tests for each`);
    for (const planned of open) {
      const [left, started] = [this.#secondsLeft, performance.now()];
      if (left <= 0) return;
      const run = await broken(planned, () => bench.run(null, { seconds: Math.min(left, hangsAfter) }));
      this.#secondsLeft -= (performance.now() - started) / 1000;
      if (run.timedOut && left < hangsAfter) return;
      this.#results.set(planned.id, { outcome: run.wasEndless ? 'crash' : outcomeOf(run), failures: run.failures });
    }
  }

  /** Tries the breaks that are no switches as plain edits, and sums up. */
  async #finish({ traced, switches }: Switched, hits: Hits): Promise<BreakFindings> {
    const { plan, bench } = this;
    const reach = reachOf(traced, hits, this.#reported);
    const notRun = new Set(reach.lines?.flatMap(({ path, notRun }) => notRun.map((line) => `${line} ${path}`)));
    const reached = plan.breaks.filter(({ id, path, line }) =>
      switches.has(id) ? hits.watchers.has(id) : !notRun.has(`${line} ${path}`),
    );
    const texts = new Map(plan.files.map(({ path, code }) => [path, code.text]));
    await this.#tryEach(
      reached.filter(({ id }) => !switches.has(id)),
      ({ path, edit }, runTests) => bench.withVersions([[path, replaced(texts.get(path) ?? '', [edit])]], runTests),
    );
    const all = reached.map((one): TriedBreak => ({ ...one, outcome: 'undecided', ...this.#results.get(one.id) }));
    const having = (...outcomes: BreakResult['outcome'][]) => all.filter(({ outcome }) => outcomes.includes(outcome));
    const omissions = [
      ...this.#untraced(reach),
      ...omitted(having('undecided'), 'out_of_time'),
      ...omitted(having('not_compiled'), 'not_compiled'),
    ];
    return { ...reach, tried: having('assertion', 'crash', 'unnoticed'), omissions, obstacle: null };
  }

  /** Probes are not broken code, so they may run with a gate's rights. Null if the tests fail. */
  #traceAsGate(): Promise<Reach | null> {
    const probed = this.#switch(() => false);
    return this.bench.withVersions(probed.versions, async () => {
      clearTrace(this.#folder);
      const run = await this.bench.control("Tracing the tests with a gate's rights", { isAsGate: true });
      if (!run.isGreen) return null;
      await this.#readReports(probed, run);
      return reachOf(probed.traced, readHits(this.#folder), this.#reported);
    });
  }

  #onlyLines(measured: Reach | null, obstacle: Grade): BreakFindings {
    const reach = measured ?? { lines: null, notEntered: [] };
    return { ...reach, tried: [], omissions: this.#untraced(reach), obstacle };
  }

  #untraced({ lines }: Reach): Omission[] {
    const traced = new Set(lines?.map(({ path }) => path));
    return this.plan.files.flatMap(({ path, probes, breaks }) =>
      traced.has(path) ? [] : { path, line: (probes[0] ?? breaks[0])?.line ?? 1, why: 'lines', breaks: 0 },
    );
  }
}

function outcomeOf(run: TestRun): BreakResult['outcome'] {
  if (run.failures.some(({ kind }) => kind === 'assertion')) return 'assertion';
  if (run.timedOut || run.failures.some(({ kind }) => kind === 'crash')) return 'crash';
  if (run.buildFailed) return 'not_compiled';
  // What is left of a red run is a file that threw as it was loaded, or a runner that died.
  return run.isGreen ? 'unnoticed' : 'crash';
}
