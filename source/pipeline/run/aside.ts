// A small change gets a run of its own, and a saved run stands aside until that has ended.

import { checkpointsOf } from '../../model/checkpoints.ts';
import { deliveryOf } from '../../model/delivery.ts';
import type { StopReason } from '../../model/events.ts';
import type { RunOptions } from '../../model/options.ts';
import type { State } from '../../model/state.ts';
import { unfinishedRun } from '../../model/state.ts';

/** A run with pull requests cannot wait, since a new run gives up the branches that it has not pushed. */
export function canStandAside(state: State, { change }: RunOptions): boolean {
  const saved = unfinishedRun(state);
  return change !== null && saved !== null && !deliveryOf(saved.options).usesForge;
}

/** Call it as a run with these options starts. Any run but a small change replaces the one that stands aside. */
export function setAsideOrReplace(state: State, options: RunOptions): void {
  const { run } = state;
  if (options.change === null) state.aside = null;
  else if (run && !state.aside && canStandAside(state, options)) {
    // The saved run owns whatever earlier runs left open, so that waits with it.
    for (const open of [...checkpointsOf(state), ...state.messages]) open.run = run.id;
    state.aside = run;
  }
}

/** Call it as a runner leaves. The saved run takes over what needs attention in the change. */
export function bringBackIfEnded(state: State, reason: StopReason): void {
  const { run, aside } = state;
  state.endedChange = null;
  if (!aside || !run || (unfinishedRun(state) && reason !== 'exhausted_stop')) return;
  aside.attention = { ...aside.attention, ...run.attention };
  aside.saidOfGates = { ...aside.saidOfGates, ...run.saidOfGates };
  state.messages = messagesOutlastingRun(state);
  state.endedChange = run;
  state.run = aside;
  state.aside = null;
}

/** The state to describe when a runner has left. After a small change, its `run` is that change and not the saved run. */
export function asRunnerLeft(state: State): State {
  const { run, runner, endedChange } = state;
  return endedChange && !runner ? { ...state, run: endedChange, aside: run } : state;
}

/** A run's messages end with it, apart from those that were meant for the run that stands aside. */
export function messagesOutlastingRun({ run, aside, messages }: State): State['messages'] {
  const isAboutOthers = (feature: string | null) => feature !== null && feature !== run?.options.feature;
  return aside ? messages.filter((message) => message.run === aside.id || isAboutOthers(message.feature)) : [];
}
