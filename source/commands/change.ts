import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { ChangeContext } from '../change/change-context.ts';
import { describeChangeEnd } from '../change/change-report.ts';
import { storedPlan } from '../change/edit-plan.ts';
import { externalPlanner } from '../change/external-planner.ts';
import { inspectProject } from '../change/inspection.ts';
import { type ChangeFlags, type ChangePreview, makeChange } from '../change/make-change.ts';
import { filePlanner, type Planner, savingTo } from '../change/planner.ts';
import { saveJson } from '../change/protocol-files.ts';
import { selfTest } from '../change/self-test.ts';
import { changeFolder } from '../change/undo-log.ts';
import { checkDotnet, chooseVerifications, runVerifications, type VerificationFlags } from '../change/verification.ts';
import { loadConfig } from '../config/load-config.ts';
import { EXIT, HarnessError, UsageError } from '../errors.ts';
import { plural } from '../text/quantities.ts';
import { dollarAmount, example, projectOf, repeatable, tokenAmount } from './command-line.ts';
import { hasScreen, hasTerminal, interruptibly, print, printJson, tell } from './terminal.ts';

export const commands = {
  change: defineChange,
  inspect: defineInspect,
  verify: defineVerify,
  'self-test': defineSelfTest,
};

interface ChangeCommandFlags extends ChangeFlags {
  apply?: boolean;
  review?: boolean;
  planInput?: string;
  planOutput?: string;
  agentCommand?: string;
  agentArg?: string[];
  report?: string;
  budget?: number;
  budgetUsd?: number;
}

function defineChange(command: Command): void {
  command
    .option('--goal <text>', 'what to change')
    .option('--apply', 'apply the plan and verify it (default: only show the diff)')
    .option('--review', 'show the diff full screen, and apply, discard or save the plan from there')
    .addOption(new Option('--plan-input <file>', 'take the plan from this file').conflicts('agentCommand'))
    .option('--agent-command <exe>', 'take the plan from this program, which is not sandboxed')
    .option('--agent-arg <arg>', 'an argument for --agent-command (repeatable)', repeatable)
    .option('--plan-output <file>', 'save the plan')
    .option('--report <file>', 'save a JSON report')
    .option('--allow-dirty', 'allow changes to files with uncommitted changes')
    .option('--allow-delete', 'allow the plan to delete files')
    .option('--keep-failed', 'keep the change even if verification fails')
    .option('--budget <tokens>', "cap the planner's tokens", tokenAmount)
    .option('--budget-usd <n>', "cap the planner's dollars", dollarAmount);
  addStepFlags(command)
    .addHelpText(
      'after',
      example(
        'harness change --goal "Rename fetchUser to loadUser" --plan-output plan.json',
        'harness change --plan-input plan.json --apply',
      ),
    )
    .action((flags: ChangeCommandFlags) => interruptibly((signal) => change(command, flags, signal)));
}

async function change(command: Command, flags: ChangeCommandFlags, signal: AbortSignal): Promise<void> {
  if (flags.review && !(hasTerminal() && hasScreen())) {
    throw new UsageError('--review needs a terminal. Leave it out to print the diff.');
  }
  const project = projectOf(command);
  const job = { project, config: loadConfig(project, { file: flags.config }), signal, tell };
  const planner = await choosePlanner(flags, job);
  const planFile = flags.planOutput ?? (flags.planInput ? null : join(changeFolder(project), 'last-plan.json'));
  const report = await makeChange({
    ...job,
    flags,
    planner: planFile ? savingTo(planFile, planner, tell) : planner,
    decide: (proposal) => (flags.review ? review(proposal, flags, job) : show(proposal, flags)),
  });

  for (const line of [...report.diagnostics, describeChangeEnd(report)]) tell(line);
  if (flags.report) saveJson(flags.report, report);
  const failure = signal.aborted ? EXIT.interrupted : EXIT.failed;
  process.exitCode = report.status === 'planned' || report.status === 'applied' ? EXIT.finished : failure;
}

