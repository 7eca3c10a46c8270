import { HarnessError, messageOf, UsageError } from '../errors.ts';
import { dirtyPaths } from '../workspace/repository.ts';
import type { ChangeContext } from './change-context.ts';
import { type ChangeReport, startReport } from './change-report.ts';
import { diffOf } from './diff.ts';
import type { EditPlan } from './edit-plan.ts';
import { inspectProject } from './inspection.ts';
import type { Planner } from './planner.ts';
import { prepareEdits } from './prepare.ts';
import { Refusal } from './refusal.ts';
import { finishRollback } from './roll-back.ts';
import { transact } from './transaction.ts';
import {
  allVerified,
  checkDotnet,
  chooseVerifications,
  runVerifications,
  type VerificationFlags,
} from './verification.ts';

export interface ChangeFlags extends VerificationFlags {
  goal?: string;
  manifest?: string;
  config?: string;
  allowDirty?: boolean;
  allowDelete?: boolean;
  keepFailed?: boolean;
}

export interface ChangePreview {
  runId: string;
  plan: EditPlan;
  diff: string;
}

interface ChangeRequest extends ChangeContext {
  flags: ChangeFlags;
  planner: Planner;
  /** Shows a plan that has passed every check, and says whether to apply it. */
  decide(proposal: ChangePreview): Promise<boolean>;
}

const INTERRUPTED = 'Interrupted.';
const UNVERIFIED = 'The change is unverified: the project has no gates, and no --build or --test was given.';

/** Plans, checks, shows and perhaps applies. Only bad usage rejects: any other end is in the report. */
export async function makeChange(change: ChangeRequest): Promise<ChangeReport> {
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

async function carryOut(change: ChangeRequest, report: ChangeReport): Promise<void> {
  const { project, config, flags, signal } = change;
  const { runId, diagnostics } = report;
  diagnostics.push(...(await finishRollback(project)));
  const inspection = await inspectProject(project, config, flags);
  const { rules } = inspection;
  report.workspace = inspection.workspace;
  diagnostics.push(...inspection.warnings);

  const objections: string[] = [];
  const plan = await change.planner.plan(report.goal, inspection, (objection) => objections.push(objection));
  diagnostics.push(...objections);
  report.goal ||= plan.goal;
  report.summary = plan.summary;
  // Asked again, since the user may have gone on editing while the planner worked.
  const dirty = flags.allowDirty ? [] : ((await dirtyPaths(project.root)) ?? []);

  const edits = prepareEdits(plan, { root: project.root, rules, dirty, allowDelete: flags.allowDelete ?? false });
  if (objections.length > 0) return;
  const paths = edits.map(({ path }) => path);
  const steps = chooseVerifications(project, config, rules.manifest, flags, paths);
  report.changedFiles = paths;
  if (edits.length === 0 || !(await change.decide({ runId, plan, diff: diffOf(edits) }))) {
    report.status = 'planned';
    return;
  }

  checkDotnet(steps);
  signal.throwIfAborted();
  const verify = async () => {
    report.verification = await runVerifications(steps, change);
    if (signal.aborted) throw new HarnessError(INTERRUPTED);
    return allVerified(report.verification);
  };
  const outcome = await transact(project, { runId, edits, verify, keepFailed: flags.keepFailed ?? false });
  report.status = outcome.status;
  diagnostics.push(...outcome.diagnostics);
  if (outcome.status === 'applied' && steps.length === 0) diagnostics.push(UNVERIFIED);
}
