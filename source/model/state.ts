import type { FeatureStatus } from './board.ts';
import type { Checkpoint } from './checkpoints.ts';
import type { Feedback, StopReason, TurnFailure } from './events.ts';
import type { ChangedFile, GateResult } from './gates.ts';
import type { Phase, RunOptions } from './options.ts';
import type { Finding, Persona, Reply } from './replies.ts';
import type { Usage } from './usage.ts';

export interface Spend extends Usage {
  /** The part of the cost that is known. */
  usd: number;
  /** Turns that used tokens at an unknown price. */
  unpricedTurns: number;
  /** Turns whose agent replied and reported no tokens. */
  uncountedTurns: number;
}

export type Stage = 'queued' | 'starting' | 'lucy' | 'gates' | 'peter' | 'landing' | 'split' | 'landed' | 'blocked';

export interface Criterion {
  text: string;
  /** Null: only running the product can tell, which is left to Amy. */
  met: boolean | null;
  evidence: string | null;
  by: 'peter' | 'amy';
}

export interface TrackedFinding extends Finding {
  round: number;
  closed: { by: 'peter' | 'user'; round: number } | null;
}

/** All that the harness knows of its work on one feature. Once it has landed, this is its receipt. */
export interface FeatureRecord {
  key: string;
  id: string;
  title: string;
  sprint: string;
  fingerprint: string;
  stage: Stage;
  /** The lane that it holds now, and the one that it held last. */
  lane: number | null;
  lastLane: number | null;
  /** Null until it has started. `commit` is its work as one commit on `base`, or `base` if there is none. */
  work: { branch: string; base: string; commit: string } | null;
  /** The tree of the last round, to tell whether the next one changes anything. */
  tree: string | null;
  /** Lucy's finished turns. */
  round: number;
  /** Rounds that do not count toward the limit. */
  freeRounds: number;
  idleRounds: number;
  /** Why Lucy has it back. */
  feedback: Feedback | null;
  /** The user's notes and answers. */
  notes: string[];
  /** Questions that nobody answered. */
  assumptions: string[];
  lucy: Reply<'lucy'> | null;
  gates: GateResult[];
  /** The work as it stands has passed the policy, the hooks and the gates. */
  green: boolean;
  files: ChangedFile[];
  weakened: string[];
  warnings: string[];
  review: { summary: string | null; criteria: Criterion[]; commit: string; base: string } | null;
  findings: TrackedFinding[];
  approval: 'approved' | 'overridden' | null;
  /** Journalled before the merge, so that a crash cannot land it twice. */
  landingCommit: string | null;
  split: Reply<'robin'> | null;
  blockedReason: string | null;
  /** The status last written to the board. */
  published: FeatureStatus | null;
  tokenCap: number | null;
  spend: Spend;
  /** Such as `lucy: claude (opus)`. */
  agents: string[];
  startedAt: number;
  endedAt: number | null;
}

export interface Plan {
  step: 'jeff' | 'robin' | 'neo' | 'approval' | 'saving';
  jeffRounds: number;
  /** Jeff's questions that are still to be put. */
  questions: Reply<'jeff'>['questions'];
  /** A null answer leaves Jeff to assume. */
  answers: { question: string; answer: string | null }[];
  proposal: string | null;
  draft: Reply<'robin'> | null;
  faults: string[];
  /** The project has no gates, and gets the draft's on approval. */
  adoptsGates: boolean;
  findings: Finding[];
  /** Robin's finished turns. */
  round: number;
  freeRounds: number;
  notes: string[];
  /** The plan as the user rewrote it: Robin only fits the sprint to it. */
  edited: string | null;
  decision: 'approved' | 'shelved' | null;
}

export type TestFailure = Reply<'amy'>['failures'][number];

export interface Iteration {
  gates: GateResult[];
  summary: string | null;
  /** Amy's, and one for each red gate. */
  failures: TestFailure[];
}

export interface Test {
  step: 'gates' | 'amy' | 'verdict' | 'fixing';
  iterations: Iteration[];
  freeIterations: number;
  gates: GateResult[];
  fixes: string[];
}

export interface Run {
  options: RunOptions;
  phase: Phase;
  startedAt: number;
  finishedAt: number | null;
  /** A runner has started on it, and has not said that it stopped. */
  active: boolean;
  attended: boolean;
  paused: boolean;
  stopReason: StopReason | null;
  target: string | null;
  surveyed: boolean;
  plan: Plan;
  /** `recheck`: it was red, and the user said to go on. */
  baseline: { status: 'due' | 'recheck' | 'done'; gates: GateResult[] };
  /** Keys of the features that it has worked on. */
  features: string[];
  codeOutcome: 'converged' | 'exhausted_advance' | null;
  test: Test;
  spend: Spend;
  /** The user agreed to go on under a dollar cap that cannot see every cost. */
  allowsUnpriced: boolean;
  tokensByPersona: Partial<Record<Persona, number>>;
  /** Counted tokens in each of the latest minutes that had any; `minute` is since the epoch. */
  burn: { minute: number; tokens: number }[];
}

/** A turn, or a pass of the gates, that is under way. */
export interface Step {
  id: number;
  actor: Persona | 'gates';
  feature: string | null;
  round: number;
  lane: number;
  provider: string | null;
  model: string | null;
  since: number;
  tokens: number;
  usd: number | null;
  context: { used: number; size: number | null } | null;
  /** The user sent a message that cannot wait. */
  interrupted: boolean;
}

/** What one persona's next turn on one subject takes over from the last. */
export interface Conversation {
  session: { id: string; provider: string; lane: number } | null;
  /** Since the last reply. */
  failures: TurnFailure[];
  /** Why the last reply was refused. */
  complaint: string | null;
  /** The last turn began and gave no reply. */
  unfinished: boolean;
}

export interface State {
  seq: number;
  /** The time of the latest event, which is the only clock that the workflow has. */
  at: number;
  run: Run | null;
  features: Record<string, FeatureRecord>;
  /** Oldest first. */
  checkpoints: Checkpoint[];
  steps: Step[];
  conversations: Record<string, Conversation>;
  /** Providers not to be called before a time. */
  waits: Record<string, { until: number; reason: string }>;
  messages: { text: string; feature: string | null }[];
  /** The latest plan that reached the board. */
  plan: {
    sprint: string;
    text: string;
    request: Pick<RunOptions, 'idea' | 'references' | 'planMode' | 'brainstorm'>;
  } | null;
  undo: { keys: string[]; landingCommit: string | null } | null;
  undoFailure: string | null;
  /** The latest answer, so that a second TUI can show what the first one chose. */
  lastAnswer: { id: string; title: string; choice: string; at: number } | null;
}

export const EMPTY_STATE: State = {
  seq: 0,
  at: 0,
  run: null,
  features: {},
  checkpoints: [],
  steps: [],
  conversations: {},
  waits: {},
  messages: [],
  plan: null,
  undo: null,
  undoFailure: null,
  lastAnswer: null,
};

export function conversationName(persona: string, feature: string | null): string {
  return `${persona}:${feature ?? ''}`;
}
