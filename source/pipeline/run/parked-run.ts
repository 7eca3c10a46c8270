// A small change gets a run of its own, and a saved run stands aside until that has ended.

import type { StopReason } from '../../model/events.ts';
import type { RunOptions } from '../../model/options.ts';
import type { State } from '../../model/state.ts';

/** A run with pull requests cannot wait, since a new run gives up the branches that it has not pushed. */
export function canPark({ run }: State, { change }: RunOptions): boolean {
  return change !== null && run?.finishedAt === null && run.options.pullRequests === null;
}

/** Call it as a run with these options starts. */
export function parkOrDiscard(state: State, options: RunOptions): void {
  const { run, terms, checkpoints, messages, parked } = state;
  if (parked && options.change === null) {
    state.checkpoints.push(...parked.checkpoints);
    state.parked = null;
  } else if (!parked && canPark(state, options)) {
    state.parked = { run, terms, checkpoints, messages: [...messages] };
    state.checkpoints = [];
  }
}

/** Call it as a runner leaves. What needs attention in the change stays in sight. */
export function unparkIfEnded(state: State, reason: StopReason): void {
  const { run, parked, checkpoints } = state;
  if (!parked?.run || !run || (run.finishedAt === null && reason !== 'exhausted_stop')) return;
  Object.assign(parked.run.attention, run.attention);
  Object.assign(state, parked, { checkpoints: [...parked.checkpoints, ...checkpoints], parked: null });
}
