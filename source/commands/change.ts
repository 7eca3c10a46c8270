import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { externalPlanner } from '../change/external-planner.ts';
import type { Job } from '../change/job.ts';
import { type ChangeFlags, makeChange, type Proposal } from '../change/make-change.ts';
import { storedPlan } from '../change/plan.ts';
import { filePlanner, type Planner, savingTo } from '../change/planner.ts';
import { saveJson } from '../change/protocol-files.ts';
import { describeEnd } from '../change/report.ts';
import { changeFolder } from '../change/undo-log.ts';
import { loadConfig } from '../config/load-config.ts';
import { EXIT, UsageError } from '../errors.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { dollarAmount, repeatable, tokenAmount } from './flag-values.ts';
import { interruptibly } from './interruption.ts';
import { addStepFlags } from './step-flags.ts';
import { hasTerminal, print, tell } from './terminal.ts';

interface Flags extends ChangeFlags {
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

export function define(command: Command): void {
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
    .action((flags: Flags) => interruptibly((signal) => change(command, flags, signal)));
}

async function change(command: Command, flags: Flags, signal: AbortSignal): Promise<void> {
  if (flags.review && !(hasTerminal() && process.stdout.isTTY)) {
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

  for (const line of [...report.diagnostics, describeEnd(report)]) tell(line);
  if (flags.report) saveJson(flags.report, report);
  const failure = signal.aborted ? EXIT.interrupted : EXIT.failed;
  process.exitCode = report.status === 'planned' || report.status === 'applied' ? EXIT.finished : failure;
}

async function choosePlanner(flags: Flags, job: Job): Promise<Planner> {
  if (flags.agentArg && flags.agentCommand === undefined) throw new UsageError('--agent-arg needs --agent-command.');
  if (flags.planInput !== undefined) return filePlanner(flags.planInput);
  if (!flags.goal?.trim()) throw new UsageError('Say what to change with --goal, or give a plan with --plan-input.');
  if (flags.agentCommand !== undefined) return externalPlanner(flags.agentCommand, flags.agentArg ?? [], job);
  const { agentPlanner } = await import('../change/agent-planner.ts');
  const { tokens, usd } = job.config.budget;
  return agentPlanner({ tokens: flags.budget ?? tokens, usd: flags.budgetUsd ?? usd }, job);
}

async function show({ plan, diff }: Proposal, { apply = false }: Flags): Promise<boolean> {
  if (plan.summary) tell(plan.summary);
  print(diff.replace(/\n$/, ''));
  if (!apply) tell('This is a dry run. Pass --apply to make the change.');
  return apply;
}

async function review({ runId, plan, diff }: Proposal, flags: Flags, { project, config }: Job): Promise<boolean> {
  const { reviewChange } = await import('../tui/review-change.tsx');
  const choice = await reviewChange({ project, config, title: plan.goal, summary: plan.summary, diff });
  if (choice === 'save') {
    const file = flags.planOutput ?? `plan-${runId}.json`;
    saveJson(file, storedPlan(plan));
    tell(`Saved the plan. To apply it, pass --plan-input ${file} --apply.`);
  }
  return choice === 'apply';
}
