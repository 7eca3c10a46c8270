// All that a job can be given. The engine supplies the real things, and the simulation supplies ones in memory.

import type { AgentCall } from '../agents/turn.ts';
import type { Watch, WatchedOutcome } from '../agents/watched-turn.ts';
import type { GateQueue } from '../checks/gate-queue.ts';
import type { Checks } from '../config/checks.ts';
import type { HiddenToken } from '../config/credentials.ts';
import type { Config } from '../config/schema.ts';
import type { CheckRun } from '../evidence/run-amy-checks.ts';
import type { Access, Forge } from '../forge/forge.ts';
import type { Evidence } from '../model/attempt.ts';
import type { Board, Feature, FeatureStatus, Identity } from '../model/board.ts';
import type { SpecialCase } from '../model/concerns.ts';
import type { JournalEntry, JournalEvent } from '../model/events.ts';
import type { Gate, GateResult } from '../model/gates.ts';
import type { AmyCheck } from '../model/kept-checks.ts';
import type { Proof } from '../model/proof.ts';
import type { ProposedChecks } from '../model/proposed-checks.ts';
import type { CommentItem, FoundPull } from '../model/pull-events.ts';
import type { FollowUp, Pull } from '../model/pulls.ts';
import type { Receipt } from '../model/receipt.ts';
import type { FeatureDraft, Persona, Reply, SprintDraft } from '../model/replies.ts';
import type { History, Step } from '../model/state.ts';
import type { FoundWarning } from '../model/warnings.ts';
import type { TranscriptLine } from '../storage/transcripts.ts';
import type { ProgressNote } from '../tasks/progress.ts';
import type { KnownSecret } from '../workspace/policy.ts';
import type { Remote } from '../workspace/remote.ts';
import type { BoardEdit, Lane, Workspace } from '../workspace/workspace.ts';

export interface JobJournal extends History {
  record(event: JournalEvent): JournalEntry;
  /** Ends the run as a crash would, with the journal and the lanes just as they are. Returns the error to throw. */
  halt(cause: string): Error;
}

/** The user's task file, and the progress notes beside it. */
export interface BoardAccess {
  /** As it is on disk now, or as it last was while `error` says why it cannot be read. */
  readonly board: Board;
  readonly error: Error | null;
  /** False while the user is on another branch, or in the middle of a merge or a rebase. Edits then throw. */
  readonly isWritable: boolean;
  readonly strayTicks: ReadonlySet<string>;
  setStatus(key: string, status: FeatureStatus, reason?: string): Promise<void>;
  /** The edit that ticks these features, or unticks them, and changes nothing else. */
  tick(features: Identity[], isDone: boolean): BoardEdit;
  /** For each feature, whether the target's own board has it ticked; null where that lacks the entry. */
  isTickCommitted(features: Identity[]): Promise<(boolean | null)[]>;
  /** Writes this feature's criteria if the board is ours to edit, and then calls `record`. */
  amend(feature: Feature, record: (amended: Identity) => void): void;
  /** Returns the new features' keys. */
  addFeatures(sprint: string | null, drafts: FeatureDraft[]): string[];
  splitFeature(key: string, parts: FeatureDraft[]): string[];
  /** Returns the sprint's id. */
  saveSprint(draft: SprintDraft, options: { into: string | null; status: 'planning' | 'in_progress' }): string;
  /** The ids that a new feature may depend on, archived ones included. */
  knownIds(): string[];
  addProgress(note: ProgressNote): void;
  recentProgress(limit: number): string;
  /** The spec, design and plan beside the board, as they are in the checkout. */
  describeSpec(): string;
  /** Commits our edits of the board, the notes and any other files, apart from any feature. */
  commit(otherFiles?: string[]): Promise<void>;
}

export interface RunSettings {
  /** The project's folder, from which the state names its files. */
  readonly root: string;
  readonly config: Config;
  readonly checks: Checks;
  /** Null in a run that uses no forge. */
  readonly hiddenToken: HiddenToken | null;
  /** The values that no change, commit message or reviewer's prompt may hold. */
  readonly secrets: KnownSecret[];
  /** Warnings about the user's files since the last call, for a receipt. */
  takeWarnings(): FoundWarning[];
  /** Applies the keys that a command of the user's has just written to this file. A gate is given by its name. */
  takeUserEdit(file: string, paths: string[][]): void;
  /** Saves a plan's checks to the config. Returns the files that can be committed without any edit of the user's. */
  adoptChecks(plan: Reply<'robin'>): Promise<string[]>;
  saveSurvey(survey: Reply<'scout'>): void;
  /** Saves checks that the user has accepted in place of the project's. */
  saveCorrections(checks: ProposedChecks): void;
}

