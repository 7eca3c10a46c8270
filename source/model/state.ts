import type { Attempt, Disproof } from './attempt.ts';
import type { Attention, FlakyGate, GateChange } from './attention.ts';
import type { Identity } from './board.ts';
import type { Checkpoint, Choice } from './checkpoints.ts';
import { deliveryOf } from './delivery.ts';
import type { StopReason, TurnFailure, TurnResult } from './events.ts';
import type { LeftOutGate } from './gates.ts';
import type { Phase, RunOptions } from './options.ts';
import type { Interview, PlanPhase } from './plan-phase.ts';
import { newPlanPhase } from './plan-phase.ts';
import type { ProposedChecks } from './proposed-checks.ts';
import type { Pull } from './pulls.ts';
import type { Receipts } from './receipt.ts';
import type { Persona } from './replies.ts';
import type { Steering } from './steering.ts';
import type { TermsState } from './terms.ts';
import type { TestPhase } from './test-phase.ts';
import { newTestPhase } from './test-phase.ts';
import type { Trial } from './trial.ts';
import { newTrial } from './trial.ts';
import type { Spend } from './usage.ts';
import { noSpend } from './usage.ts';

/** How far a run has got. While it is unfinished, `stopReason` says why its last runner left. */
type Life =
  | { status: 'open'; stopReason: StopReason | null }
  /** With `--pr`, the work is over and the pull request is not open yet. The run will finish with `outcome`. */
  | { status: 'proposing'; stopReason: StopReason | null; outcome: StopReason }
  | { status: 'finished'; stopReason: StopReason; at: number };

/** A runner that has started, and has not said that it stopped. */
interface RunnerState {
  /** `follow` sets it to work on open pull requests, alone or as well as on the run. */
  worksOn: 'run' | 'pulls' | 'both';
  /** Someone can answer a checkpoint. */
  attended: boolean;
  paused: boolean;
}

export interface Run {
  /** The number of the event that started it, or that last reset it. */
  id: number;
  options: RunOptions;
  phase: Phase;
  startedAt: number;
  life: Life;
  target: string | null;
  /** When the latest runner started on it. */
  resumedAt: number;
  /** The target's tip, when it was last known to hold all that has landed. */
  checkedHead: string | null;
  surveyed: boolean;
  /** Scout's checks, while they wait for an answer or to be saved. */
  corrections: { checks: ProposedChecks; isAccepted: boolean } | null;
  plan: PlanPhase;
  trial: Trial;
  /** The commands of the optional gates that have been tried on the target. */
  triedGates: string[];
  leftOut: LeftOutGate[];
  /** The gates that were flaky in the trial or the test phase. Each feature keeps its own list. */
  flakyGates: FlakyGate[];
  codeOutcome: 'converged' | 'exhausted_advance' | null;
  test: TestPhase;
  /** The user's word on its first push. */
  push: 'unasked' | 'approved' | 'skipped';
  spend: Spend;
  /** The user agreed to go on under a dollar cap that cannot see every cost. */
  allowsUnpriced: boolean;
  /** The user agreed to go on under a token cap that cannot see every turn. */
  allowsUncounted: boolean;
  /** The user agreed to go on without a required proof where it cannot be measured. */
  allowsUnmeasured: boolean;
  /** By feature key, for the receipts of this run that have any. `status` then need not read them. */
  attention: Record<string, Attention[]>;
  /** By feature key, the changed and flaky gates that its entries name. The run's own entries do not repeat them. */
  saidOfGates: Record<string, (GateChange | FlakyGate)[]>;
  /** The changes to its gates, which the receipts tell of. */
  gateChanges: GateChange[];
  /** What went wrong and stopped nothing, such as a teardown. */
  warnings: string[];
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
  isStronger: boolean;
  isAhead: boolean;
  writes: boolean;
  savesWork: boolean;
  keepsConversation: boolean;
  since: number;
  tokens: number;
  usd: number | null;
  context: { used: number; size: number | null } | null;
  /** The user sent a message that cannot wait. */
  interrupted: boolean;
  /** The agent has replied, and its lane is still to be saved or inspected. */
  result: TurnResult | null;
}

/** What one persona's next turn on one subject takes over from the last. */
export interface Conversation {
  session: { id: string; provider: string; lane: number; isStronger: boolean } | null;
  /** Since the last reply. */
  failures: TurnFailure[];
  /** Why the last reply was refused. */
  complaint: string | null;
  /** The last turn began and gave no reply. */
  unfinished: boolean;
}

/** What the user said to the turns on one feature, or to all turns. */
export interface Message {
  text: string;
  feature: string | null;
  about: Identity | null;
  /** The id of the run that it belongs to. */
  run: number | null;
  /** It is for one turn. Otherwise it stands until the run ends. */
  once: boolean;
  /** For a message with `once`, the turn that was last given it. The message is used up when that turn replies. */
  step?: number;
}

