import type { RoundReport } from './account.ts';
import type { FlakyGate } from './attention.ts';
import type { FeatureStatus, Identity } from './board.ts';
import type { Concern, SpecialCase, WeakenedCheck } from './concerns.ts';
import type { Contribution } from './contributions.ts';
import type { Feedback } from './events.ts';
import type { ChangedFile, GateResult } from './gates.ts';
import { identityOf } from './identity.ts';
import type { KeptCheck } from './kept-checks.ts';
import type { LeftOutEdit } from './left-out.ts';
import type { Amendment, Reading } from './meaning.ts';
import type { Proof, Remeasured } from './proof.ts';
import type { PullLink } from './pulls.ts';
import type { Finding, LucyReply, Reply } from './replies.ts';
import type { TrackedComment } from './steering.ts';
import type { Spend } from './usage.ts';
import { noSpend } from './usage.ts';
import type { Warning } from './warnings.ts';

/** The stages in which a feature is at work. `pipeline/stage-table.ts` must have an entry for each. */
const WORK_STAGES = ['start', 'implement', 'check', 'prove', 'review', 'deliver', 'split'] as const;
export type WorkStage = (typeof WORK_STAGES)[number];

export const STAGE_NAMES = [...WORK_STAGES, 'queued', 'landed', 'blocked'] as const;
export type StageName = (typeof STAGE_NAMES)[number];

export interface Criterion {
  text: string;
  /**
   * This is null if only running the product can tell, or if Peter's evidence did not stand. Amy then tries the
   * criterion.
   */
  met: boolean | null;
  evidence: string | null;
  /** A criterion that Amy judged is met only while her checks of it hold. See `isOnAmysWord` for stored receipts. */
  by: 'peter' | 'amy';
  /** Why Peter's evidence did not stand. */
  doubt: string | null;
  /** The failure by which Amy showed it to be false, until the fix lands. */
  disproof: string | null;
}

/** Amy's `failure` shows the criterion `index` of the feature `key` to be false. `fix` is the key of its fix. */
export interface Disproof {
  key: string;
  index: number;
  failure: string;
  fix: string | null;
}

/** Peter's word on a concern. */
export interface Judgement {
  concern: Concern;
  justified: boolean;
  reason: string | null;
}

export interface TrackedFinding extends Finding {
  round: number;
  closed: { by: 'peter' | 'user'; round: number } | null;
}

/** `commit` is the work as one commit on `base`, or `base` itself if there is none. */
export interface Work {
  branch: string;
  base: string;
  commit: string;
}

/** Peter's verdicts on one commit, against the wording of the feature that `fingerprint` names. */
interface Review {
  summary: string | null;
  criteria: Criterion[];
  judgements: Judgement[];
  commit: string;
  base: string;
  fingerprint: string;
}

/** What the `implement` stage keeps. */
interface Implemented {
  /** Lucy's finished turns. */
  round: number;
  /** Her latest reply, and what she said in every round. */
  lucy: LucyReply | null;
  reports: RoundReport[];
  /** Her questions that nobody answered. */
  assumptions: string[];
  /** What she changed and the work's commit does not hold. */
  leftOut: LeftOutEdit[];
}

/** What the `check` and `prove` stages and the test phase measured. */
interface Measured {
  gates: GateResult[];
  /** From every round, and from the landing. */
  flakyGates: FlakyGate[];
  files: ChangedFile[];
  weakened: WeakenedCheck[];
  /** Null if it was not measured. */
  proof: Proof | null;
  specialCases: SpecialCase[];
  /**
   * Earlier features' proofs, measured again with this one's tests. After the landing, it holds their old proofs for an
   * undo.
   */
  remeasured: Remeasured[];
  /** Amy's checks, as the test phase last ran them. */
  checks: KeptCheck[];
}

/** What Peter and the user made of the work. */
interface Judged {
  review: Review | null;
  /** None is ever removed, so a finding is known by its place here. */
  findings: TrackedFinding[];
  comments: TrackedComment[];
  /** The readings that Peter gave in his latest review. */
  readings: Reading[];
  amendments: Amendment[];
  approval: 'approved' | 'overridden' | null;
}

/** What the `deliver` stage keeps. */
interface Delivered {
  /** The tree that landed, which differs from those that the gates ran on in the board alone. */
  landedTree: string | null;
  /** Hashes of its description and of the list around it, to tell it from a later entry with the same words. */
  context: {
    description: string;
    list: string;
    /** Another entry of the list had the same words. */
    hasTwin?: boolean | undefined;
    /** The subtasks that were ticked before our work, which an undo leaves so. */
    ticked?: string[] | undefined;
  } | null;
  /** The disproofs that this feature fixed. They stand again if it is undone. */
  answered: Disproof[];
  pullRequest: PullLink | null;
}

