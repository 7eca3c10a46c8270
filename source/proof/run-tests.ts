import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTestFile } from '../checks/file-roles.ts';
import type { ReportedCoverage } from '../checks/results/coverage.ts';
import { compilerErrors } from '../checks/results/digest.ts';
import type { Focus } from '../checks/results/request.ts';
import { combine, type Failure, type SourceLine, type TestResults } from '../checks/results/test-results.ts';
import { hasUnreadFailures, runAndRead } from '../checks/run-gate.ts';
import type { Config } from '../config/schema.ts';
import { type Denial, type Gate, runsTests } from '../model/gates.ts';
import type { Environment } from '../processes/supervisor.ts';
import { hasSandbox } from '../sandbox/machine.ts';
import { type About, type Role, roleOfGate } from '../sandbox/role.ts';
import type { Lane } from '../workspace/workspace.ts';
import { canParse, contentsOf, holdsLine, parseCode } from './code.ts';

/** Gates that make nothing which a later one could need. */
const ONLY_CHECKS =
  /lint|format|fmt|type-?check|check-types|noEmit|clippy|\b(vet|audit|mypy|pyright|ruff|flake8|prettier|biome|knip)\b|^(go|cargo) (build|check)\b[^&;|]*$/;
/** How a test fails on purpose when it uses no library for that. */
const FAILS_BY_HAND = /\b(throw new (?!TypeError)|raise |(assert\w*|panic|unreachable)!|unwrap_err|expect_err)/;
const IS_MISSING = /^(TypeError|ReferenceError|NameError|AttributeError|ImportError|ModuleNotFoundError)\b/;
const IS_STUB =
  /not (yet )?implemented|NotImplemented|unimplemented|\btodo\b|unexpected keyword argument|positional argument/i;

export interface TestSite {
  lane: Pick<Lane, 'directory' | 'exec' | 'dropEdits'>;
  about: About;
  config: Config;
  gates: Gate[];
  signal: AbortSignal;
}

type GateLaunch = { run: string; env: Environment };
/** Changes how a gate is started. */
export type AdjustGate = (command: GateLaunch, gate: Gate) => GateLaunch;

export interface TestRunOptions {
  focus?: Focus | null;
  adjust?: AdjustGate;
  seconds: number;
  bytes: number;
  /** The tests get a gate's rights and not the proof's, which is only for code with nothing broken. */
  isAsGate?: boolean;
}

interface FailedTest extends Failure {
  /** It crashed inside the source code, and not for want of something to call. */
  crashesSource: boolean;
}

export interface TestRun {
  isGreen: boolean;
  /** It ran out of time or of memory, as an endless loop does. */
  timedOut: boolean;
  /** A gate that builds was red, or a compiler gave errors. */
  buildFailed: boolean;
  isReadable: boolean;
  /** A gate was red, and a test may have failed or been left out without our seeing it. */
  isPartlyRead: boolean;
  passed: number;
  failures: FailedTest[];
  seconds: number;
  peakBytes: number;
  /** What the sandbox kept from a red run. */
  denial: Denial | null;
  /** All that the red gates printed. */
  output: string;
  /** Each reads the coverage files that one gate wrote, and works only until the next run. */
  coverage: (() => ReportedCoverage)[];
}

/** The gates that run tests, and those before them that may build what the tests run on. */
export function gatesToRun(gates: Gate[]): Gate[] {
  const upToTests = gates.slice(0, gates.findLastIndex(runsTests) + 1);
  const builds = ({ name, run }: Gate) => !ONLY_CHECKS.test(run) && !ONLY_CHECKS.test(name);
  return upToTests.filter((gate) => runsTests(gate) || builds(gate));
}

