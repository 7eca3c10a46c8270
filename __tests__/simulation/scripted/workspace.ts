// A workspace with no git and no sandbox. Its lanes are plain folders, in which gates run in a real shell.
// As with `--vcs snapshot`, commits do not follow the board, so a tick is written only to the file on disk.
import { mkdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { createPatch, diffLines, OMIT_HEADERS } from 'diff';
import { execIn } from '../../../source/sandbox/exec.ts';
import { safeName } from '../../../source/text/names.ts';
import { clashesAmong } from '../../../source/workspace/migrations.ts';
import { pathViolation } from '../../../source/workspace/policy.ts';
import { differing, readFiles, writeChanges } from './repository.ts';

const NO_SUPERVISOR = { supervise: (env, work) => work(env) };

function folderLane({ git, project, options, lanesFolder, withAgents, setUp }, name) {
  const directory = join(lanesFolder, safeName(`lane ${name}`));
  const shared = options.sharedFiles.map((file) => relative(project.root, file));
  let held = null;
  const hold = (commit) => {
    mkdirSync(directory, { recursive: true });
    writeChanges(directory, readFiles(directory), git.files(commit));
    held = commit;
    return { commit, tree: git.read(commit).tree };
  };
  const place = { directory, project: project.root, environment: (inherited) => inherited };
  return {
    directory,
    checkOut: async (commit) => void hold(commit),
    undoExec: async (commit) => void hold(commit),
    dropEdits: async (commit) => writeChanges(directory, {}, git.files(commit)),
    hasLeftFiles: async () => differing(readFiles(directory), git.files(held)).length > 0,
    droppedEdits: () => [],
    ignoredSource: async () => [],
    isTouched: async () => differing(readFiles(directory), git.files(held)).length > 0,
    async save(base, message) {
      const unchanged = Object.fromEntries(shared.map((path) => [path, git.files(base)[path]]));
      return git.commit(base, { ...readFiles(directory), ...unchanged }, message);
    },
    commit: async (saved, base, message) => ({
      kind: 'committed',
      ...hold(git.commit(base, git.files(saved), message)),
      warnings: [],
    }),
    checksCommits: async () => false,
    async rebase(work, base, onto) {
      const { commit, conflicts } = git.replay(base, work, onto, git.read(work).message);
      return { kind: conflicts.length > 0 ? 'conflict' : 'rebased', ...hold(commit), paths: conflicts };
    },
    needsSetup: async (command) => setUp.get(directory) !== command,
    runSetup: (command, { run }) => run(command),
    async copyPackages() {},
    hasLastingSetup: () => true,
    markSetUp: async (command) => void setUp.set(directory, command),
    exec(role, command) {
      const conditions = { config: options.config(), supervisor: NO_SUPERVISOR };
      return execIn(place, conditions, { ...role, isExempt: true }, (launcher) => command(withAgents(launcher)));
    },
  };
}

/** What is read from two commits. */
function comparisons(git) {
  const texts = (from, to, path) => [from, to].map((commit) => git.files(commit)[path] ?? '');
  return {
    treeOf: async (commit) => git.read(commit).tree,
    holdSameCode: async (tree, other) => tree === other,
    pathsChangedSince: async (earlier, head) =>
      git.contains(head, earlier) ? new Set(git.changed(earlier, head)) : null,
    changedFiles: async (from, to) =>
      git.changed(from, to).map((path) => {
        const parts = diffLines(...texts(from, to, path));
        const lines = (kind) => parts.reduce((sum, part) => sum + (part[kind] ? part.count : 0), 0);
        return { path, added: lines('added'), removed: lines('removed') };
      }),
    diff: async (from, to) =>
      git
        .changed(from, to)
        .map((path) => {
          const hunks = createPatch(path, ...texts(from, to, path), '', '', { headerOptions: OMIT_HEADERS });
          return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunks}`;
        })
        .join(''),
    countLines: (commit, cited) => git.files(commit)[cited]?.trimEnd().split('\n').length ?? null,
    violations: async (base, commit, policy) =>
      git.changed(base, commit).flatMap((path) => pathViolation(path, policy, 'allowed') ?? []),
    weakenedChecks: async () => [],
    async migrationClashes(base, commit) {
      const all = Object.keys(git.files(commit));
      return clashesAmong(
        all.filter((path) => !(path in git.files(base))),
        all,
      );
    },
  };
}

/** Nobody rewrites history here, so a feature is where it landed or nowhere. */
function landedWork(git, head) {
  return {
    async findFeature({ landed }) {
      const hasCommit = git.contains(head(), landed.commit);
      const rest = { isReverted: false, carriedTick: false, isUncommitted: false };
      return { place: hasCommit ? landed : null, hasCommit, code: hasCommit ? 'there' : 'absent', ...rest };
    },
    findReverts: async () => [],
    async recordChange() {},
    async takeOut(_lane, { features, head: onto, message }) {
      let tip = onto;
      for (const { landed } of features) {
        const { commit, conflicts } = git.replay(landed.commit, landed.base, tip, message);
        if (conflicts.length > 0) return { kind: 'conflict', paths: conflicts };
        tip = commit;
      }
      return { kind: 'reverted', commit: git.commit(onto, git.files(tip), message) };
    },
  };
}

function branchesOf(git) {
  const { branches } = git;
  return {
    async freeBranch(id) {
      let branch = `harness/${safeName(id)}`;
      while (branches.has(branch)) branch += '-2';
      return branch;
    },
    hasCommit: async (commit) => git.read(commit) !== undefined,
    branchTip: async (branch) => branches.get(branch) ?? null,
    setBranch: async (branch, commit) => void branches.set(branch, commit),
    keepWork: async ({ branch, commit }) => void branches.set(branch, commit),
    workOn: async ({ branch, commit }) => branches.get(branch) ?? commit,
    deleteBranch: async (branch) => void branches.delete(branch),
  };
}

/** As `openWorkspace`. `withAgents` makes a launcher that can also start the scripted agent. */
export function folderWorkspace(git, withAgents, project, options) {
  if (options.branch !== null || !['auto', 'git'].includes(options.vcs))
    throw new Error('--branch, --pr and --vcs are about git, so their tests belong in e2e.');
  const lanesFolder = join(project.home, 'lanes');
  const site = { git, project, options, lanesFolder, withAgents, setUp: new Map() };
  const head = () => (options.startsFromForge ? git.fetchedBase : git.head);
  const lanes = new Map();
  const lane = (name) => lanes.get(name) ?? lanes.set(name, folderLane(site, name)).get(name);
  const isShared = (path) => options.sharedFiles.includes(join(project.root, path));
  return {
    ...comparisons(git),
    ...branchesOf(git),
    vcs: 'git',
    target: 'main',
    lanesFolder,
    lane,
    gateLane: (number) => lane(`gate ${number}`),
    mentions: async (commit, text) => Object.values(git.files(commit)).some((file) => file.includes(text)),
    head: async () => head(),
    isLanded: async (commit) => git.contains(head(), commit),
    ...landedWork(git, head),
    isNewProject: async (commit) =>
      Object.keys(git.files(commit)).every((path) => isShared(path) || /\.(md|txt|gitignore)$/.test(path)),
    async land(commit) {
      if (git.read(commit).parent !== git.head) return { kind: git.contains(git.head, commit) ? 'landed' : 'moved' };
      writeChanges(project.root, git.files(git.head), git.files(commit));
      git.branches.set('main', commit);
      return { kind: 'landed' };
    },
    amendBoard: async (commit) => commit,
    commitEdit: async () => null,
    async commitFiles() {},
    storedInstalls: () => [],
    idleLanes: async () => [],
    async removeLanes(name) {
      rmSync(name === undefined ? lanesFolder : lane(name).directory, { recursive: true, force: true });
    },
  };
}