/** A provider is not to be called before a time. Only a limit lets a fallback take its turns. */
export interface Wait {
  until: number;
  reason: string;
  isLimit: boolean;
}

/** What the journal comes to. It holds work in hand only, so it does not grow with the project's age. */
export interface State {
  seq: number;
  /** The time of the latest event, which is the only clock that decisions have. */
  at: number;
  run: Run | null;
  /** A saved run that waits while a small change has a run of its own. */
  aside: Run | null;
  /** The run of a small change, if that ended as the latest runner left and the saved run took its place. */
  endedChange: Run | null;
  /** The keys of the latest landed features that need attention, of any run. */
  flagged: string[];
  runner: RunnerState | null;
  terms: TermsState | null;
  steering: Steering;
  /** By feature key. An attempt leaves once it has landed and the board says so. */
  attempts: Record<string, Attempt>;
  /** Totals over the landed features whose tokens were counted, for the forecast. */
  landed: { features: number; tokens: number };
  /** The criteria that Amy has shown to be false, and whose fixes have not landed. */
  disproofs: Disproof[];
  pulls: Pull[];
  /** The branches that runs with `--pr` have landed on and never opened a pull request for, oldest first. */
  unproposed: string[];
  /** All that are open, oldest first. `checkpointsOf` gives those that bear on the current run. */
  checkpoints: Checkpoint[];
  steps: Step[];
  conversations: Record<string, Conversation>;
  waits: Record<string, Wait>;
  messages: Message[];
  /** The latest plan that reached the board. */
  plan: {
    sprint: string;
    text: string;
    request: Pick<RunOptions, 'idea' | 'references' | 'planMode' | 'brainstorm'>;
    interview: Interview;
  } | null;
  undo: { keys: string[]; landingCommit: string | null } | null;
  undoFailure: string | null;
  /** The latest answer, so that a second TUI can show what the first one chose. */
  lastAnswer: { id: string; choice: Choice } | null;
}

export const EMPTY_STATE: State = {
  seq: 0,
  at: 0,
  run: null,
  aside: null,
  endedChange: null,
  flagged: [],
  runner: null,
  terms: null,
  steering: { dropped: {}, requested: {}, comments: [] },
  attempts: {},
  landed: { features: 0, tokens: 0 },
  disproofs: [],
  pulls: [],
  unproposed: [],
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

/** All that the journal says: the live state, and the receipts that have left it. */
export interface History {
  state: State;
  receipts: Receipts;
}

export function runOf(state: State): Run {
  if (!state.run) throw new Error('Expected a run, and none has started');
  return state.run;
}

export function unfinishedRun({ run }: Pick<State, 'run'>): Run | null {
  return run?.life.status === 'finished' ? null : run;
}

export function finishedAt(run: Run | null): number | null {
  return run?.life.status === 'finished' ? run.life.at : null;
}

export function attemptOf(state: State, key: string | null): Attempt {
  const attempt = key === null ? undefined : state.attempts[key];
  if (!attempt) throw new Error(`Expected an attempt at ${key}, and none has started`);
  return attempt;
}

/** The run gave each feature a pull request of its own, or tested those. */
export function isAboutOwnPulls(run: Run | null): boolean {
  if (!run) return false;
  const { pulls, iterations } = run.test;
  return (
    deliveryOf(run.options).features === 'propose' || pulls.length > 0 || iterations.some(({ pull }) => pull !== null)
  );
}

/** The open pull requests that this clone opened, each for a feature of its own. */
export function pullsToTest({ pulls }: State): State['pulls'] {
  return pulls.filter(({ hasTicks, isTakenUp, opened }) => !hasTicks && !isTakenUp && opened?.state === 'open');
}

export function newRun(options: RunOptions, state: State): Run {
  const { seq, at, run } = state;
  const own = pullsToTest(state);
  const testsPulls = options.phases[0] === 'test' && isAboutOwnPulls(run);
  const testsLastRun = options.phases[0] === 'test' && options.board === run?.options.board;
  return {
    id: seq,
    options,
    phase: options.phases[0] ?? 'code',
    startedAt: at,
    life: { status: 'open', stopReason: null },
    target: null,
    resumedAt: at,
    checkedHead: null,
    surveyed: !options.survey,
    corrections: null,
    plan: newPlanPhase(options),
    // A run that only tests has no trial, and goes by what the last one accepted.
    trial: newTrial(options.phases.includes('code') ? [] : run?.trial.accepted),
    triedGates: [],
    leftOut: [],
    flakyGates: [],
    codeOutcome: null,
    test: newTestPhase(testsPulls ? own.map(({ id }) => id) : []),
    push: 'unasked',
    spend: noSpend(),
    allowsUnpriced: false,
    allowsUncounted: false,
    allowsUnmeasured: false,
    attention: testsLastRun ? { ...run.attention } : {},
    saidOfGates: testsLastRun ? { ...run.saidOfGates } : {},
    gateChanges: [],
    warnings: [],
    tokensByPersona: {},
    burn: [],
  };
}
