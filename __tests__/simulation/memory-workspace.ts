// A workspace with no git behind it. A tree is the sorted list of the edits that it holds, as text.
import { tmpdir } from 'node:os';

export const editsIn = (tree) => tree.split(' ').filter(Boolean);
const treeOf = (edits) => [...new Set(edits)].sort().join(' ');

export class MemoryRepository {
  commits = new Map([['c0', { parent: null, tree: '' }]]);
  /** The target branch, oldest first. */
  branch = ['c0'];
  branches = new Map();
  /** The tree that each lane holds. */
  lanes = new Map();

  get head() {
    return this.branch.at(-1);
  }

  tree(commit) {
    return this.commits.get(commit).tree;
  }

  commitOn(parent, edits) {
    const tree = treeOf(edits);
    if (tree === this.tree(parent)) return parent;
    const id = `c${this.commits.size}`;
    this.commits.set(id, { parent, tree });
    return id;
  }

  added(commit, base = this.commits.get(commit).parent) {
    return editsIn(this.tree(commit)).filter((edit) => !editsIn(this.tree(base)).includes(edit));
  }

  edit(lane, edit) {
    this.lanes.set(lane, treeOf([...editsIn(this.lanes.get(lane)), edit]));
  }
}

/** Each call waits for its moment, so that anything can happen before it, a crash included. */
function slowed(world, methods) {
  const slow =
    (method) =>
    async (...args) => {
      await world.moment();
      return method(...args);
    };
  return Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, slow(method)]));
}

function memoryLane(world, name) {
  const { repository: git, chance } = world;
  const hold = (commit) => {
    git.lanes.set(name, git.tree(commit));
    return { commit, tree: git.tree(commit) };
  };
  return {
    name,
    // Numbered lanes are always there, and nobody has opened one by hand.
    directory: typeof name === 'number' ? tmpdir() : `${tmpdir()}/no such lane`,
    hasLastingSetup: () => chance.percent(50),
    droppedEdits: () => [],
    ignoredSource: async () => [],
    ...slowed(world, {
      checkOut: hold,
      undoExec: hold,
      hasLeftFiles: () => chance.percent(50),
      dropEdits: hold,
      isTouched: () => editsIn(git.lanes.get(name)).includes('scribble'),
      save: (base) => git.commitOn(base, editsIn(git.lanes.get(name))),
      commit: (saved) =>
        chance.percent(5) ? { kind: 'rejected', output: 'Lint' } : { kind: 'committed', ...hold(saved), warnings: [] },
      rebase(commit, base, onto) {
        const moved = hold(git.commitOn(onto, [...editsIn(git.tree(onto)), ...git.added(commit, base)]));
        return chance.percent(15) ? { kind: 'conflict', ...moved, paths: ['a.js'] } : { kind: 'rebased', ...moved };
      },
      checksCommits: () => chance.percent(30),
      tryCommit: () => (chance.percent(20) ? { kind: 'rejected', output: 'Lint' } : null),
      needsSetup: () => chance.percent(10),
      runSetup: (command, { run }) => run(command),
      copyPackages() {},
      markSetUp() {},
    }),
  };
}

export function memoryWorkspace(world) {
  const { repository: git, chance } = world;
  const merge = slowed(world, {
    land(commit) {
      if (git.commits.get(commit).parent !== git.head)
        return { kind: git.branch.includes(commit) ? 'landed' : 'moved' };
      if (chance.percent(10)) return { kind: 'clash', reason: 'Uncommitted changes' };
      world.beforeMerge(commit);
      git.branch.push(commit);
      return { kind: 'landed' };
    },
  });
  return {
    vcs: 'git',
    target: 'main',
    lane: (name) => memoryLane(world, name),
    gateLane: (number) => memoryLane(world, `gate ${number}`),
    async land(commit) {
      const landing = await merge.land(commit);
      await world.moment();
      return landing;
    },
    treeOf: async (commit) => git.tree(commit),
    holdSameCode: async (tree, other) => tree === other,
    changedFiles: async () => [],
    pathsChangedSince: async () => null,
    amendBoard: async (commit) => commit,
    findReverts: async () => [],
    weakenedChecks: async () => (chance.percent(15) ? [{ how: 'deleted', path: 'a.test.js' }] : []),
    migrationClashes: async () => (chance.percent(3) ? [{ path: '0002_b.sql', older: '0002_a.sql' }] : []),
    countLines: () => 10,
    hasCommit: async (commit) => git.commits.has(commit),
    mentions: async () => false,
    isNewProject: async () => false,
    freeBranch: async (id) => `harness/${id}`,
    ...slowed(world, {
      head: () => git.head,
      isLanded: (commit) => git.branch.includes(commit),
      findFeature({ landed: { base, commit } }) {
        const holds = git.added(commit, base).every((edit) => editsIn(git.tree(git.head)).includes(edit));
        const rest = { isReverted: false, carriedTick: false, isUncommitted: false };
        return { place: holds ? { base, commit } : null, hasCommit: holds, code: holds ? 'there' : 'absent', ...rest };
      },
      recordChange() {},
      takeOut(_lane, { features, head }) {
        if (chance.percent(20)) return { kind: 'conflict', paths: ['a.js'] };
        const gone = features.flatMap(({ landed }) => git.added(landed.commit));
        const left = editsIn(git.tree(head)).filter((edit) => !gone.includes(edit));
        return { kind: 'reverted', commit: git.commitOn(head, left) };
      },
      diff: () => '',
      violations: () => (chance.percent(8) ? ['A secret'] : []),
      branchTip: (branch) => git.branches.get(branch) ?? null,
      setBranch: (branch, commit) => git.branches.set(branch, commit),
      keepWork: ({ branch, commit }) => git.branches.set(branch, commit),
      workOn: ({ branch, commit }) => git.branches.get(branch) ?? commit,
      deleteBranch: (branch) => git.branches.delete(branch),
      removeLanes() {},
    }),
  };
}
