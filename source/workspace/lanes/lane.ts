import { resolve } from 'node:path';
import { HarnessError } from '../../errors.ts';
import type { LeftOutEdit } from '../../model/left-out.ts';
import { type Checkout, projectPath } from '../checkout.ts';
import { nulTerminated } from '../git.ts';
import type { Status } from '../status.ts';
import type { Lane, Rebase, Workspace } from '../workspace.ts';
import { checksCommits, commitWithHooks, tryCommit } from './commit.ts';
import { execInLane } from './exec.ts';
import { noteSetupOutput, resetFiles, resetSince, saveTree, untouchedStatus } from './files.ts';
import { findLane, folderName, gateFolderName, isGateLane, type LaneFolder } from './folder.ts';
import { hasStash, resetRepository } from './git-directory.ts';
import { copyPackages, handBackInstalls, runSetup } from './installs.ts';
import { ignoredSource } from './left-out.ts';
import { holdsOutputSince } from './leftovers.ts';
import { relocateLane } from './remove.ts';
import { forgetSetupChanges, forgetStaleSetup, keepSetupChanges, markSetUp, needsSetup } from './setup.ts';
import { placeOriginals } from './setup-copies.ts';
import { readState, updateState } from './state.ts';
import { stopSubmodulePushes } from './submodules.ts';

/** A scan is reused only for so short a time that no person can have edited the lane meanwhile. */
const STATUS_HOLDS_MS = 1000;

/** Gives the same `Lane` each time for a name. */
export function openLanes(checkout: Checkout): Pick<Workspace, 'lane' | 'gateLane'> {
  const lanes = new Map<string, Lane>();
  const open = (folder: string) => {
    const lane = lanes.get(folder) ?? openLane(checkout, folder);
    lanes.set(folder, lane);
    return lane;
  };
  return { lane: (name) => open(folderName(name)), gateLane: (number) => open(gateFolderName(number)) };
}

function openLane(checkout: Checkout, folder: string): Lane {
  const { history, prefix } = checkout;
  // A scan is most of our time in a large repository. The one that follows a turn serves the next call too.
  let scan: { status: Status | null; at: number } | null = null;
  const lastStatus = () => (scan && Date.now() - scan.at < STATUS_HOLDS_MS ? scan.status : null);
  let lastExecAt = Infinity;
  let dropped: LeftOutEdit[] = [];
  const find = () => {
    scan = null;
    return findLane(checkout, folder);
  };
  return {
    get directory() {
      return resolve(findLane(checkout, folder).top, prefix);
    },
    get git() {
      return findLane(checkout, folder).git;
    },
    async checkOut(revision) {
      const known = lastStatus();
      const found = find();
      const { id } = await history.readCommit(revision);
      const lane = await relocateLane(found);
      if (isGateLane(lane)) await forgetStaleSetup(lane);
      await resetRepository(lane, id);
      await resetFiles(lane, id, { known });
    },
    dropEdits: (commit) => resetFiles(find(), commit, { keepsNew: true }),
    undoExec: (commit) => resetSince(find(), commit, lastExecAt),
    hasLeftFiles: async () => holdsOutputSince(findLane(checkout, folder).top, lastExecAt),
    droppedEdits: () => dropped,
    ignoredSource: (judged) => ignoredSource(findLane(checkout, folder), judged),
    async isTouched() {
      scan = { status: await untouchedStatus(find()), at: Date.now() };
      return scan.status === null;
    },
    async save(base, message) {
      const lane = find();
      const { tree, status, ...found } = await saveTree(lane, base);
      dropped = found.dropped;
      scan = { status, at: Date.now() };
      if (!hasStash(lane)) return history.commitOn(base, tree, message, 'draft');
      // The stash is tied to this commit. It cannot be `base`, even if nothing changed, since other features start from
      // there too.
      const saved = await history.commitTree(tree, [base], message);
      updateState(lane.notes, { stashFor: saved });
      return saved;
    },
    async commit(saved, base, message, signal = new AbortController().signal) {
      const [before, known] = [scan, lastStatus()];
      // The scan goes on holding if no hook ran and no file had to change.
      const onUnchanged = () => {
        scan = before;
      };
      return commitWithHooks(find(), { saved, base, message, signal, known, onUnchanged });
    },
    checksCommits: (head) => checksCommits(find(), head),
    tryCommit: (head, message, signal) => tryCommit(find(), { saved: head, base: head, message, signal, known: null }),
    rebase: (commit, base, onto) => rebase(find(), commit, base, onto),
    async revert(commit, onto) {
      const lane = find();
      const reverted = await apply(lane, onto, ['revert', '--no-commit', commit]);
      await resetFiles(lane, onto);
      return reverted;
    },
    async needsSetup(command) {
      const lane = find();
      const wasSetUp = readState(lane.notes).setup !== null;
      const isNeeded = await needsSetup(lane, command);
      const { commit } = readState(lane.notes);
      // The last setup may have run another feature's scripts.
      if (isNeeded && forgetSetupChanges(lane) && commit !== null) await resetRepository(lane, commit);
      // An install does not always remove a package, or run its scripts again, so it starts from nothing.
      if (isNeeded && wasSetUp && isGateLane(lane) && commit !== null) {
        await handBackInstalls(lane);
        await resetFiles(lane, commit);
      }
      if (isNeeded) placeOriginals(lane);
      return isNeeded;
    },
    runSetup: (command, site) => runSetup(find(), command, site),
    hasLastingSetup: () => readState(findLane(checkout, folder).notes).setup?.onlyInstalls ?? false,
    copyPackages: (command, signal) => copyPackages(find(), command, signal),
    async markSetUp(command) {
      const lane = find();
      const { commit } = readState(lane.notes);
      if (commit === null) return;
      await keepSetupChanges(lane);
      // Our own git commands need the filters and ignore rules that setup added.
      await resetRepository(lane, commit);
      await stopSubmodulePushes(lane.agentGit);
      await noteSetupOutput(lane);
      await markSetUp(lane, command);
    },
    exec(role, command) {
      lastExecAt = Date.now();
      return execInLane(find(), role, command);
    },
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