async function choosePlanner(flags: ChangeCommandFlags, job: ChangeContext): Promise<Planner> {
  if (flags.agentArg && flags.agentCommand === undefined) throw new UsageError('--agent-arg needs --agent-command.');
  if (flags.planInput !== undefined) return filePlanner(flags.planInput);
  if (!flags.goal?.trim()) throw new UsageError('Say what to change with --goal, or give a plan with --plan-input.');
  if (flags.agentCommand !== undefined) return externalPlanner(flags.agentCommand, flags.agentArg ?? [], job);
  const { agentPlanner } = await import('../change/agent-planner.ts');
  const { tokens, usd } = job.config.budget;
  return agentPlanner({ tokens: flags.budget ?? tokens, usd: flags.budgetUsd ?? usd }, job);
}

async function show({ plan, diff }: ChangePreview, { apply = false }: ChangeCommandFlags): Promise<boolean> {
  if (plan.summary) tell(plan.summary);
  print(diff.replace(/\n$/, ''));
  if (!apply) tell('This is a dry run. Pass --apply to make the change.');
  return apply;
}

async function review(
  { runId, plan, diff }: ChangePreview,
  flags: ChangeCommandFlags,
  { project, config }: ChangeContext,
): Promise<boolean> {
  const { reviewChange } = await import('../tui/review-change.tsx');
  const choice = await reviewChange({ project, config, title: plan.goal, summary: plan.summary, diff });
  if (choice === 'save') {
    const file = flags.planOutput ?? `plan-${runId}.json`;
    saveJson(file, storedPlan(plan));
    tell(`Saved the plan. To apply it, pass --plan-input ${file} --apply.`);
  }
  return choice === 'apply';
}

function defineInspect(command: Command): void {
  command
    .option('--manifest <file>', "leave out this manifest's excluded folders")
    .addHelpText('after', example('harness inspect'))
    .action(async (flags: { manifest?: string }) => {
      const project = projectOf(command);
      const { workspace, warnings } = await inspectProject(project, loadConfig(project), flags);
      for (const warning of warnings) tell(warning);
      printJson(workspace);
    });
}

function defineVerify(command: Command): void {
  addStepFlags(command)
    .addHelpText('after', example('harness verify', 'harness verify --build App.sln --test tests/App.Tests.csproj'))
    .action(async (flags: VerificationFlags & { manifest?: string; config?: string }) => {
      const project = projectOf(command);
      const config = loadConfig(project, { file: flags.config });
      const { rules, warnings } = await inspectProject(project, config, flags);
      for (const warning of warnings) tell(warning);
      const steps = chooseVerifications(project, config, rules.manifest, flags);
      if (steps.length === 0) {
        throw new HarnessError('There is nothing to verify. Add `gates` to harness.yaml, or pass --build or --test.');
      }
      checkDotnet(steps);

      await interruptibly(async (signal) => {
        const results = await runVerifications(steps, { project, config, signal, tell });
        const passed = results.filter(({ exitCode }) => exitCode === 0).length;
        print(`${passed} of ${plural(steps.length, 'step')} passed.`);
        if (passed < steps.length) process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
      });
    });
}

function defineSelfTest(command: Command): void {
  command.addHelpText('after', example('harness self-test')).action(async () => {
    for await (const { name, fault } of selfTest()) {
      print(fault === null ? `passed  ${name}` : `FAILED  ${name}: ${fault}`);
      if (fault !== null) process.exitCode = EXIT.failed;
    }
  });
}

/** The flags that choose how `change` and `verify` verify. */
function addStepFlags(command: Command): Command {
  return command
    .option('--build <project>', 'verify with dotnet build on this project or solution (repeatable)', repeatable)
    .option('--test <project>', 'verify with dotnet test on this project or solution (repeatable)', repeatable)
    .option('--framework <tfm>', 'the target framework for --build and --test')
    .option('--manifest <file>', 'allowed roots, limits and .NET steps')
    .option('--config <file>', 'read this file in place of harness.yaml');
}
