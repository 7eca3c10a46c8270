import type { Config } from '../config/schema.ts';
import type { Attempt, StageName, WorkStage } from '../model/attempt.ts';
import type { Assignment, Board, Feature } from '../model/board.ts';
import type { Cause, Checkpoint } from '../model/checkpoints.ts';
import { isRunHeld } from '../model/checkpoints.ts';
import type { EventOf, JournalEvent, ResultOf } from '../model/events.ts';
import type { Receipt, Receipts } from '../model/receipt.ts';
import type { Persona } from '../model/replies.ts';
import type { History, Run, State, Step } from '../model/state.ts';
import type { Action } from './actions.ts';

/** What decisions are made from. */
export interface Inputs extends History {
  board: Board;
  config: Config;
  /** False while the user is on another branch, or in the middle of a merge or a rebase. */
  isBoardWritable: boolean;
  /** Keys of the features that were ticked while an agent or a gate ran, though they had not landed. */
  strayTicks: ReadonlySet<string>;
}

export interface Situation extends Inputs {
  run: Run;
}

/** A feature or a follow-up that holds a lane. */
export interface Subject<What = Assignment> {
  feature: What;
  attempt: Attempt;
  lane: number;
}

/** The receipts, as a handler sees them. Its changes are stored once the event is. */
export interface ReceiptBook extends Receipts {
  put(receipt: Receipt): void;
  remove(key: string): void;
}

// Handlers edit a draft of the state, and do nothing else. Replies and answers are events with handlers of their own.
export type EventHandlers = {
  [Type in Exclude<JournalEvent['type'], 'turn_replied' | 'checkpoint_answered'>]: (
    state: State,
    event: EventOf<Type>,
    receipts: ReceiptBook,
  ) => void;
};
export type ReplyHandlers = {
  [Who in Persona]: (state: State, result: ResultOf<Who>, step: Step, receipts: ReceiptBook) => void;
};
export type AnswerHandlers = Record<
  Cause,
  (state: State, answer: EventOf<'checkpoint_answered'>, checkpoint: Checkpoint) => void
>;

/** What a part of the pipeline makes of the events, replies and checkpoint answers that are its own. */
export interface Handlers {
  events?: Partial<EventHandlers>;
  replies?: Partial<ReplyHandlers>;
  answers?: Partial<AnswerHandlers>;
}

/** A stage that one feature goes through. `decide` lists all that should be happening to it, under way or not. */
export interface Stage<What = Assignment> extends Handlers {
  decide: (situation: Situation, subject: Subject<What>) => Action[];
}

/** What each stage does for one kind of delivery. */
export type StageRow<What = Assignment> = Record<WorkStage, Stage<What>>;

/** A phase that the whole run goes through. */
export interface RunPhase extends Handlers {
  decide(situation: Situation): Action[];
}

/** Where a stage sends a feature, for each way that it can end. */
export type Exits<Outcome extends string> = Record<Outcome, StageName>;

/** What to do for the features in scope, or null once none is under way and none can start. */
export type WorkOnFeatures = (situation: Situation, inScope: (feature: Feature) => boolean) => Action[] | null;

export function stepIn({ steps }: State, lane: number | null): Step | undefined {
  return steps.find((step) => step.lane === lane && !step.isAhead);
}

/** A pause, an undo or a checkpoint for the whole run starts no turn and no gates for the run, and lets a step under way end. */
export function mayUse({ state }: Situation, lane: number): boolean {
  return stepIn(state, lane) !== undefined || !(state.runner?.paused || isRunHeld(state) || state.undo);
}
