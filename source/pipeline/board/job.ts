import type { Attempt } from '../../model/attempt.ts';
import { statusOfAttempt } from '../../model/attempt.ts';
import { featureByKey } from '../../model/board.ts';
import { openFindings } from '../../model/findings.ts';
import { describeResult } from '../../model/gates.ts';
import { landedCommit, verdictOf } from '../../model/receipt.ts';
import { attemptOf } from '../../model/state.ts';
import type { ProgressNote } from '../../tasks/progress.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { finishLanding } from '../deliver/job.ts';
import type { Needs } from '../shared/job-context.ts';

export function publishStatus({ journal, tasks }: Needs<'journal' | 'tasks'>, key: string): void {
  const attempt = attemptOf(journal.state, key);
  const status = statusOfAttempt(attempt);
  const reason = attempt.blockedReason === null ? undefined : oneLine(attempt.blockedReason).slice(0, 500);
  tasks.setStatus(key, status, reason);
  if (status === 'completed' || status === 'blocked') tasks.addProgress(progressNote(attempt));
  journal.record({ type: 'status_published', key, status });
}

function progressNote(attempt: Attempt): ProgressNote {
  const { id, sprint, title, lucy, gates, blockedReason, assumptions, work } = attempt;
  const landed = attempt.stage === 'landed';
  const short = (text: string | null | undefined) => (text ? [clip(text, 1000)] : []);
  return {
    agent: 'Lucy',
    sprint,
    feature: id,
    work: [`${title}: ${landed ? `completed, ${verdictOf(attempt)}` : 'blocked'}`, ...short(lucy?.summary)],
    tests: gates.map(describeResult),
    issues: [...short(blockedReason), ...openFindings(attempt).map(({ severity, title }) => `${severity}: ${title}`)],
    decisions: [
      ...short(lucy?.notes),
      ...assumptions.flatMap((question) => short(`Assumed, with no answer to: ${question}`)),
    ],
    next: landed || !work ? [] : [`Its work is on ${work.branch}; \`harness retry ${id}\` takes it up again`],
  };
}

/** The feature was withdrawn after its merge began, so the branch decides whether it landed. */
export async function settleLanding(context: Needs<'journal' | 'openWorkspace'>, key: string): Promise<void> {
  if (!(await finishLanding(context, key))) context.journal.record({ type: 'feature_dropped', key });
}

/** The feature has a receipt and no tick, so the branch decides whether it is done. */
export async function settleReceipt(
  { journal, tasks, openWorkspace }: Needs<'journal' | 'tasks' | 'openWorkspace'>,
  key: string,
): Promise<void> {
  const workspace = await openWorkspace();
  const receipt = journal.receipts.get(key);
  const commit = receipt && landedCommit(receipt);
  const isOnBranch = commit && (await workspace.isLanded(commit));
  if (isOnBranch && featureByKey(tasks.board, key)?.fingerprint === receipt.fingerprint)
    tasks.setStatus(key, 'completed');
  else journal.record({ type: 'feature_forgotten', key });
}
