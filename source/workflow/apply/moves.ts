// The changes of state that several events share. Each one edits an Immer draft.
import { type Checkpoint, type CheckpointDraft, kindOf } from '../../model/checkpoints.ts';
import type { Event, EventOf, Feedback, StopReason } from '../../model/events.ts';
import { checkpointDraftSchema } from '../../model/schemas.ts';
import type { FeatureRecord, Run, State } from '../../model/state.ts';

export type Handlers = { [K in Event['type']]: (state: State, event: EventOf<K>) => void };

export function runOf(state: State): Run {
  if (!state.run) throw new Error(`Event ${state.seq} of the journal belongs to a run, and none has started`);
  return state.run;
}

export function recordOf(state: State, key: string | null): FeatureRecord {
  const record = key === null ? undefined : state.features[key];
  if (!record) throw new Error(`Event ${state.seq} of the journal is about ${key}, which has not started`);
  return record;
}

export function openCheckpoint(state: State, draft: CheckpointDraft): void {
  const checkpoint = checkpointDraftSchema.parse(draft);
  const { cause, feature } = checkpoint;
  if (state.checkpoints.some((open) => open.cause === cause && open.feature === feature)) return;
  state.checkpoints.push({ ...checkpoint, id: `c${state.seq}`, kind: kindOf(cause), at: state.at });
  if (feature !== null) recordOf(state, feature).lane = null;
  if (cause === 'clash') recordOf(state, feature).landingCommit = null;
}

export function closeCheckpoints(state: State, matches: (checkpoint: Checkpoint) => boolean): void {
  state.checkpoints = state.checkpoints.filter((checkpoint) => !matches(checkpoint));
}

export function putNextQuestion(state: State): void {
  const [first] = runOf(state).plan.questions;
  if (first)
    openCheckpoint(state, { cause: 'question', title: 'Jeff asks', detail: first.question, options: first.options });
}

export function sendBack(record: FeatureRecord, feedback: Feedback): void {
  record.stage = 'lucy';
  record.feedback = feedback;
  record.approval = null;
  record.landingCommit = null;
}

export function grantRounds(record: FeatureRecord): void {
  record.freeRounds = record.round;
  record.idleRounds = 0;
}

/** Takes a feature out of work: it gives up its lane, its checkpoints and its conversations. */
export function settle(state: State, record: FeatureRecord, stage: 'landed' | 'blocked' | 'queued'): void {
  record.stage = stage;
  record.lane = null;
  record.endedAt = state.at;
  closeCheckpoints(state, ({ feature }) => feature === record.key);
  forgetConversations(state, record.key);
}

export function forgetConversations(state: State, key: string): void {
  for (const name of Object.keys(state.conversations)) {
    if (name.slice(name.indexOf(':') + 1) === key) delete state.conversations[name];
  }
}

export function block(state: State, record: FeatureRecord, reason: string): void {
  record.blockedReason = reason;
  settle(state, record, 'blocked');
}

export function finishRun(state: State, reason: StopReason): void {
  const run = runOf(state);
  run.finishedAt = state.at;
  run.stopReason = reason;
  state.messages = [];
  closeCheckpoints(state, ({ feature }) => feature === null);
}
