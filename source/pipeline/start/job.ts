import { existsSync } from 'node:fs';
import type { Attempt, Work } from '../../model/attempt.ts';
import { attemptOf } from '../../model/state.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { checkTarget } from '../commits/check-target.ts';
import { commitMessage, policyOf, rebaseWork } from '../commits/work.ts';
import type { Needs } from '../job-context.ts';

/** Gives a feature its branch. One that was set aside brings its work, with any edits made by hand, up to date. */
export async function startFeature(
  context: Needs<'journal' | 'tasks' | 'settings' | 'openWorkspace'>,
  key: string,
  laneNumber: number,
): Promise<void> {
  const { journal, tasks, settings } = context;
  const workspace = await context.openWorkspace();
  const attempt = attemptOf(journal.state, key);
  const { id, work } = attempt;
  const base = await checkTarget(context);
  if (base === null) return;
  const tip = work && workspace.vcs !== 'off' ? await latestWork(workspace, attempt, work) : null;
  if (!work || tip === null) {
    const isAmbiguous = tasks.board.features.some((other) => other.id === id && other.key !== key);
    const branch = await workspace.freeBranch(isAmbiguous ? key : id);
    journal.record({ type: 'feature_started', key, branch, base, commit: base, byHand: false, conflicts: [] });
    // The branch keeps the base from being pruned, if the user squashes it during the first turn.
    if (workspace.vcs === 'git') await workspace.setBranch(branch, base);
    return;
  }

  const lane = workspace.lane(laneNumber);
  await lane.checkOut(tip);
  const saved = await lane.save(work.base, commitMessage(settings, attempt));
  const moved = await rebaseWork(lane, { base: work.base, commit: saved }, base);
  journal.record({ type: 'feature_started', key, branch: work.branch, base, byHand: tip !== work.commit, ...moved });
  await workspace.keepWork({ branch: work.branch, base, commit: moved.commit }, policyOf(settings));
}

async function latestWork(workspace: Workspace, { key, earlierCommits }: Attempt, work: Work): Promise<string> {
  // The shell of `harness open` may still be open, with edits that are not on the branch yet.
  const byHand = workspace.lane(key);
  if (existsSync(byHand.directory)) return byHand.save(work.base, `Work by hand on ${work.branch}`);
  const tip = await workspace.workOn(work);
  // A branch that a crash left behind may sit on an older base, and would take back all that has landed since.
  return earlierCommits.includes(tip) ? work.commit : tip;
}
