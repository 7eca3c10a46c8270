import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { createRedactor } from '../agents/redact.ts';
import { detectCheckoutGates } from '../checks/detect-gates.ts';
import { explainDenial } from '../checks/obstacles.ts';
import { runGate } from '../checks/run-gate.ts';
import { findProgram } from '../config/find-program.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Gate, GateResult } from '../model/gates.ts';
import { roleOfGate } from '../sandbox/role.ts';
import type { Project } from '../storage/project.ts';
import { printable } from '../text/printable.ts';
import { formatDuration } from '../text/quantities.ts';
import { execInFolder } from '../workspace/own-folder.ts';
import { headCommit } from '../workspace/repository.ts';
import { checksInPlace } from '../workspace/run-checks.ts';
import type { ChangeContext } from './change-context.ts';
import type { VerificationResult } from './change-report.ts';
import { obstacleAt } from './disk.ts';
import { DEFAULT_STEP_SECONDS, type DotnetStep, type Manifest } from './manifest.ts';
import { Refusal } from './refusal.ts';

export interface VerificationFlags {
  build?: string[];
  test?: string[];
  framework?: string;
}

/** A command that verifies, with the names that the report gives it. */
export interface Verification {
  kind: string;
  project: string;
  gate: Gate;
}

/**
 * The manifest's .NET steps and the flags', else the gates. Chosen before anything is written, so that a plan cannot
 * pick its own judges. `created` are the files that will exist by the time they run.
 */
export function chooseVerifications(
  project: Project,
  config: Config,
  { verification }: Manifest,
  flags: VerificationFlags,
  created: string[] = [],
): Verification[] {
  const dotnet = [...verification, ...stepsOfFlags(flags)];
  if (dotnet.length === 0) {
    return (config.gates ?? detectCheckoutGates(project.root)).map((gate) => ({
      kind: 'gate',
      project: gate.name,
      gate,
    }));
  }
  const steps = dotnet.map((step) => dotnetStep(project.root, step, created));
  return steps.filter(({ gate }, index) => steps.findIndex((step) => step.gate.run === gate.run) === index);
}

export function checkDotnet(steps: Verification[]): void {
  if (steps.some(({ kind }) => kind !== 'gate') && !findProgram('dotnet', process.env)) {
    throw new Refusal('The .NET steps need dotnet, which is not on PATH. Install the .NET SDK.');
  }
}

function stepsOfFlags({ build = [], test = [], framework }: VerificationFlags): DotnetStep[] {
  if (framework !== undefined && build.length + test.length === 0) {
    throw new UsageError('--framework needs --build or --test.');
  }
  const stepOf = (kind: DotnetStep['kind']) => (project: string) => ({
    kind,
    project,
    framework,
    timeoutSeconds: DEFAULT_STEP_SECONDS,
  });
  return [...build.map(stepOf('build')), ...test.map(stepOf('test'))];
}

function dotnetStep(
  root: string,
  { kind, project, framework, timeoutSeconds }: DotnetStep,
  created: string[],
): Verification {
  const path = relative(root, resolve(root, project.replaceAll('\\', '/')));
  const refuse = (reason: string) => new Refusal(`Cannot ${kind} ${project}: ${reason}.`);
  if (!/\.(csproj|slnx?)$/i.test(path)) throw refuse('expected a .csproj, .sln or .slnx file');
  if (path.startsWith('../')) throw refuse('it is outside the project');
  const obstacle = obstacleAt(root, path);
  if (obstacle !== null) throw refuse(obstacle);
  if (!existsSync(join(root, path)) && !created.includes(path)) throw refuse('there is no such file in the project');
  if (framework && !/^\w[\w.+-]*$/.test(framework)) {
    throw refuse(`expected a framework such as net8.0, found "${framework}"`);
  }
  // dotnet takes a leading `-` for a flag, and a leading `@` for a file of flags.
  const operand = /^[-@]/.test(path) ? `./${path}` : path;
  const words = ['dotnet', kind, operand, '--no-restore', '--nologo', ...(framework ? ['--framework', framework] : [])];
  const run = quote(words);
  return {
    kind,
    project: path,
    gate: { name: `${kind} ${path}`, run, timeout_seconds: timeoutSeconds, when: 'round' },
  };
}

const GREEN_TAIL = 3000;
// Protocol 1 goes by the exit code, and `dotnet test --no-restore` exits 0 in both of these cases.
const NO_TESTS_RAN =
  'Warning: dotnet printed nothing, so no test ran. Run `dotnet restore`, and check that this is a test project.';

/** Runs in the checkout, in order, and stops after the first step that fails. */
export async function runVerifications(
  steps: Verification[],
  { project, config, signal, tell }: ChangeContext,
): Promise<VerificationResult[]> {
  if (steps.length === 0) return [];
  const base = (await headCommit(project.root)) ?? '';
  const exec = execInFolder(project.root, config);
  const redactor = createRedactor(config, process.env);

  const results: VerificationResult[] = [];
  async function verify({ gate, ...names }: Verification): Promise<GateResult> {
    tell(redactor.text(`Running ${gate.run}`));
    let tail = '';
    const onOutput = (text: string) => {
      tail = (tail + text).slice(-GREEN_TAIL);
    };
    const role = roleOfGate(gate, { base, lane: 0 });
    const result = await exec(role, (launcher) => runGate(gate, { launcher, signal, onOutput }));
    const isIdle = result.passed && names.kind === 'test' && tail.trim() === '';
    const output = isIdle ? NO_TESTS_RAN : redactor.text(result.passed ? printable(tail) : result.output);
    results.push({ ...names, exitCode: result.exitCode ?? -1, durationSeconds: result.seconds, output });
    if (isIdle || (!result.passed && output.trim() !== '')) tell(output.trimEnd());
    if (!result.passed && result.denial) tell(explainDenial(gate.name, result.denial));
    tell(`${gate.name} ${result.passed ? 'passed' : 'failed'} in ${formatDuration(result.seconds * 1000)}.`);
    return result;
  }

  try {
    for (const step of steps) {
      const { passed } = await checksInPlace({ signal, runOnce: () => verify(step) }).gate(step.gate);
      if (!passed) break;
    }
  } catch (error) {
    // The report of an interrupted change still has the steps that ran.
    if (!signal.aborted) throw error;
  }
  return results;
}

export function allVerified(results: VerificationResult[]): boolean {
  return results.every(({ exitCode }) => exitCode === 0);
}
