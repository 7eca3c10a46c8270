import { resolve } from 'node:path';
import { HarnessError } from '../../errors.ts';
import { type Checkout, projectPath } from '../checkout.ts';
import { nulTerminated } from '../git.ts';
import type { Lane, Rebase } from '../workspace.ts';
import { commitWithHooks } from './commit.ts';
import { laneEnvironment } from './environment.ts';
import { isTouched, noteSetupOutput, resetFiles, saveTree } from './files.ts';
import { findLane, folderName, type LaneFolder, relocateLane } from './folder.ts';
import { hasStash, resetRepository } from './git-directory.ts';
import { forgetSetupChanges, keepSetupChanges, markSetUp, needsSetup } from './setup.ts';
import { readState, updateState } from './state.ts';
import { stopSubmodulePushes } from './submodules.ts';

export function openLane(checkout: Checkout, name: number | string): Lane {
  const { history, prefix } = checkout;
  const folder = folderName(name);
  const find = () => findLane(checkout, folder);
  return {
    get directory() {
      return resolve(find().top, prefix);
    },
    async checkOut(revision) {
      const { id } = await history.readCommit(revision);
      const lane = await relocateLane(find());
      await resetRepository(lane, id);
      await resetFiles(lane, id);
    },
    dropEdits: (commit) => resetFiles(find(), commit, { keepsNew: true }),
    isTouched: () => isTouched(find()),
    async save(base, message) {
      const lane = find();
      const tree = await saveTree(lane, base);
      if (!hasStash(lane)) return history.commitOn(base, tree, message, 'draft');
      // Even with no change this is a commit of its own, since other features start from `base` too.
      const saved = await history.commitTree(tree, [base], message);
      updateState(lane.notes, { stashFor: saved });
      return saved;
    },
    commit: (saved, base, message, signal = new AbortController().signal) =>
      commitWithHooks(find(), { saved, base, message, signal }),
    rebase: (commit, base, onto) => rebase(find(), commit, base, onto),
    async revert(commits, onto, message) {
      const lane = find();
      const { tree, conflicts } = await apply(lane, onto, ['revert', '--no-commit', ...commits]);
      const commit = conflicts.length > 0 ? null : await history.commitOn(onto, tree, message, 'final');
      await resetFiles(lane, commit ?? onto);
      return commit === null ? { kind: 'conflict', paths: conflicts } : { kind: 'reverted', commit, tree };
    },
    async needsSetup(command) {
      const lane = find();
      const isNeeded = await needsSetup(lane, command);
      const { commit } = readState(lane.notes);
      // The last setup may have run another feature's scripts.
      if (isNeeded && forgetSetupChanges(lane) && commit !== null) await resetRepository(lane, commit);
      return isNeeded;
    },
    async markSetUp(command) {
      const lane = find();
      const { commit } = readState(lane.notes);
      if (commit === null) return;
      await keepSetupChanges(lane);
      // Our own git commands need the filters and ignore rules that setup added.
      await resetRepository(lane, commit);
      await stopSubmodulePushes(lane.agentGit);
      await noteSetupOutput(lane);
      markSetUp(lane, command);
    },
    environment: (inherited) => laneEnvironment(find(), inherited),
  };
}

async function rebase(lane: LaneFolder, commit: string, base: string, onto: string): Promise<Rebase> {
  const { history } = lane.checkout;
  const [original, message] = await Promise.all([history.readCommit(commit), history.messageOf(commit)]);
  const single = original.parents.join() === base ? commit : await history.commitTree(original.tree, [base], message);
  const { tree, conflicts } = await apply(lane, onto, ['cherry-pick', '--no-commit', single]);
  const rebased = await history.commitOn(onto, tree, message, conflicts.length > 0 ? 'draft' : 'final');
  await resetFiles(lane, rebased);
  if (conflicts.length === 0) return { kind: 'rebased', commit: rebased, tree };
  return { kind: 'conflict', commit: rebased, paths: conflicts };
}

/** Runs a command that merges into `onto`. The tree has conflict markers where it could not. */
async function apply(
  lane: LaneFolder,
  onto: string,
  command: string[],
): Promise<{ tree: string; conflicts: string[] }> {
  const { checkout, git, notes } = lane;
  await resetRepository(lane, onto);
  await resetFiles(lane, onto, { bare: true });
  updateState(notes, { tree: null });
  const { ok, stderr } = await git.attempt(command);
  const unmerged = ok ? [] : await git.list(['ls-files', '-z', '--unmerged']);
  const conflicts = [...new Set(unmerged.map((line) => line.slice(line.indexOf('\t') + 1)))];
  if (!ok && conflicts.length === 0) throw new HarnessError(`git ${command[0]} failed in ${git.cwd}: ${stderr}`);
  if (!ok) await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], { input: nulTerminated(conflicts) });
  const tree = await git.run(['write-tree']);
  updateState(notes, { tree });
  return { tree, conflicts: conflicts.map((path) => projectPath(checkout, path)) };
}
