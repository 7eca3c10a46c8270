import { accountOf } from '../../model/account.ts';
import type { Attempt } from '../../model/attempt.ts';
import { statusOfAttempt } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { openFindings } from '../../model/findings.ts';
import { describeResult } from '../../model/gates.ts';
import { isGone, standingOf } from '../../model/gone.ts';
import { isReworded, ownWording } from '../../model/identity.ts';
import { plainResult } from '../../model/plain-words.ts';
import type { Receipt } from '../../model/receipt.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import type { ProgressNote } from '../../tasks/progress.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { describeGrade } from '../briefs/proof-text.ts';
import type { TargetNeeds } from '../commits/check-target.ts';
import { contextOf, factsOf, noteBelief } from '../commits/check-target.ts';
import { finishLanding } from '../deliver/job.ts';
import type { Needs } from '../job-context.ts';
import { publishAmendments } from '../steer/publish-amendments.ts';

export async function publishStatus({ journal, tasks }: Needs<'journal' | 'tasks'>, key: string): Promise<void> {
  const attempt = attemptOf(journal.state, key);
  const status = statusOfAttempt(attempt);
  const reason = attempt.blockedReason === null ? undefined : oneLine(attempt.blockedReason).slice(0, 500);
  await tasks.setStatus(key, status, reason);
  if (status === 'completed' || status === 'blocked') {
    publishAmendments({ journal, tasks }, attempt);
    tasks.addProgress(progressNote(attempt));
  }
  journal.record({ type: 'status_published', key, status });
}

function progressNote(attempt: Attempt): ProgressNote {
  const { id, sprint, title, gates, proof, blockedReason, assumptions, work } = attempt;
  const { summary, notes } = accountOf(attempt);
  const landed = attempt.stage === 'landed';
  const short = (text: string | null | undefined) => (text ? [clip(text, 1000)] : []);
  return {
    agent: 'Lucy',
    sprint,
    feature: id,
    work: [`${title}: ${landed ? `completed, ${plainResult(attempt).words}` : 'blocked'}`, ...short(summary)],
    // The verdict above says that the rest went well.
    tests: [
      ...gates.filter(({ passed, flaky }) => !passed || flaky).map(describeResult),
      ...short(proof?.grade === 'unproven' ? describeGrade(proof) : null),
    ],
    issues: [...short(blockedReason), ...openFindings(attempt).map(({ severity, title }) => `${severity}: ${title}`)],
    decisions: [
      ...notes.flatMap(short),
      ...assumptions.flatMap((question) => short(`Assumed, with no answer to: ${question}`)),
    ],
    next: landed || !work ? [] : [`Its work is on ${work.branch}; \`harness retry ${id}\` takes it up again`],
  };
}

/** The feature was withdrawn after its merge began, so the branch decides whether it landed. */
export async function settleLanding(context: TargetNeeds, key: string): Promise<void> {
  if (!(await finishLanding(context, key))) context.journal.record({ type: 'feature_dropped', key });
}

/**
 * A feature that is about to be built has a receipt. If the tick was only lost, as when an editor saves an old copy,
 * it is put back. If the entry is new work under an old name, or the feature is gone, it runs.
 */
export async function settleReceipt(context: TargetNeeds, feature: Feature): Promise<void> {
  const { journal, tasks } = context;
  const { key } = feature;
  const receipt = journal.receipts.get(key);
  if (!receipt || !isSameWork(context, feature, receipt))
    return void journal.record({ type: 'feature_forgotten', key });
  const standing = standingOf(await factsOf(context, receipt));
  if (isGone(standing)) return void journal.record({ type: 'feature_gone', key, sign: standing });
  if (standing === 'believed') noteBelief(context, receipt);
  if (tasks.isWritable) await tasks.setStatus(key, 'completed');
}

function isSameWork({ journal, tasks }: TargetNeeds, feature: Feature, receipt: Receipt): boolean {
  // With `--pr-each` the feature's commit has no tick, and the merge is what completed it.
  if (receipt.pullRequest?.state === 'merged' && !receipt.pullRequest.hasTicks)
    return ownWording(receipt) === ownWording(feature);
  const now = contextOf(tasks.board, feature);
  const { description, list, hasTwin } = receipt.context ?? now;
  if (isReworded(receipt, feature) || description !== now.description) return false;
  // Once the list has changed, an open entry with the same words may be the twin, which was never built.
  return list === now.list || (!hasTwin && receipt.endedAt >= runOf(journal.state).resumedAt);
}
