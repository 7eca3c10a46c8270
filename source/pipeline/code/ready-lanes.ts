// Sets lanes up while the trial or an agent is at work, so that no feature has to wait for that.

import { limitsOf } from '../../config/limits.ts';
import { isRunHeld } from '../../model/checkpoints.ts';
import { unfinishedFeatures } from '../../model/features.ts';
import { allowsFeature } from '../../model/options.ts';
import { runOf } from '../../model/state.ts';
import type { Action, Job, Side } from '../actions.ts';
import { job, RUN_LANE } from '../actions.ts';
import { type GateNeeds, setUpAhead } from '../gates/run-gates.ts';
import type { Handlers, Situation } from '../stage.ts';

/** `work` is what else is listed. Lucy's lanes come first, since she needs hers before the gates need theirs. */
export function readyLanes(situation: Situation, work: Action[]): Job[] {
  const { state, run } = situation;
  const { readying, obstacle } = run.trial;
  const isPlanning = run.phase === 'plan';
  const goesOn = isPlanning || (!isRunHeld(state) && work.some(({ type }) => type === 'job' || type === 'record'));
  const isStopped = state.runner?.worksOn !== 'run' || state.runner.paused || state.undo || obstacle;
  if (!readying || !goesOn || isStopped || run.life.status !== 'open' || run.codeOutcome !== null) return [];

  // The planners read in the second lane, and the trial has readied the first one's gate lane.
  const most = isPlanning ? 1 : limitsOf(run.options, situation.config).lanes;
  const numbers = Array.from({ length: most }, (_, index) => index + 1);
  const due = [
    ...numbers.map((lane) => ({ lane, side: 'work' as const })),
    ...numbers.filter((lane) => lane !== RUN_LANE).map((lane) => ({ lane, side: 'gates' as const })),
  ].filter(({ lane, side }) => !readying.done.includes(`${side} ${lane}`) && isUnused(situation, lane, side));
  const needed = isPlanning || due.length === 0 ? 1 : mostAtOnce(situation);
  return due
    .filter(({ lane }) => lane <= needed)
    .map(({ lane, side }) =>
      job(`ready ${side}`, { lane, side, makesLanes: true }, (context) => readyLane(context, lane, side)),
    );
}

/**
 * A lane counts as unused until its feature needs this side of it. Cancelling the set-up sooner would only make the
 * feature start it again.
 */
function isUnused({ state }: Situation, lane: number, side: Side): boolean {
  const holder = Object.values(state.attempts).find((attempt) => attempt.lane === lane);
  if (!holder || holder.stage === 'start') return true;
  return side === 'gates' && holder.rounds.tree === null && (holder.stage === 'implement' || holder.stage === 'check');
}

/** Features that wait for the same ones can all start together. */
function mostAtOnce({ board, state, run }: Situation): number {
  const open = unfinishedFeatures(board, state).filter(({ key }) => allowsFeature(run.options, key));
  const keys = new Set(open.map(({ key }) => key));
  const counts = new Map<string, number>();
  for (const { dependencies } of open) {
    const awaited = dependencies.filter((key) => keys.has(key)).sort();
    counts.set(awaited.join(), (counts.get(awaited.join()) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values());
}

async function readyLane(context: GateNeeds, lane: number, side: Side): Promise<void> {
  const { journal, signal } = context;
  // Whatever fails here is tried again, and reported, when a feature needs the lane.
  await setUpAhead(context, lane, side).catch(() => {});
  signal.throwIfAborted();
  journal.record({ type: 'lane_readied', lane, side });
}

export const readyingHandlers = {
  events: {
    setup_passed(state, { lasts }) {
      runOf(state).trial.readying = { setupLasts: lasts, done: [] };
    },
    lane_readied(state, { lane, side }) {
      runOf(state).trial.readying?.done.push(`${side} ${lane}`);
    },
  },
} satisfies Handlers;