/** What an attempt gathers, and its receipt keeps. */
export interface Evidence extends Identity, Implemented, Measured, Judged, Delivered {
  stage: StageName;
  /** The id of the last run that worked on it. */
  run: number | null;
  /** Null until it has started. */
  work: Work | null;
  warnings: Warning[];
  blockedReason: string | null;
  spend: Spend;
  contributions: Contribution[];
  startedAt: number;
  endedAt: number | null;
}

/** What decides whether Lucy gets another round. */
interface Rounds {
  /** How many rounds do not count toward the limit. */
  free: number;
  /** How many rounds the checks or the review refused. */
  failed: number;
  /** The latest rounds in a row that changed nothing. */
  idle: number;
  /** The tree that was checked last, to tell whether the next round changes anything. */
  tree: string | null;
  /** The work that was saved last is no different from `tree`. */
  isIdle: boolean;
}

/** The one round for better tests that an unproven change gets. */
interface ProofRetry {
  isUsed: boolean;
  /** The work may not land unproven, so Lucy may get more than the one round. */
  isRequired: boolean;
  /** The green work from before that round, until later work has been measured. */
  before: {
    commit: string;
    tree: string | null;
    evidence: Pick<
      Evidence,
      'lucy' | 'reports' | 'gates' | 'files' | 'weakened' | 'proof' | 'specialCases' | 'remeasured'
    >;
  } | null;
}

/** How the feature's entry stands. */
interface OnBoard {
  /** The status that we last wrote there. */
  published: FeatureStatus | null;
  /** A tick that we did not make: waiting for the user's word, or taken as theirs. */
  tick: 'doubted' | 'accepted' | null;
}

/** Our work on one feature, until it has landed. */
export interface Attempt extends Evidence {
  /** The lane that it holds now, and the one that Lucy last worked in. */
  lane: number | null;
  lastLane: number | null;
  rounds: Rounds;
  proofRetry: ProofRetry;
  board: OnBoard;
  /** Why the work was sent back to Lucy. */
  feedback: Feedback | null;
  /** The user's notes and answers. */
  notes: string[];
  /** The messages from `say --once` that a turn on this feature has used up. */
  spentMessages: string[];
  /** The work as it stands has passed the policy, the hooks and the gates. */
  green: boolean;
  /** The last few commits that its work was, to tell a branch that a crash left behind from an edit by hand. */
  earlierCommits: string[];
  /** Journalled before the merge, so that a crash cannot land it twice. */
  landingCommit: string | null;
  split: Reply<'robin'> | null;
  tokenCap: number | null;
}

export function newAttempt(feature: Identity & { run?: number | null }, at: number): Attempt {
  const implemented: Implemented = { round: 0, lucy: null, reports: [], assumptions: [], leftOut: [] };
  const measured: Measured = {
    gates: [],
    flakyGates: [],
    files: [],
    weakened: [],
    proof: null,
    specialCases: [],
    remeasured: [],
    checks: [],
  };
  const judged: Judged = { review: null, findings: [], comments: [], readings: [], amendments: [], approval: null };
  const delivered: Delivered = { landedTree: null, context: null, answered: [], pullRequest: null };
  return {
    ...identityOf(feature),
    ...implemented,
    ...measured,
    ...judged,
    ...delivered,
    stage: 'queued',
    run: feature.run ?? null,
    work: null,
    warnings: [],
    blockedReason: null,
    spend: noSpend(),
    contributions: [],
    startedAt: at,
    endedAt: null,
    lane: null,
    lastLane: null,
    rounds: { free: 0, failed: 0, idle: 0, tree: null, isIdle: false },
    proofRetry: { isUsed: false, isRequired: false, before: null },
    board: { published: null, tick: null },
    feedback: null,
    notes: [],
    spentMessages: [],
    green: false,
    earlierCommits: [],
    landingCommit: null,
    split: null,
    tokenCap: null,
  };
}

export function workOf({ key, work }: Evidence): Work {
  if (!work) throw new Error(`Expected work on ${key}, and it has not started`);
  return work;
}

/** Whether the criterion at this position was met before there were checks, when Amy's word was enough. */
export function isOnAmysWord({ review, checks }: Evidence, position: number): boolean {
  const { met, by } = review?.criteria[position] ?? {};
  return met === true && by === 'amy' && !checks.some(({ index }) => index === position + 1);
}

export function isWorkStage(stage: StageName): stage is WorkStage {
  return stage !== 'queued' && stage !== 'landed' && stage !== 'blocked';
}

export function statusOfAttempt({ stage, pullRequest }: Evidence): FeatureStatus {
  const awaitsMerge = stage === 'landed' && pullRequest?.state === 'open' && !pullRequest.hasTicks;
  if (isWorkStage(stage) || awaitsMerge) return 'in_progress';
  return ({ queued: 'pending', landed: 'completed', blocked: 'blocked' } as const)[stage];
}
