import type { Work } from '../model/attempt.ts';
import type { WeakenedCheck } from '../model/concerns.ts';
import type { MigrationClash } from '../model/events.ts';
import type { ChangedFile, Denial } from '../model/gates.ts';
import type { Traces } from '../model/gone.ts';
import type { LeftOutEdit } from '../model/left-out.ts';
import type { FoundWarning } from '../model/warnings.ts';
import type { Exec } from '../sandbox/exec.ts';
import type { Git } from './git.ts';
import type { RunPolicy } from './policy.ts';

export type Vcs = 'git' | 'snapshot' | 'off';

export type Commit =
  /** `commit` is `base` itself when nothing changed. `warnings` names the hooks that the lane lacks. */
  { kind: 'committed'; commit: string; tree: string; warnings: FoundWarning[] } | HookRefusal;

export interface HookRefusal {
  kind: 'rejected';
  output: string;
  /** The hooks took the files, and then refused every form of the message. */
  isAboutMessage?: boolean;
  denial?: Denial | undefined;
}

export type Rebase =
  | { kind: 'rebased'; commit: string; tree: string }
  /** `commit` sits on the new base, with conflict markers in `paths`. */
  | { kind: 'conflict'; commit: string; paths: string[] };

export type Removal =
  | { kind: 'reverted'; commit: string }
  | { kind: 'conflict'; paths: string[] }
  /** The feature's code is not in these files, where it was left. */
  | { kind: 'lost'; id: string; paths: string[] }
  | { kind: 'unrecorded'; id: string };

export type Landing =
  | { kind: 'landed' }
  /** The branch has gone on since: rebase and try again. */
  | { kind: 'moved' }
  | { kind: 'clash'; reason: string };

/** A change to the board's text, which can be made to any copy of it. */
export interface BoardEdit {
  /** The board, or where that is a folder, those of its files that may change. */
  files: string[];
  change(text: string, file: string): string;
}

export interface MergeRequest {
  ours: string;
  theirs: string;
  message: string;
  /** Made to the merged board, which is theirs if the two conflict. */
  boardEdit: BoardEdit | null;
}

/** A merge with conflicts, as work for Lucy: `commit` has the markers. */
export interface Merge extends Placement {
  conflicts: string[];
  /** Conflicts in the files that lanes may not edit. Their side has been taken. */
  sharedConflicts: string[];
}

/** A commit, and its parent. */
export interface Placement {
  base: string;
  commit: string;
}

/** What a landed feature is known by. */
export interface LandedFeature {
  id: string;
  /** The commit that we landed, and the one that was last known to hold it. */
  landed: Placement;
  latest: Placement;
  paths: string[];
  /** When work on it began, in epoch milliseconds. */
  since: number;
}

export interface Revert {
  /** As much of their ids as its message gives. */
  commits: string[];
  paths: Set<string>;
  /** A time just after it was made, in epoch milliseconds. */
  before: number;
}

export interface FoundFeature extends Traces {
  /** The commit that holds it now, perhaps with other work. */
  place: Placement | null;
}

/** A working folder that holds nothing between actions: whatever matters is on a branch. */
export interface Lane {
  /** The project's folder in this lane. It can change at `checkOut`, if `lanes_dir` has. */
  readonly directory: string;
  /** Git at the top of the lane, which nothing that runs there can damage. */
  readonly git: Git;
  /**
   * Makes the lane hold exactly this commit, plus ignored files, `copy` files and agent guides, with the user's git
   * config, hooks and refs. Recreates a lost lane.
   */
  checkOut(commit: string): Promise<void>;
  /** Takes back edits to the commit's own files, and leaves new ones, such as a build's output. */
  dropEdits(commit: string): Promise<void>;
  /** As `dropEdits`, and also removes the files that the last `exec` made. */
  undoExec(commit: string): Promise<void>;
  /** Whether the last `exec` may have left something here for a later one. */
  hasLeftFiles(): Promise<boolean>;
  /** The edits that the last `save` had to leave out. */
  droppedEdits(): LeftOutEdit[];
  /** The source files that were written here for this work, and that git ignores. */
  ignoredSource(work: Judged): Promise<LeftOutEdit[]>;
  /** Whether files or HEAD differ from what `checkOut` left. */
  isTouched(): Promise<boolean>;
  /** The lane's files as one commit on `base`, with no hooks and less the files that lanes may not edit. */
  save(base: string, message: string): Promise<string>;
  /** `saved` as one commit on `base`, made with the project's hooks. Leaves the lane at that commit. */
  commit(saved: string, base: string, message: string, signal?: AbortSignal): Promise<Commit>;
  /** Whether a hook or a signing program has a part in a commit on this one. */
  checksCommits(head: string): Promise<boolean>;
  /** Makes an empty commit on `head` as `commit` would, and throws it away. */
  tryCommit(head: string, message: string, signal: AbortSignal): Promise<HookRefusal | null>;
  rebase(commit: string, base: string, onto: string): Promise<Rebase>;
  /** The tree of `onto` with the commit reverted. Leaves the lane at `onto`. */
  revert(commit: string, onto: string): Promise<{ tree: string; conflicts: string[] }>;
  /**
   * Whether `setup` must run: the lane is new, its manifests or the user's settings changed, or what it built may be
   * stale. If so, the lane has the user's versions of the `copy` files until its next reset, so call this last before `setup`.
   */
  needsSetup(command: string): Promise<boolean>;
  /** Runs `setup`, in parts if its packages can come from the store. It stops at a part that fails. */
  runSetup(command: string, site: SetupSite): Promise<unknown>;
  markSetUp(command: string): Promise<void>;
  /** Whether this gate lane's set-up holds for other source. */
  hasLastingSetup(): boolean;
  /** Copies the stored packages that `setup` will want, and runs none of it. */
  copyPackages(command: string, signal: AbortSignal): Promise<void>;
  /** The one way to run a program here: with the lane's environment, and confined as its role demands. */
  exec: Exec;
}

