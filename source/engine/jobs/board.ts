import { existsSync } from 'node:fs';
import { FIX_PREFIX } from '../../config/commit-message.ts';
import type { FeatureStatus } from '../../model/board.ts';
import { landedCommit } from '../../model/features.ts';
import { describeResult } from '../../model/gates.ts';
import type { FeatureDraft } from '../../model/replies.ts';
import { failuresToFix, openFindings, verdictOf } from '../../model/review.ts';
import type { FeatureRecord } from '../../model/state.ts';
import { featuresUnderTest } from '../../personas/briefs/amy.ts';
import { addFeatures, setStatus, splitFeature } from '../../tasks/edit-board.ts';
import { addProgress, type ProgressNote, progressFile } from '../../tasks/progress.ts';
import { archiveFolder } from '../../tasks/read-archives.ts';
import { clip, oneLine } from '../../text/printable.ts';
import type { Runner } from '../runner.ts';
import { finishLanding } from './land.ts';
import { findFeature, recordOf, runOf } from './lookups.ts';

export function publishStatus(runner: Runner, key: string, status: FeatureStatus): void {
  const record = recordOf(runner, key);
  const reason = record.blockedReason === null ? undefined : oneLine(record.blockedReason).slice(0, 500);
  setStatus(runner.board.file, runner.project.root, key, status, reason);
  if (status === 'completed' || status === 'blocked')
    noteProgress(runner, progressNote(record, findFeature(runner, key)?.sprint ?? ''));
  runner.record({ type: 'status_published', key, status });
}

/** A project that came with another tool's board gets no progress.md that it did not ask for. */
export function noteProgress({ project, board }: Runner, note: ProgressNote): void {
  if (board.format === 'native' || existsSync(progressFile(project.root))) addProgress(project.root, note);
}

function progressNote(record: FeatureRecord, sprint: string): ProgressNote {
  const { id, title, lucy, gates, blockedReason, assumptions, work } = record;
  const landed = record.stage === 'landed';
  const brief = (text: string | null | undefined) => (text ? [clip(text, 1000)] : []);
  return {
    agent: 'Lucy',
    sprint,
    feature: id,
    work: [`${title}: ${landed ? `completed, ${verdictOf(record)}` : 'blocked'}`, ...brief(lucy?.summary)],
    tests: gates.map(describeResult),
    issues: [...brief(blockedReason), ...openFindings(record).map(({ severity, title }) => `${severity}: ${title}`)],
    decisions: [
      ...brief(lucy?.notes),
      ...assumptions.flatMap((question) => brief(`Assumed, with no answer to: ${question}`)),
    ],
    next: landed || !work ? [] : [`Its work is on ${work.branch}; \`harness retry ${id}\` takes it up again`],
  };
}

/** The board and the journal disagree about whether a feature is done, and the branch decides. */
export async function reconcile(runner: Runner, key: string): Promise<void> {
  const record = recordOf(runner, key);
  if (record.stage !== 'landed') {
    if (!(await finishLanding(runner, key))) runner.record({ type: 'feature_dropped', key });
    return;
  }
  const { workspace } = await runner.tools();
  const commit = landedCommit(record);
  const isSame = findFeature(runner, key)?.fingerprint === record.fingerprint;
  if (isSame && commit !== null && (await workspace.isLanded(commit)))
    setStatus(runner.board.file, runner.project.root, key, 'completed');
  else runner.record({ type: 'feature_forgotten', key });
}

export function draftOf(title: string, description: string | null, criteria: string[], priority: string): FeatureDraft {
  const unset = {
    technical_notes: null,
    category: null,
    estimated_complexity: null,
    dependencies: [],
    files_affected: [],
  };
  return { key: title, title, description, acceptance_criteria: criteria, priority, ...unset };
}

export function addFixes(runner: Runner): void {
  const { state, board, project } = runner;
  const run = runOf(runner);
  const failures = new Map(
    failuresToFix(run.test.iterations.at(-1)).map((failure) => [oneLine(failure.title), failure]),
  );
  const drafts = [...failures].map(([title, { detail }]) =>
    draftOf(
      FIX_PREFIX + title,
      detail,
      [`The cause of this failure is fixed, and a test or gate would catch its return: ${title}`],
      'high',
    ),
  );
  const sprint = featuresUnderTest({ state, run, board }).at(-1)?.sprint ?? null;
  runner.record({ type: 'fixes_added', keys: addFeatures(board.file, project.root, sprint, drafts) });
}

export function splitIntoParts(runner: Runner, key: string): void {
  splitFeature(runner.board.file, runner.project.root, key, recordOf(runner, key).split?.sprint.features ?? []);
  runner.record({ type: 'feature_split', key });
}

/** Commits the board and progress.md on their own, so that each feature's commit reverts cleanly. */
export async function commitBoard(runner: Runner, more: string[] = []): Promise<void> {
  const { workspace } = await runner.tools();
  const files = [runner.board.file, progressFile(runner.project.root), archiveFolder(runner.project.root), ...more];
  await workspace.commitFiles(files.filter(existsSync), 'chore: update the board');
}