/** The copy of the plan that the user may edit. */
interface PlanFile {
  read(): string | null;
  write(text: string): void;
}

export interface TranscriptSink {
  readonly file?: string;
  write(line: TranscriptLine): void;
  /** Writes the last line, which says how the step went. */
  end(result: { ok: boolean; summary: string; tokens: number }): void;
  flush(): void;
}

/** Where a step's process runs, and where its output goes. */
export interface StepSite {
  step: Step;
  lane: Lane;
  base: string;
  transcript: TranscriptSink;
  signal: AbortSignal;
}

interface AgentListener extends Pick<Watch, 'spend' | 'openSession'> {
  /** Called as soon as the agent is done, before its processes are cleared away. */
  end(outcome: WatchedOutcome): void;
}

export interface Agents {
  /** Throws if the route or its prompt cannot be used, so call it before the step starts. */
  prepare(
    persona: Persona,
    provider: string,
    isStronger?: boolean,
  ): {
    model: string | null;
    run(call: AgentCall, site: StepSite, on: AgentListener): Promise<void>;
  };
}

export interface GateRunner {
  run(gate: Omit<Gate, 'when'>, tree: string, site: StepSite, isSetup: boolean): Promise<GateResult>;
  /** Whatever runs the project's tests takes a place in it: a gate, a proof or a commit's hooks. */
  queue: GateQueue;
  /** This runner's passes, by command, tree and base. */
  passes: Map<string, GateResult>;
  /** By number, the gate lanes that are still as these green gates left them. */
  built: Map<number, { feature: string | null; tree: string; results: GateResult[] }>;
}

/** A commit on which these gates gave these green results. */
interface GreenWork {
  lane: number;
  base: string;
  commit: string;
  gates: Gate[];
  results: GateResult[];
}

export interface Prover {
  /** What the commits alone show. `proof` is null if it takes a run of the tests. */
  read(work: GreenWork): Promise<{ proof: Proof | null; specialCases: SpecialCase[] }>;
  /** Runs the tests in the site's lane, which must be as the gates left it. */
  measure(work: GreenWork, site: StepSite): Promise<Proof>;
  /** A landed feature's proof, less the gaps that the work's tests close. Null if that cannot be measured. */
  measureAgain(work: GreenWork, landed: Receipt, site: StepSite): Promise<Proof | null>;
}

export interface AmyChecker {
  /** Runs Amy's checks in the site's lane, with the app started if it has a `start`. */
  run(checks: AmyCheck[], site: StepSite): Promise<CheckRun>;
}

/** The forge, by its API and by git, and what we write on it. */
export interface PullAccess {
  forge: Forge;
  access: Access;
  remote: Remote;
  /** The run's board, from the project's folder. */
  board: string;
  /** Our open pull requests that the journal does not know. */
  findOurs(signal: AbortSignal): Promise<FoundPull[]>;
  describe(pull: Pull): Promise<{ title: string; body: string; draft: boolean }>;
  replyTo(comment: CommentItem, followUp: FollowUp, work: Evidence | undefined): string;
  withFollowUp(body: string, followUp: FollowUp, work: Evidence): string;
  /** The body, led by what the test phase has just found on this pull request. */
  withTestReport(body: string, pull: Pull): string;
  /** Takes out of the checkout's board what is now in the pull request. Returns false if the file stays edited. */
  clearAdditions(pull: Pull): boolean;
  /** Tells the checkout's board that the pull request was merged or closed. */
  takeInEnd(pull: Pull): void;
  /** The edit that makes their board into the merge of both; null if only a person can merge them. */
  boardAfterMerge(pull: Pull, ours: string, theirs: string): BoardEdit | null;
}

export interface JobContext {
  journal: JobJournal;
  tasks: BoardAccess;
  settings: RunSettings;
  planFile: PlanFile;
  agents: Agents;
  gates: GateRunner;
  prover: Prover;
  checker: AmyChecker;
  /** Opened on first use, since a job that only edits the board needs no git. */
  openWorkspace(): Promise<Workspace>;
  /** From the first call on, no agent or gate gets the forge's token. */
  openPullAccess(): Promise<PullAccess>;
  openTranscript(step: Step): TranscriptSink;
  /** Why no work should be begun on this disk; null if there is room. */
  lackOfRoom(): string | null;
  /** Aborted when the job is cancelled. */
  signal: AbortSignal;
  /** Asks afresh whether the job is still listed. Call it before a step that costs money or cannot be taken back. */
  isWanted(): boolean;
}

export type Needs<Name extends keyof JobContext> = Pick<JobContext, Name>;
