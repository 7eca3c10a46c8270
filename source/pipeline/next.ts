import type { Checkpoint } from '../model/checkpoints.ts';
import { automaticChoice, checkpointsOf, isAsking } from '../model/checkpoints.ts';
import { attemptOf } from '../model/state.ts';
import type { Action } from './actions.ts';
import { record } from './actions.ts';
import { syncWithBoard } from './board/decision.ts';
import { readyLanes } from './code/ready-lanes.ts';
import { hasRoundsLeft } from './implement/decision.ts';
import { saveApprovedPlan, survey } from './plan/decision.ts';
import { openProposals, settlePulls } from './pulls/decision.ts';
import { followUp } from './pulls/follow-ups.ts';
import type { Inputs, Situation } from './stage.ts';
import { stepIn } from './stage.ts';
import { ROWS, RUN_PHASES } from './stage-table.ts';
import { deliverComments, followIdentities } from './steer/decision.ts';
import { mayAddFixes } from './test/decision.ts';
import { capReached } from './turns/budget.ts';
import { undoIfAsked } from './undo/decision.ts';

/**
 * Everything that should be happening now, most urgent first. The scheduler asks after every event: it starts the
 * jobs that are missing, and cancels those that are no longer listed.
 */
export function next(inputs: Inputs): Action[] {
  const { state } = inputs;
  const { run, runner } = state;
  // After a failure of the harness or the machine, nothing new starts until a person has looked.
  const hasFailed = checkpointsOf(state).some(
    ({ cause, feature }) => (cause === 'fault' || cause === 'obstacle') && feature === null,
  );
  const chores =
    runner?.worksOn === 'pulls'
      ? []
      : [
          ...followIdentities(inputs),
          ...syncWithBoard(inputs),
          ...deliverComments(state),
          ...undoIfAsked(state),
          ...saveApprovedPlan(state),
        ];
  if (!run || !runner || (run.life.status === 'finished' && runner.worksOn === 'run')) return hasFailed ? [] : chores;

  const situation = { ...inputs, run };
  chores.push(...checkpointsOf(state).flatMap((checkpoint) => settleAlone(situation, checkpoint)));
  chores.push(...settlePulls(situation));
  const beside = [...openProposals(situation), ...followUp(situation, ROWS.push)];
  const mayEnd = beside.length === 0 && !isAsking(state, 'push', 'forge');
  const work = [...beside, ...workOfPhase(situation).filter((action) => mayEnd || !endsPhase(action))];
  const ahead = readyLanes(situation, work);
  if (chores.length === 0 && !hasFailed) return [...work, ...ahead];

  // Nothing is decided from a board that is about to change, but work that the change leaves alone goes on.
  const isUnderWay = (action: Action) => action.type === 'job' && stepIn(state, action.lane) !== undefined;
  const changing = new Set(chores.map((chore) => 'feature' in chore && chore.feature));
  const unaffected = work.filter(
    (action) => action.type === 'job' && (action.feature === null ? isUnderWay(action) : !changing.has(action.feature)),
  );
  return hasFailed ? unaffected.filter(isUnderWay) : [...chores, ...unaffected, ...ahead];
}

function workOfPhase(situation: Situation): Action[] {
  const { run } = situation;
  if (situation.state.runner?.worksOn === 'pulls' || run.life.status !== 'open') return [];
  return run.surveyed ? RUN_PHASES[run.phase].decide(situation) : survey(situation);
}

function endsPhase(action: Action): boolean {
  if (action.type === 'job') return action.feature === null && action.needsTarget === true;
  return action.type === 'stop' || (action.type === 'record' && action.event.type === 'run_finished');
}

function settleAlone(situation: Situation, checkpoint: Checkpoint): Action[] {
  const { id, feature } = checkpoint;
  const choice = automaticChoice(situation.state, checkpoint);
  if (choice)
    return [record({ type: 'checkpoint_answered', id, choice, text: '', cap: null, by: 'unattended' }, feature)];
  return isLifted(situation, checkpoint) ? [record({ type: 'checkpoint_withdrawn', id })] : [];
}

/** Whether a new flag, or an edit to the config, has raised the limit that the checkpoint is about. */
function isLifted(situation: Situation, { kind, cause, feature }: Checkpoint): boolean {
  const { state, config } = situation;
  if (cause === 'rounds') return hasRoundsLeft(situation, attemptOf(state, feature));
  if (cause === 'iterations') return mayAddFixes(situation);
  if (kind !== 'budget' || cause === 'turn_minutes') return false;
  const reached = capReached(state, config, feature);
  // A run's cap comes before a feature's, so it may hide one that still holds.
  return feature === null ? reached?.cause !== cause : reached === null;
}
