import { resolve } from 'node:path';
import { HarnessError } from '../../errors.ts';
import { projectPath } from '../context.ts';
import { nulTerminated } from '../git.ts';
import type { Lane, Rebase } from '../workspace.ts';
import { commitWithHooks } from './commit.ts';
import { laneEnvironment } from './environment.ts';
import { checkOut, isTouched, noteSetupOutput, saveTree } from './files.ts';
import { updateRecord } from './record.ts';
import { markSetUp, needsSetup } from './setup.ts';
import type { Worktree } from './worktree.ts';

export function openLane(worktree: Worktree): Lane {
  const { history, prefix } = worktree.context;
  return {
    directory: resolve(worktree.top, prefix),
    async checkOut(commit) {
      await checkOut(worktree, commit);
    },
    async dropEdits(commit) {
      await checkOut(worktree, commit, { keepsNew: true });
    },
    isTouched: () => isTouched(worktree),
    save: async (base, message) => history.commitOn(base, await saveTree(worktree, base), message, 'draft'),
    commit: (saved, base, message, signal = new AbortController().signal) =>
      commitWithHooks(worktree, { saved, base, message, signal }),
    rebase: (commit, base, onto) => rebase(worktree, commit, base, onto),
    async revert(commits, onto, message) {
      const { tree, conflicts } = await apply(worktree, onto, ['revert', '--no-commit', ...commits]);
      const commit = conflicts.length > 0 ? null : await history.commitOn(onto, tree, message, 'final');
      await checkOut(worktree, commit ?? onto);
      return commit === null ? { kind: 'conflict', paths: conflicts } : { kind: 'reverted', commit, tree };
    },
    needsSetup: (command) => needsSetup(worktree, command),
    async markSetUp(command) {
      await noteSetupOutput(worktree);
      markSetUp(worktree, command);
    },
    environment: (inherited) => laneEnvironment(worktree, inherited),
  };
}

async function rebase(worktree: Worktree, commit: string, base: string, onto: string): Promise<Rebase> {
  const { history } = worktree.context;
  const [facts, message] = await Promise.all([history.factsOf(commit), history.messageOf(commit)]);
  const single = facts.parents.join() === base ? commit : await history.commitTree(facts.tree, [base], message);
  const { tree, conflicts } = await apply(worktree, onto, ['cherry-pick', '--no-commit', single]);
  const rebased = await history.commitOn(onto, tree, message, conflicts.length > 0 ? 'draft' : 'final');
  await checkOut(worktree, rebased);
  if (conflicts.length === 0) return { kind: 'rebased', commit: rebased, tree };
  return { kind: 'conflict', commit: rebased, paths: conflicts };
}

/** Runs a command that merges into `onto`. The tree has conflict markers where it could not. */
async function apply(
  worktree: Worktree,
  onto: string,
  command: string[],
): Promise<{ tree: string; conflicts: string[] }> {
  const { context, git, notes } = worktree;
  await checkOut(worktree, onto, { bare: true });
  updateRecord(notes, { tree: null });
  const { ok, stderr } = await git.attempt(command);
  const unmerged = ok ? [] : await git.list(['ls-files', '-z', '--unmerged']);
  const conflicts = [...new Set(unmerged.map((line) => line.slice(line.indexOf('\t') + 1)))];
  if (!ok && conflicts.length === 0) throw new HarnessError(`git ${command[0]} failed in ${git.cwd}: ${stderr}`);
  if (!ok) await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], { input: nulTerminated(conflicts) });
  const tree = await git.run(['write-tree']);
  updateRecord(notes, { tree });
  return { tree, conflicts: conflicts.map((path) => projectPath(context, path)) };
}
