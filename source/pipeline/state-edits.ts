// The edits to a draft of the state that several stages share.

import type { Attempt, StageName, Work, WorkStage } from '../model/attempt.ts';
import { newAttempt } from '../model/attempt.ts';
import type { GateChange } from '../model/attention.ts';
import type { Cause, Checkpoint, CheckpointDraft } from '../model/checkpoints.ts';
import { CAUSES, checkpointsOf } from '../model/checkpoints.ts';
import { deliveryOf } from '../model/delivery.ts';
import type { Feedback, StopReason } from '../model/events.ts';
import type { Remeasured } from '../model/proof.ts';
import { PERSONAS } from '../model/replies.ts';
import { checkpointDraftSchema } from '../model/schemas.ts';
import type { State } from '../model/state.ts';
import { attemptOf, conversationName, runOf } from '../model/state.ts';
import { addWarnings } from '../model/warnings.ts';
import { SPARE_LANE } from './actions.ts';
import { markDisproved } from './disproofs.ts';
import { messagesOutlastingRun } from './run/aside.ts';
import type { AnswerHandlers, ReceiptBook } from './stage.ts';

const COMMITS_REMEMBERED = 4;
const FAILURES: Feedback['from'][] = ['policy', 'hooks', 'gates', 'review'];

/** As `Object.assign`, but the type checker sees each change. */
export function update<Draft extends object>(draft: Draft, changes: Partial<NoInfer<Draft>>): void {
  Object.assign(draft, changes);
}

export function newCheckpoint(state: State, draft: CheckpointDraft): Checkpoint {
  const checkpoint = checkpointDraftSchema.parse(draft);
  return {
    ...checkpoint,
    id: `c${state.seq}`,
    kind: CAUSES[checkpoint.cause].kind,
    at: state.at,
    run: state.run?.id ?? null,
  };
}

export function openCheckpoint(state: State, draft: CheckpointDraft): void {
  const checkpoint = newCheckpoint(state, draft);
  const { cause, feature } = checkpoint;
  if (checkpointsOf(state).some((open) => open.cause === cause && open.feature === feature)) return;
  state.checkpoints.push(checkpoint);
  if (feature !== null) attemptOf(state, feature).lane = null;
  if (cause === 'clash') attemptOf(state, feature).landingCommit = null;
}

export function closeCheckpoints(state: State, matches: (checkpoint: Checkpoint) => boolean): void {
  const ours = checkpointsOf(state);
  // What happens to a feature also settles what a run that stands aside has asked about it.
  const isInReach = (checkpoint: Checkpoint) => checkpoint.feature !== null || ours.includes(checkpoint);
  state.checkpoints = state.checkpoints.filter((checkpoint) => !(isInReach(checkpoint) && matches(checkpoint)));
}

export function moveTo(attempt: Attempt, stage: StageName): void {
  attempt.stage = stage;
  // The spare lane is lent for a landing alone.
  if (attempt.lane === SPARE_LANE) attempt.lane = null;
}

export function sendBack(attempt: Attempt, stage: StageName, feedback: Feedback): void {
  // The proof also asks for better tests on work that is green.
  if (FAILURES.includes(feedback.from) || (feedback.from === 'proof' && !attempt.green)) attempt.rounds.failed += 1;
  moveTo(attempt, stage);
  update(attempt, { feedback, approval: null, landingCommit: null });
}

export function sendBackConflicts(attempt: Attempt, stage: StageName, conflicts: string[]): void {
  // Another feature caused the conflict, so resolving it costs this one no round.
  update(attempt.rounds, { idle: 0, free: attempt.rounds.free + 1 });
  attempt.green = false;
  sendBack(attempt, stage, { from: 'conflict', text: conflicts.join('\n') });
}

export function moveWork(attempt: Attempt, work: Partial<Work>): void {
  const before = attempt.work;
  if (before) attempt.earlierCommits = [...attempt.earlierCommits, before.commit].slice(-COMMITS_REMEMBERED);
  attempt.work = { branch: '', base: '', commit: '', ...before, ...work };
}

export function noteGateChanges(attempt: Attempt, changes: GateChange[]): void {
  for (const change of changes) addWarnings(attempt, [{ kind: 'gates_changed', change }]);
}

export function grantRounds(attempt: Attempt): void {
  update(attempt.rounds, { free: attempt.round, idle: 0 });
}

/** Takes a feature out of work: it gives up its lane, its checkpoints and its conversations. */
export function putDown(state: State, attempt: Attempt, stage: Exclude<StageName, WorkStage>): void {
  update(attempt, { stage, lane: null, landingCommit: null, endedAt: state.at });
  closeCheckpoints(state, ({ feature }) => feature === attempt.key);
  forgetConversations(state, attempt.key);
}

/** Has the feature wait for its turn again, and the board say so. */
export function queueAgain(state: State, attempt: Attempt): void {
  putDown(state, attempt, 'queued');
  attempt.blockedReason = null;
  attempt.board.published = null;
}

export function block(state: State, attempt: Attempt, reason: string): void {
  attempt.blockedReason = reason;
  putDown(state, attempt, 'blocked');
}

/** For a checkpoint at which approving tries again, and skipping sets the feature aside. */
export const blockIfSkipped: AnswerHandlers[Cause] = (state, { choice }, { feature, title, detail }) => {
  if (choice !== 'skip') return;
  const attempt = attemptOf(state, feature);
  // A reason is always shown beside its feature's id.
  const what = title.startsWith(`${attempt.id} `) ? `It${title.slice(attempt.id.length)}` : title;
  block(state, attempt, [what, detail.split('\n')[0]?.replace(/:$/, '')].filter(Boolean).join(': '));
};

export function forgetConversations(state: State, feature: string | null): void {
  for (const persona of PERSONAS) delete state.conversations[conversationName(persona, feature)];
}

export function finishRun(state: State, reason: StopReason): void {
  const run = runOf(state);
  // A run with `--pr` stays open until its pull request exists. The next call then finishes it.
  const mustPropose = deliveryOf(run.options).proposesBranch && run.life.status === 'open' && reason !== 'planned';
  run.life = mustPropose
    ? { status: 'proposing', stopReason: run.life.stopReason, outcome: reason }
    : { status: 'finished', stopReason: reason, at: state.at };
  state.messages = messagesOutlastingRun(state);
  closeCheckpoints(state, ({ feature }) => feature === null);
}

/** For landed features whose code has left the target. */
export function reopen(state: State, keys: string[], receipts: ReceiptBook): void {
  for (const receipt of keys.flatMap((key) => receipts.get(key) ?? [])) {
    state.attempts[receipt.key] = {
      ...newAttempt(receipt, state.at),
      context: receipt.context,
      amendments: receipt.amendments,
    };
    receipts.remove(receipt.key);
    state.disproofs = state.disproofs.filter(({ key }) => key !== receipt.key);
    for (const disproof of receipt.answered) markDisproved(state, receipts, disproof);
    swapProofs(receipts, receipt.remeasured);
  }
}

/** Gives each receipt its other proof. Returns those that they had, which a second call would put back. */
export function swapProofs(receipts: ReceiptBook, others: Remeasured[]): Remeasured[] {
  return others.flatMap(({ key, endedAt, proof }) => {
    const receipt = receipts.get(key);
    if (!receipt?.proof || receipt.endedAt !== endedAt) return [];
    receipts.put({ ...receipt, proof });
    return { key, endedAt, proof: receipt.proof };
  });
}
