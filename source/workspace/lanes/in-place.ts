import { UsageError } from '../../errors.ts';
import type { Environment } from '../../processes/supervisor.ts';
import { execIn } from '../../sandbox/exec.ts';
import { type Checkout, conditionsOf } from '../checkout.ts';
import { placeInCheckout } from '../own-folder.ts';
import { snapshotTree } from '../snapshot.ts';
import type { Lane } from '../workspace.ts';
import { firstPortOf } from './exec.ts';
import { findLane, folderName } from './folder.ts';
import { markSetUp, needsSetup } from './setup.ts';
import { readState, updateState } from './state.ts';

/** The user's own folder as the one lane of `--vcs off`. Commits only describe it: nothing here changes a file. */
export function openInPlaceLane(checkout: Checkout): Lane {
  const { history } = checkout;
  const place = findLane(checkout, folderName('in-place'));
  const treeNow = () => checkout.inTurn(() => snapshotTree(checkout));
  const noteFiles = async (commit: string) => {
    updateState(place.notes, { commit, tree: await treeNow() });
  };
  const isShared = ({ path }: { path: string }) => checkout.isShared(path);

  return {
    directory: checkout.top,
    git: checkout.git,
    checkOut: noteFiles,
    dropEdits: noteFiles,
    undoExec: noteFiles,
    hasLeftFiles: async () => true,
    droppedEdits: () => [],
    ignoredSource: async () => [],
    async isTouched() {
      const { tree } = readState(place.notes);
      return tree !== null && !(await history.treeChanges(tree, await treeNow())).every(isShared);
    },
    save: async (base, message) =>
      history.commitOn(base, await history.without(base, await treeNow(), isShared), message, 'draft'),
    async commit(saved, base, message) {
      const tree = await history.treeOf(saved);
      const commit = await history.commitOn(base, tree, message, 'draft');
      await noteFiles(commit);
      return { kind: 'committed', commit, tree, warnings: [] };
    },
    checksCommits: async () => false,
    tryCommit: async () => null,
    // The work is already in the folder, together with whatever else has changed there.
    rebase: async (commit) => ({ kind: 'rebased', commit, tree: await history.treeOf(commit) }),
    async revert() {
      throw new UsageError('A run with --vcs off cannot roll back. Undo the edits by hand.');
    },
    needsSetup: (command) => needsSetup(place, command),
    runSetup: (command, { run }) => run(command),
    hasLastingSetup: () => false,
    async copyPackages() {},
    async markSetUp(command) {
      updateState(place.notes, { tree: await treeNow() });
      await markSetUp(place, command);
    },
    // The folder keeps the user's own Compose stack, and has no teardown since it is never removed.
    exec(role, command) {
      const own = placeInCheckout(checkout.git, checkout, checkout.top);
      const environment = (inherited: Environment) => ({
        ...own.environment(inherited),
        HARNESS_PORT: String(firstPortOf(place)),
      });
      return execIn({ ...own, environment }, conditionsOf(checkout), role, command);
    },
  };
}
