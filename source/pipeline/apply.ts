import { produce } from 'immer';
import type { EventOf, JournalEntry, ResultOf } from '../model/events.ts';
import type { ReceiptChange } from '../model/receipt.ts';
import type { Persona } from '../model/replies.ts';
import type { History, State } from '../model/state.ts';
import { attemptOf } from '../model/state.ts';
import { gateChangesIn } from '../model/warnings.ts';
import { attentionOf } from '../model/work-attention.ts';
import type { EventHandlers, ReceiptBook, ReplyHandlers } from './stage.ts';
import { ANSWER_HANDLERS, EVENT_HANDLERS, REPLY_HANDLERS } from './stage-table.ts';
import { closeCheckpoints } from './state-edits.ts';
import { endRepliedTurn } from './turns/events.ts';

/**
 * The state after a new event, what the event does to the receipts, and the entry to store for it. Neither argument is
 * changed.
 */
export function apply({ state, receipts }: History, entry: JournalEntry) {
  let changes: ReceiptChange[] = [];
  const after = produce(state, (draft) => {
    // Handlers keep parts of the event, and may go on to edit them.
    changes = applyInPlace({ state: draft, receipts }, copyOf(entry));
  });
  const moves = Object.values(after.attempts)
    .filter(({ key, stage }) => state.attempts[key]?.stage !== stage)
    .map(({ key, stage }) => [key, stage] as const);
  return { state: after, changes, entry: moves.length > 0 ? { ...entry, moves: Object.fromEntries(moves) } : entry };
}

/** The same without the copying, for a replay that owns its state and its entries. */
export function applyInPlace({ state, receipts }: History, entry: JournalEntry): ReceiptChange[] {
  const changes: ReceiptChange[] = [];
  const book: ReceiptBook = {
    get(key) {
      const change = changes.findLast((made) => made.key === key);
      return change ? (change.receipt ?? undefined) : receipts.get(key);
    },
    list: () => receipts.list(),
    put: (receipt) => changes.push({ key: receipt.key, receipt: copyOf(receipt) }),
    remove: (key) => receipts.get(key) && changes.push({ key, receipt: null }),
  };
  state.seq = entry.seq;
  state.at = entry.at;
  if (entry.type === 'turn_replied') takeReply(state, entry.result.persona, entry.result, entry.step, book);
  else if (entry.type === 'checkpoint_answered') takeAnswer(state, entry);
  else takeEvent(state, entry.type, entry, book);
  for (const [key, stage] of Object.entries(entry.moves ?? {})) attemptOf(state, key).stage = stage;
  for (const change of changes) noteAttention(state, change);
  return changes;
}

const MOST_FLAGGED = 100;

/**
 * A receipt from an earlier run is on this run's list only if this run tests that run, or once Amy has checked or
 * disproved the feature.
 */
function noteAttention(state: State, { key, receipt }: ReceiptChange): void {
  const { run, disproofs } = state;
  const all = receipt ? attentionOf(receipt) : [];
  const others = state.flagged.filter((other) => other !== key);
  state.flagged = all.length > 0 ? [...others, key].slice(-MOST_FLAGGED) : others;
  if (!run) return;
  const byAmy = [...disproofs, ...(run.test.iterations.at(-1)?.checks ?? [])];
  const isOfRun = receipt?.run === run.id || key in run.attention || byAmy.some((one) => one.key === key);
  const entries = isOfRun ? all : [];
  if (entries.length > 0) run.attention[key] = entries;
  else delete run.attention[key];
  const said = receipt && isOfRun ? [...gateChangesIn(receipt), ...receipt.flakyGates] : [];
  if (said.length > 0) run.saidOfGates[key] = said;
  else delete run.saidOfGates[key];
}

/** This goes through JSON, because `structuredClone` refuses one of immer's drafts. */
function copyOf<T>(json: T): T {
  return JSON.parse(JSON.stringify(json));
}

function takeEvent<Type extends keyof EventHandlers>(
  state: State,
  type: Type,
  event: EventOf<Type>,
  receipts: ReceiptBook,
): void {
  EVENT_HANDLERS[type](state, event, receipts);
}

function takeReply<Who extends Persona>(
  state: State,
  persona: Who,
  result: ResultOf<Who>,
  stepId: number,
  receipts: ReceiptBook,
): void {
  const step = endRepliedTurn(state, stepId);
  const handlers: ReplyHandlers = REPLY_HANDLERS[step.feature === null ? 'run' : 'feature'];
  handlers[persona](state, result, step, receipts);
}

function takeAnswer(state: State, answer: EventOf<'checkpoint_answered'>): void {
  const { id, choice, by } = answer;
  const checkpoint = state.checkpoints.find((open) => open.id === id);
  if (!checkpoint) throw new Error(`Expected checkpoint ${id} to be open, and it is not`);
  closeCheckpoints(state, (open) => open.id === id);
  if (by !== 'unattended') state.lastAnswer = { id, choice };
  ANSWER_HANDLERS[checkpoint.feature === null ? 'run' : 'feature'][checkpoint.cause](state, answer, checkpoint);
}
