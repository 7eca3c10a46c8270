import { existsSync } from 'node:fs';
import type { Feedback } from '../../model/events.ts';
import { bullets } from '../../personas/briefs/sections.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Runner } from '../runner.ts';
import { gatesDue, runGates } from './gates.ts';
import { commitMessage, recordOf, workOf } from './lookups.ts';

/** Gives a feature its branch. One that was set aside brings its work, with any edits made by hand, up to date. */
export async function startFeature(runner: Runner, key: string, laneNumber: number): Promise<void> {
  const { workspace } = await runner.tools();
  const { id, work } = recordOf(runner, key);
  const base = await workspace.head();
  const tip = work && workspace.vcs !== 'off' ? await latestWork(workspace, key, work) : null;
  if (!work || tip === null) {
    const isAmbiguous = runner.board.features.some((other) => other.id === id && other.key !== key);
    const branch = await workspace.freeBranch(isAmbiguous ? key : id);
    runner.record({ type: 'feature_started', key, branch, base, commit: base, byHand: false, conflicts: [] });
    return;
  }

  const lane = workspace.lane(laneNumber);
  await lane.checkOut(tip);
  const saved = await lane.save(work.base, commitMessage(runner, key));
  const moved = await moveOnto(runner, laneNumber, { base: work.base, commit: saved }, base);
  runner.record({ type: 'feature_started', key, branch: work.branch, base, byHand: tip !== work.commit, ...moved });
  await workspace.setBranch(work.branch, moved.commit);
}

/** The shell of `harness open` may still be open, with edits that are not on the branch yet. */
function latestWork(workspace: Workspace, key: string, work: { branch: string; base: string }): Promise<string | null> {
  const byHand = workspace.lane(key);
  return existsSync(byHand.directory)
    ? byHand.save(work.base, `Work by hand on ${work.branch}`)
    : workspace.branchTip(work.branch);
}

export async function moveOnto(
  runner: Runner,
  lane: number,
  { base, commit }: { base: string; commit: string },
  onto: string,
): Promise<{ commit: string; conflicts: string[] }> {
  if (base === onto) return { commit, conflicts: [] };
  if (commit === base) return { commit: onto, conflicts: [] };
  const { workspace } = await runner.tools();
  const rebase = await workspace.lane(lane).rebase(commit, base, onto);
  return { commit: rebase.commit, conflicts: rebase.kind === 'conflict' ? rebase.paths : [] };
}

/** Policy, then the project's commit hooks, then the gates. */
export async function checkWork(runner: Runner, key: string, laneNumber: number, signal: AbortSignal): Promise<void> {
  const { workspace } = await runner.tools();
  const { branch, base, commit: saved } = workOf(runner, key);
  const trial = { feature: key, round: Math.max(recordOf(runner, key).round, 1), lane: laneNumber, base, signal };
  const { commit, rejection, warnings: aboutHooks } = await commitWork(runner, trial, saved);
  const due = gatesDue(runner, 'round');
  const gates = rejection ? [] : await runGates(runner, { ...trial, commit, gates: due });
  const commands = runner.checks.gates.map(({ run }) => run);
  const [tree, baseTree, files, weakened] = await Promise.all([
    workspace.treeOf(commit),
    workspace.treeOf(base),
    workspace.changedFiles(base, commit),
    workspace.weakenedChecks(base, commit, commands),
  ]);
  const warnings = [...aboutHooks, ...runner.sources.warnings.splice(0)];
  runner.record({ type: 'work_checked', key, commit, tree, baseTree, rejection, gates, files, weakened, warnings });
  await workspace.setBranch(branch, commit);
}

async function commitWork(
  runner: Runner,
  trial: { feature: string; round: number; lane: number; base: string; signal: AbortSignal },
  saved: string,
): Promise<{ commit: string; rejection: Feedback | null; warnings: string[] }> {
  const { workspace } = await runner.tools();
  const { feature, base, signal } = trial;
  const lane = workspace.lane(trial.lane);
  const refuse = (from: Feedback['from'], text: string) => ({ commit: saved, rejection: { from, text }, warnings: [] });
  const violations = await workspace.violations(base, saved, runner.config.policy);
  if (violations.length > 0) return refuse('policy', bullets(violations));

  // Hooks may need what `setup` installs. If it fails, the gates will say so.
  if (runner.checks.setup !== null) {
    await lane.checkOut(saved);
    await runGates(runner, { ...trial, commit: saved, gates: [] });
  }
  const made = await lane.commit(saved, base, commitMessage(runner, feature), signal);
  signal.throwIfAborted();
  if (made.kind === 'rejected') return refuse('hooks', made.output);

  const isRewritten = made.tree !== (await workspace.treeOf(saved));
  const added = isRewritten ? await workspace.violations(base, made.commit, runner.config.policy) : [];
  if (added.length > 0) return refuse('policy', bullets(added));
  return { commit: made.commit, rejection: null, warnings: made.warnings };
}
