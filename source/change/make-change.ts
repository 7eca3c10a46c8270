import { HarnessError, messageOf, UsageError } from '../errors.ts';
import { dirtyPaths } from '../workspace/repository.ts';
import { diffOf } from './diff.ts';
import type { Job } from './job.ts';
import type { Plan } from './plan.ts';
import type { Planner } from './planner.ts';
import { prepareEdits } from './prepare.ts';
import { finishRollback } from './recover.ts';
import { Refusal } from './refusal.ts';
import { type Report, startReport } from './report.ts';
import { allStepsPassed, runSteps } from './run-steps.ts';
import { checkDotnet, chooseSteps, type StepFlags } from './steps.ts';
import { surveyProject } from './survey.ts';
import { transact } from './transaction.ts';

export interface ChangeFlags extends StepFlags {
  goal?: string;
  manifest?: string;
  config?: string;
  allowDirty?: boolean;
  allowDelete?: boolean;
  keepFailed?: boolean;
}

export interface Proposal {
  runId: string;
  plan: Plan;
  diff: string;
}

interface Change extends Job {
  flags: ChangeFlags;
  planner: Planner;
  /** Shows a plan that has passed every check, and says whether to apply it. */
  decide(proposal: Proposal): Promise<boolean>;
}

const INTERRUPTED = 'Interrupted.';
const UNVERIFIED = 'The change is unverified: the project has no gates, and no --build or --test was given.';

/** Plans, checks, shows and perhaps applies. Only bad usage rejects: any other end is in the report. */
export async function makeChange(change: Change): Promise<Report> {
  const report = { ...startReport(change.flags.goal ?? ''), planner: change.planner.name };
  try {
    await carryOut(change, report);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    report.diagnostics.push(
      ...(error instanceof Refusal ? error.reasons : [change.signal.aborted ? INTERRUPTED : messageOf(error)]),
    );
  }
  return { ...report, finishedAtUtc: new Date().toISOString() };
}

async function carryOut(change: Change, report: Report): Promise<void> {
  const { project, config, flags, signal } = change;
  const { runId, diagnostics } = report;
  diagnostics.push(...(await finishRollback(project)));
  const survey = await surveyProject(project, config, flags);
  const { rules } = survey;
  report.workspace = survey.workspace;
  diagnostics.push(...survey.warnings);

  const objections: string[] = [];
  const plan = await change.planner.plan(report.goal, survey, (objection) => objections.push(objection));
  diagnostics.push(...objections);
  report.goal ||= plan.goal;
  report.summary = plan.summary;
  // Asked again, since the user may have gone on editing while the planner worked.
  const dirty = flags.allowDirty ? [] : ((await dirtyPaths(project.root)) ?? []);

  const edits = prepareEdits(plan, { root: project.root, rules, dirty, allowDelete: flags.allowDelete ?? false });
  if (objections.length > 0) return;
  const paths = edits.map(({ path }) => path);
  const steps = chooseSteps(project, config, rules.manifest, flags, paths);
  report.changedFiles = paths;
  if (edits.length === 0 || !(await change.decide({ runId, plan, diff: diffOf(edits) }))) {
    report.status = 'planned';
    return;
  }

  checkDotnet(steps);
  signal.throwIfAborted();
  const verify = async () => {
    report.verification = await runSteps(steps, change);
    if (signal.aborted) throw new HarnessError(INTERRUPTED);
    return allStepsPassed(report.verification);
  };
  const outcome = await transact(project, { runId, edits, verify, keepFailed: flags.keepFailed ?? false });
  report.status = outcome.status;
  diagnostics.push(...outcome.diagnostics);
  if (outcome.status === 'applied' && steps.length === 0) diagnostics.push(UNVERIFIED);
}
