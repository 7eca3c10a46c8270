import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { checksOf } from '../config/checks.ts';
import { findProgram } from '../config/find-program.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Gate } from '../model/gates.ts';
import type { Project } from '../storage/project.ts';
import { obstacleAt } from './disk.ts';
import { DEFAULT_STEP_SECONDS, type DotnetStep, type Manifest } from './manifest.ts';
import { Refusal } from './refusal.ts';

export interface StepFlags {
  build?: string[];
  test?: string[];
  framework?: string;
}

/** A command that verifies, with the names that the report gives it. */
export interface Step {
  kind: string;
  project: string;
  gate: Gate;
}

/**
 * The manifest's .NET steps and the flags', else the gates. Chosen before anything is written, so that a plan cannot
 * pick its own judges. `created` are the files that will exist by the time they run.
 */
export function chooseSteps(
  project: Project,
  config: Config,
  { verification }: Manifest,
  flags: StepFlags,
  created: string[] = [],
): Step[] {
  const dotnet = [...verification, ...stepsOfFlags(flags)];
  if (dotnet.length === 0) {
    return checksOf(project, config).gates.map((gate) => ({ kind: 'gate', project: gate.name, gate }));
  }
  const steps = dotnet.map((step) => dotnetStep(project.root, step, created));
  return steps.filter(({ gate }, index) => steps.findIndex((step) => step.gate.run === gate.run) === index);
}

export function checkDotnet(steps: Step[]): void {
  if (steps.some(({ kind }) => kind !== 'gate') && !findProgram('dotnet', process.env)) {
    throw new Refusal('The .NET steps need dotnet, which is not on PATH. Install the .NET SDK.');
  }
}

function stepsOfFlags({ build = [], test = [], framework }: StepFlags): DotnetStep[] {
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

function dotnetStep(root: string, { kind, project, framework, timeoutSeconds }: DotnetStep, created: string[]): Step {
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