export interface SetupSite {
  /** Runs a part of set-up, and resolves with whether it passed. */
  run(command: string): Promise<boolean>;
  say(text: string): void;
  signal: AbortSignal;
}

/** Work that has been checked. */
export interface Judged {
  /** When it began, in epoch milliseconds. */
  since: number;
  /** Its diff, which is read only if there is a file to look for. */
  diff(): Promise<string>;
  /** The project's folder in the lane where set-up and the gates have just run on it. Null with no gates. */
  gated: string | null;
}

export interface LanesInUse {
  /** The keys of the features that have not landed. */
  features: string[];
  numbered: boolean;
}

/** An idle lane or a stored install. */
export interface Removable {
  bytes: number;
  changedAt: number;
  remove(): Promise<void>;
}

export interface Workspace {
  vcs: Vcs;
  /** The branch that features land on; null without git. */
  target: string | null;
  /** Where new lanes go, which may be on another disk than the project. */
  lanesFolder: string;
  /** For reading commits, and nothing else. `prefix` is the project's folder from the top. */
  repository: { git: Git; prefix: string };
  /** The target's tip. Without git, this first takes in the user's files. */
  head(): Promise<string>;
  treeOf(commit: string): Promise<string>;
  lane(name: number | string): Lane;
  /** Where that lane's gates run, and no agent does. Its `checkOut` also removes the ignored files that gates left. */
  gateLane(number: number): Lane;
  isLanded(commit: string): Promise<boolean>;
  /** What the target shows of the feature, through any rebase, amend, squash or cherry-pick. */
  findFeature(feature: LandedFeature): Promise<FoundFeature>;
  /** Finds the reverts on the target since this time, in epoch milliseconds. */
  findReverts(since: number): Promise<Revert[]>;
  /** Keeps what a commit that has landed changed, for `findFeature` and `takeOut`. */
  recordChange(landed: Placement): Promise<void>;
  /** One commit on `head` that takes out the features' own changes, newest first. */
  takeOut(lane: number, request: { features: LandedFeature[]; head: string; message: string }): Promise<Removal>;
  /** The project paths that differ, or null if `head` does not descend from `earlier`. */
  pathsChangedSince(earlier: string, head: string): Promise<Set<string> | null>;
  /** The commit, with the edit made to its board. */
  amendBoard(commit: string, edit: BoardEdit): Promise<string>;
  /** `edit` is how the commit changes the board. Where the user has edited that too, the file on disk is left alone. */
  land(commit: string, edit?: BoardEdit): Promise<Landing>;
  /** Null if the two merge with no conflict. */
  startMerge(lane: number, request: MergeRequest): Promise<Merge | null>;
  /** A merge commit with the tree of `resolved`. */
  commitMerge(resolved: string, parents: string[], message: string): Promise<string>;
  /** Lands a commit that holds the edit alone. Returns what stood in the way, if anything did. */
  commitEdit(edit: BoardEdit, message: string): Promise<string | null>;
  /** Paths are relative to the project. */
  changedFiles(from: string, to: string): Promise<ChangedFile[]>;
  /** Whether two trees differ in nothing but the board and the other files that lanes may not edit. */
  holdSameCode(tree: string, otherTree: string): Promise<boolean>;
  diff(from: string, to: string): Promise<string>;
  /** The lines in the commit's file that a reader would mean by this path; null if there is none. */
  countLines(commit: string, cited: string): number | null;
  /** What in the change breaks the policy, or leaves conflict markers: one sentence each, for Lucy. */
  violations(base: string, commit: string, policy: RunPolicy): Promise<string[]>;
  /** Finds deleted tests, newly skipped tests, and edits to what these gate commands run. */
  weakenedChecks(base: string, commit: string, gateCommands: string[]): Promise<WeakenedCheck[]>;
  /** The added migrations whose numbers are taken, in `commit` itself or by work that is not merged yet. */
  migrationClashes(base: string, commit: string, unmerged?: Work[]): Promise<MigrationClash[]>;
  /** Whether any file of the commit holds this text. */
  mentions(commit: string, text: string): Promise<boolean>;
  /** Whether the commit holds nothing but documents and our own files. */
  isNewProject(commit: string): Promise<boolean>;
  /** A branch name for this feature that is not taken. No other worktree can take it until `deleteBranch`. */
  freeBranch(featureId: string): Promise<string>;
  /** False once git has pruned it. */
  hasCommit(commit: string): Promise<boolean>;
  branchTip(branch: string): Promise<string | null>;
  /** For a commit that has passed the policy. Other work goes through `keepWork`. */
  setBranch(branch: string, commit: string): Promise<void>;
  /** Puts the work on its branch, less any files that hold a secret. Those are kept where no ref reaches them. */
  keepWork(work: Work, policy: RunPolicy): Promise<void>;
  /** What is on the work's branch now, with the files that `keepWork` left off it. */
  workOn(work: Work): Promise<string>;
  deleteBranch(branch: string): Promise<void>;
  /** Commits these files of the checkout on their own, where that is safe; else does nothing. */
  commitFiles(files: string[], message: string): Promise<void>;
  /** The lanes that are not in use, less those with edits by hand and those that version 0.1 made. */
  idleLanes(inUse: LanesInUse): Promise<Removable[]>;
  storedInstalls(): Removable[];
  /** Removes the numbered lanes and their gate lanes, or the one named. */
  removeLanes(name?: string): Promise<void>;
}
