import type { Config } from '../config/schema.ts';
import type { Board } from '../model/board.ts';
import type { Checkpoint } from '../model/checkpoints.ts';
import type { State } from '../model/state.ts';
import { type Action, journal, RUN_LANE, SPARE_LANE } from './actions.ts';
import { capReached } from './budget.ts';
import { syncWithBoard } from './next/board.ts';
import { nextInCode } from './next/code.ts';
import { hasRoundsLeft } from './next/feature.ts';
import { nextInPlan } from './next/plan.ts';
import { mayFix, nextInTest } from './next/test.ts';
import { type Situation, takeTurn } from './next/turn.ts';
import { automaticChoice } from './standing.ts';

const NEXT_IN = { plan: nextInPlan, code: nextInCode, test: nextInTest };

/**
 * Everything that should be happening now, jobs already under way included, most urgent first.
 * The runner starts those whose claims are free, and asks again after every event.
 */
export function next(state: State, board: Board, config: Config): Action[] {
  if (state.checkpoints.some(({ cause, feature }) => cause === 'fault' && feature === null)) return [];
  const chores = syncWithBoard(state, board);
  if (state.undo) chores.push({ type: 'undo', lane: SPARE_LANE });
  const { run } = state;
  if (run?.phase === 'plan' && run.plan.step === 'saving' && run.finishedAt === null)
    chores.push({ type: 'save_sprint' });
  if (!run?.active || run.finishedAt !== null) return chores;

  const situation = { state, run, board, config };
  const settled = state.checkpoints.flatMap((checkpoint) => settleAlone(situation, checkpoint));
  // Nothing is decided from a board that is about to change.
  if (chores.length + settled.length > 0) return [...chores, ...settled, ...(state.undo ? [] : jobsOnly(situation))];
  return nextInRun(situation);
}

function nextInRun(situation: Situation): Action[] {
  const { run } = situation;
  if (!run.surveyed) return takeTurn(situation, { persona: 'scout', feature: null, round: 1, lane: RUN_LANE });
  return NEXT_IN[run.phase](situation);
}

/** The work of features that already hold a lane, which a chore on some other feature need not hold up. */
function jobsOnly(situation: Situation): Action[] {
  return nextInRun(situation).filter((action) => 'lane' in action && 'feature' in action && action.feature !== null);
}

function settleAlone(situation: Situation, checkpoint: Checkpoint): Action[] {
  const { id, feature } = checkpoint;
  const choice = automaticChoice(situation.state, checkpoint);
  if (choice)
    return [journal({ type: 'checkpoint_answered', id, choice, text: '', cap: null, by: 'unattended' }, feature)];
  return isLifted(situation, checkpoint) ? [journal({ type: 'checkpoint_withdrawn', id })] : [];
}

/** Whether a new flag, or an edit to the config, has raised the limit that the checkpoint is about. */
function isLifted(situation: Situation, { kind, cause, feature }: Checkpoint): boolean {
  const { state, config } = situation;
  const record = feature === null ? undefined : state.features[feature];
  if (cause === 'rounds') return record !== undefined && hasRoundsLeft(situation, record);
  if (cause === 'iterations') return mayFix(situation);
  if (kind !== 'budget' || cause === 'turn_minutes') return false;
  const reached = capReached(state, config, feature);
  // A run's cap comes before a feature's, so it may hide one that still holds.
  return feature === null ? reached?.cause !== cause : reached === null;
}