/** Runs the tests on the files as they are. */
export async function runTests(runner: TestSite, options: TestRunOptions): Promise<TestRun> {
  const { focus = null, adjust = (command) => command, ...limits } = options;
  const { lane, about, signal } = runner;
  const run = { isGreen: true, timedOut: false, buildFailed: false, isPartlyRead: false, seconds: 0, peakBytes: 0 };
  let denial: Denial | null = null;
  const printed: string[] = [];
  const coverage: TestRun['coverage'] = [];
  const read: (TestResults | null)[] = [];
  for (const gate of gatesToRun(runner.gates)) {
    const timeout = Math.min(gate.timeout_seconds, limits.seconds - run.seconds);
    // On a machine with no sandbox, the gates that came before the proof have run without one too.
    const asGate = roleOfGate((await hasSandbox()) ? gate : { sandbox: false }, about);
    const role: Role = limits.isAsGate ? asGate : { kind: 'proof', about, memoryLimit: limits.bytes };
    const { exitCode, seconds, output, results, memory, ...ended } = await lane.exec(role, async (given) => {
      const { run: command, env } = adjust({ run: gate.run, env: given.env }, gate);
      const launcher = { ...given, env };
      const ran = await runAndRead(
        { ...gate, run: command, timeout_seconds: timeout },
        { launcher, signal },
        { focus },
      );
      return { ...ran, memory: launcher.memory, isPartlyRead: hasUnreadFailures(gate, launcher, ran) };
    });
    signal.throwIfAborted();
    run.seconds += seconds;
    run.peakBytes = Math.max(run.peakBytes, memory.peak);
    if (runsTests(gate)) read.push(results);
    coverage.push(ended.coverage);
    if (exitCode === 0) continue;
    printed.push(output.plain());
    run.isGreen = false;
    run.isPartlyRead ||= ended.isPartlyRead;
    denial ??= ended.denial;
    run.timedOut = memory.isExceeded || (exitCode === null && seconds >= timeout - 0.05);
    run.buildFailed ||= !run.timedOut && (!runsTests(gate) || compilerErrors(output.plain()).length > 0);
    // After a failed build, the tests would run on what an earlier one left.
    if (run.timedOut || !runsTests(gate)) break;
  }
  const results = combine(read);
  const failures = (results?.failures ?? []).map(judgeIn(lane.directory));
  return {
    ...run,
    denial,
    coverage,
    output: printed.join('\n'),
    isReadable: results !== null,
    passed: results?.passed ?? 0,
    failures,
  };
}

/** A runner tells what was thrown. Where it was thrown tells whether a test meant it. */
export function judgeIn(directory: string): (failure: Failure) => FailedTest {
  const files = new Map<string, ThrowingFile | null>();
  return (failure) =>
    judge(failure, ({ path, line }) => {
      if (!files.has(path)) files.set(path, readThrowingFile(directory, path));
      return files.get(path)?.(line) ?? null;
    });
}

type ThrowingFile = (line: number) => { isTestCode: boolean; line: string };

function judge(failure: Failure, lookAt: (place: SourceLine) => ReturnType<ThrowingFile> | null): FailedTest {
  const [innermost] = failure.frames;
  const place = failure.kind !== 'build' && innermost && !/\(line \d+\)/.test(failure.name) ? lookAt(innermost) : null;
  if (!place) return { ...failure, crashesSource: false };
  // An assertion in the source is not the test's.
  if (!place.isTestCode) return { ...failure, kind: 'crash', crashesSource: !IS_STUB.test(failure.message) };
  const isMeant = FAILS_BY_HAND.test(place.line) && !IS_MISSING.test(failure.message) && !IS_STUB.test(failure.message);
  return { ...failure, kind: isMeant ? 'assertion' : failure.kind, crashesSource: false };
}

function readThrowingFile(directory: string, path: string): ThrowingFile | null {
  const file = join(directory, path);
  if (!canParse(path) || !existsSync(file)) return null;
  const text = readFileSync(file, 'utf8');
  const [code, lines] = [parseCode(path, text), text.split('\n')];
  const isHelper = /(^|\/)conftest\.py$|test_?(util|help|support)|(^|\/)(testing|assert\w*)[/.]/i.test(path);
  const isTest = isHelper || isTestFile(path, contentsOf(code));
  return (line) => ({
    isTestCode: isTest || (code?.inlineTests.some((range) => holdsLine(code, range, line)) ?? false),
    line: lines[line - 1] ?? '',
  });
}
