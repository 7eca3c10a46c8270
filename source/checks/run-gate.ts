import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { type Denial, type Gate, type GateResult, runsTests } from '../model/gates.ts';
import type { Launcher } from '../processes/launcher.ts';
import { markScript, signalGroup } from '../processes/marked.ts';
import type { Environment } from '../processes/supervisor.ts';
import { Output } from './output.ts';
import { withoutResultCaches } from './result-caches.ts';
import { type ReportedCoverage, readCoverage } from './results/coverage.ts';
import { digestOf } from './results/digest.ts';
import { readResults } from './results/read-results.ts';
import { type Measuring, requestReports } from './results/request.ts';
import { MOST_FAILING_TESTS, mayHideFailures } from './results/stopped-early.ts';
import type { Failure, TestResults } from './results/test-results.ts';
import { timeOfRequest } from './results/written-reports.ts';

const GRACE_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type GateCommand = Omit<Gate, 'when'>;

interface GateOptions {
  launcher: Launcher;
  /** The tree that the result is about. */
  tree?: string;
  signal?: AbortSignal;
  onOutput?(text: string): void;
  /** The file in which the caller keeps all that `onOutput` gets. A red result that leaves any of it out names this. */
  log?: string | undefined;
}

export interface GateRun {
  /** Null if it timed out or was killed. */
  exitCode: number | null;
  seconds: number;
  output: Output;
  /** Null if they cannot be read. */
  results: TestResults | null;
  /** Reads the LCOV and Cobertura that a gate which runs tests wrote. Call it before the files change. */
  coverage(): ReportedCoverage;
  /** A green gate may have been denied something too, and managed without it. */
  denial: Denial | null;
}

/** Runs the gate once. A timeout or an abort gives a red result with no exit code. */
export async function runGate(gate: GateCommand, options: GateOptions): Promise<GateResult> {
  const { exitCode, seconds, output, results, denial } = await runAndRead(gate, options);
  const failures = exitCode === 0 ? [] : (results?.failures ?? []);
  return {
    name: gate.name,
    run: gate.run,
    passed: exitCode === 0,
    exitCode,
    seconds,
    flaky: false,
    tree: options.tree ?? '',
    ...(denial && { denial }),
    output: exitCode === 0 ? '' : describeRed(failures, output, exitCode === null, options.log),
    ...(results && { failingTests: failures.slice(0, MOST_FAILING_TESTS).map(({ name, file }) => ({ name, file })) }),
    ...(failures.length > 0 &&
      mayHideFailures({ ...options.launcher, run: gate.run }, failures, output) && { stoppedEarly: true }),
  };
}

/** Runs a gate and reads its results test by test. */
export async function runAndRead(given: GateCommand, options: GateOptions, measuring?: Measuring): Promise<GateRun> {
  const uncached = withoutResultCaches(given.run, options.launcher.env);
  const [gate, launcher] = [
    { ...given, run: uncached.run },
    { ...options.launcher, env: uncached.env },
  ];
  const started = performance.now();
  async function attempt(run: string, env: Environment, reportFolder: string | null): Promise<GateRun> {
    const since = reportFolder === null ? null : timeOfRequest(reportFolder);
    const output = new Output();
    const exitCode = await runShell({ ...gate, run }, { ...options, launcher: { ...launcher, env } }, (text) => {
      output.add(text);
      options.onOutput?.(text);
    });
    const seconds = Math.round(performance.now() - started) / 1000;
    const isRead = (exitCode !== 0 || runsTests(gate)) && existsSync(launcher.cwd);
    const results = isRead ? readResults(output.plain(), launcher.cwd, reportFolder, exitCode !== 0) : null;
    const coverage = () => (since === null ? new Map() : readCoverage(launcher.cwd, since));
    return { exitCode, seconds, output, results, coverage, denial: launcher.denialIn(output.plain()) };
  }

  if (!runsTests(gate)) return attempt(gate.run, launcher.env, null);
  const { folder, run, env } = requestReports(gate.run, launcher, measuring);
  try {
    const asked = await attempt(run, env, folder);
    // A sandbox may not let Node read the probe, and pytest may lack its JUnit plugin. Both then name the folder.
    const isOurFault = asked.exitCode && !asked.results?.passed && asked.output.plain().includes(folder);
    return isOurFault && !asked.results?.failures.length ? await attempt(gate.run, launcher.env, null) : asked;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Whether a red run may hold a failure that was not read: it names none, or a runner gave up or never had its turn. */
export function hasUnreadFailures(
  { run }: GateCommand,
  launcher: Launcher,
  { exitCode, results, output }: GateRun,
): boolean {
  const failures = results?.failures ?? [];
  return exitCode !== 0 && (failures.length === 0 || mayHideFailures({ ...launcher, run }, failures, output));
}

/** A log from elsewhere, such as a CI job's, cut to its failures as a red gate's output is. */
export function describeLog(log: string, cwd: string): string {
  const output = new Output();
  output.add(log);
  return describeRed(readResults(output.plain(), cwd, null, true)?.failures ?? [], output, false, undefined);
}

function describeRed(failures: Failure[], output: Output, wasStopped: boolean, log: string | undefined): string {
  if (failures.length === 0 && output.isShort) return output.ends();
  const digest = wasStopped && failures.length === 0 ? null : digestOf(failures, output.plain());
  const why = wasStopped && digest ? output.plain().trimEnd().split('\n').at(-1) : null;
  const text = [digest ?? output.ends(), why, log && `The whole log is in ${log}`];
  return text.filter(Boolean).join('\n\n');
}

/** Resolves with the exit code, or with null if the command timed out or was stopped. */
export async function runShell(
  gate: Pick<GateCommand, 'run' | 'timeout_seconds'>,
  options: GateOptions,
  print: (text: string) => void,
): Promise<number | null> {
  const { launcher, signal } = options;
  const { cwd, env } = launcher;
  if (signal?.aborted) return null;
  // One pipe keeps errors in order with the rest. Only the shell's own syntax errors come on stderr.
  const shell = launcher.start('/bin/sh', ['-c', markScript(`exec 2>&1; ${gate.run}`, env)], {
    env,
    buffer: false,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { pid } = shell;
  if (pid === undefined) {
    print(`Could not start in ${cwd}: ${messageOf((await shell).cause)}\n`);
    return null;
  }
  const pipes = [shell.stdout, shell.stderr];
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', print);

  const ending = Promise.withResolvers<number | string>();
  const abort = () => ending.resolve('Stopped');
  const limit = Math.min(gate.timeout_seconds * 1000, LONGEST_TIMER_MS);
  const timer = setTimeout(ending.resolve, limit, `Timed out after ${gate.timeout_seconds} seconds`);
  signal?.addEventListener('abort', abort);
  shell.on('exit', (code, killer) => ending.resolve(code ?? `Ended by ${killer}`));
  const outcome = await ending.promise;
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);

  // A background child may hold the pipe for ever, so the wait for the last output is bounded.
  for (const killer of ['SIGTERM', 'SIGKILL'] as const) {
    signalGroup(pid, killer);
    await Promise.race([shell, sleep(GRACE_MS, null, { ref: false })]);
  }
  for (const pipe of pipes) pipe.destroy();
  if (typeof outcome === 'number') return outcome;
  print(`\n[${outcome}]\n`);
  return null;
}
