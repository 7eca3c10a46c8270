import { agentEnvironment } from '../agents/environment.ts';
import { createRedactor } from '../agents/redact.ts';
import { runGate } from '../checks/run-gate.ts';
import { printable } from '../text/printable.ts';
import { formatDuration } from '../text/quantities.ts';
import { headCommit } from '../workspace/repository.ts';
import { type Job, supervised } from './job.ts';
import type { StepResult } from './report.ts';
import type { Step } from './steps.ts';

const GREEN_TAIL = 3000;
// Protocol 1 goes by the exit code, and `dotnet test --no-restore` exits 0 in both of these cases.
const NO_TESTS_RAN =
  'Warning: dotnet printed nothing, so no test ran. Run `dotnet restore`, and check that this is a test project.';

/** Runs in the checkout, in order, and stops after the first step that fails. */
export async function runSteps(steps: Step[], { project, config, signal, tell }: Job): Promise<StepResult[]> {
  if (steps.length === 0) return [];
  const base = (await headCommit(project.root)) ?? '';
  const env = { ...agentEnvironment(config, null, process.env), HARNESS_BASE: base, HARNESS_LANE: '0' };
  const redactor = createRedactor(config, process.env);

  return supervised(project, async (supervisor) => {
    const results: StepResult[] = [];
    for (const { gate, ...names } of steps) {
      tell(redactor.text(`Running ${gate.run}`));
      let tail = '';
      const onOutput = (text: string) => {
        tail = (tail + text).slice(-GREEN_TAIL);
      };
      const result = await runGate(gate, { cwd: project.root, env, tree: '', signal, onOutput, supervisor });
      const isIdle = result.passed && names.kind === 'test' && tail.trim() === '';
      const output = isIdle ? NO_TESTS_RAN : redactor.text(result.passed ? printable(tail) : result.output);
      results.push({ ...names, exitCode: result.exitCode ?? -1, durationSeconds: result.seconds, output });
      if (isIdle || (!result.passed && output.trim() !== '')) tell(output.trimEnd());
      tell(`${gate.name} ${result.passed ? 'passed' : 'failed'} in ${formatDuration(result.seconds * 1000)}.`);
      if (!result.passed) break;
    }
    return results;
  });
}

export function allStepsPassed(results: StepResult[]): boolean {
  return results.every(({ exitCode }) => exitCode === 0);
}
