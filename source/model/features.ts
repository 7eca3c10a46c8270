import type { Attempt } from './attempt.ts';
import { statusOfAttempt } from './attempt.ts';
import type { Board, Feature, FeatureStatus } from './board.ts';
import type { RunOptions } from './options.ts';
import { pendingPullOf } from './pulls.ts';
import type { Receipt, Receipts, WorkSummary } from './receipt.ts';
import { summaryOf } from './receipt.ts';
import type { History, State } from './state.ts';
import { unfinishedRun } from './state.ts';
import { isDroppedInJournal, steered } from './steering.ts';

/** The status on the board, corrected by what the journal knows. */
export function statusOf(feature: Feature, state: State): FeatureStatus {
  const attempt = state.attempts[feature.key];
  if (!attempt) return feature.status !== 'completed' && pendingPullOf(state, feature) ? 'in_progress' : feature.status;
  const status = statusOfAttempt(attempt);
  if (attempt.board.published !== status || attempt.board.tick === 'doubted') return status;
  const boardDecides = attempt.stage === 'queued' || (attempt.stage === 'blocked' && feature.status === 'completed');
  return boardDecides ? feature.status : status;
}

/** Cancelled, on the board or in the journal. */
export function isDropped(feature: Feature, state: State): boolean {
  return feature.cancelled || isDroppedInJournal(feature, state.steering);
}

export function countFeatures(
  board: Board | null,
  state: State,
): Record<FeatureStatus | 'cancelled' | 'total', number> {
  const leftOut = board?.finishedLeftOut ?? 0;
  const counts = {
    total: (board?.features.length ?? 0) + leftOut,
    pending: 0,
    in_progress: 0,
    completed: leftOut,
    blocked: 0,
    cancelled: 0,
  };
  for (const feature of board?.features ?? [])
    counts[isDropped(feature, state) ? 'cancelled' : statusOf(feature, state)] += 1;
  return counts;
}

export function completedKeys(board: Board, state: State): Set<string> {
  const keys = new Set<string>();
  for (const feature of board.features) if (statusOf(feature, state) === 'completed') keys.add(feature.key);
  return keys;
}

export type Scope = Pick<RunOptions, 'sprint' | 'tag'>;

/** A run keeps the sprints that it began with. Between runs the board says which is next. */
function scopeOf(board: Board, state: State): Scope {
  return unfinishedRun(state)?.options ?? { sprint: null, tag: board.currentSprint };
}

/** Features that are meant to run, and have not completed. A sprint that we planned runs beside the current one. */
export function unfinishedFeatures(board: Board, state: State, { sprint, tag } = scopeOf(board, state)): Feature[] {
  const chosen = sprint ? [sprint] : tag && [tag, state.plan?.sprint];
  return steered(board, state.steering).features.filter(
    (feature) =>
      !feature.held && (!chosen || chosen.includes(feature.sprint)) && statusOf(feature, state) !== 'completed',
  );
}

function runnableFeatures(board: Board, state: State, scope?: Scope): Feature[] {
  const rank = (feature: Feature) => Number(statusOf(feature, state) !== 'in_progress');
  return unfinishedFeatures(board, state, scope)
    .filter((feature) => !feature.fault && statusOf(feature, state) !== 'blocked' && !pendingPullOf(state, feature))
    .sort((a, b) => rank(a) - rank(b) || a.priority - b.priority);
}

/** Features whose dependencies have completed: those left in progress first, then by priority, then in file order. */
export function readyFeatures(board: Board, state: State, scope?: Scope): Feature[] {
  const completed = completedKeys(board, state);
  return runnableFeatures(board, state, scope).filter(({ dependencies }) =>
    dependencies.every((key) => completed.has(key)),
  );
}

/** The first features that one lane would take, if each one landed. */
export function plannedOrder(board: Board, state: State, limit: number): Feature[] {
  const completed = completedKeys(board, state);
  const waiting = runnableFeatures(board, state);
  const order: Feature[] = [];
  while (order.length < limit) {
    const feature = waiting.find(
      ({ key, dependencies }) => !completed.has(key) && dependencies.every((other) => completed.has(other)),
    );
    if (!feature) break;
    order.push(feature);
    completed.add(feature.key);
  }
  return order;
}

/** The keys of the feature and of all that depend on it. */
export function withDependents(board: Board, key: string): Set<string> {
  const keys = new Set([key]);
  for (const known of keys) {
    for (const feature of board.features) if (feature.dependencies.includes(known)) keys.add(feature.key);
  }
  return keys;
}

/** What undoing the feature reverts: it and every landed one that depends on it, newest first. */
export function landedWithDependents(board: Board, receipts: Receipts, key: string): Receipt[] {
  return [...withDependents(board, key)]
    .flatMap((member) => receipts.get(member) ?? [])
    .sort((a, b) => b.endedAt - a.endedAt);
}

/** What is known of our work on a feature, landed or not. */
export function workOn({ state, receipts }: History, key: string): Attempt | Receipt | undefined {
  return state.attempts[key] ?? receipts.get(key);
}

/** Every feature that we have worked on, in the order that they were begun. */
export function listWork({ state, receipts }: History): WorkSummary[] {
  const unlanded = Object.values(state.attempts).filter(({ stage }) => stage !== 'landed');
  return [...receipts.list(), ...unlanded.map(summaryOf)].sort((a, b) => a.startedAt - b.startedAt);
}

export function workInRun(history: History): WorkSummary[] {
  return listWork(history).filter(({ run }) => run === history.state.run?.id);
}

export function landedInRun({ state, receipts }: History): WorkSummary[] {
  return receipts.list().filter(({ run }) => run === state.run?.id);
}
