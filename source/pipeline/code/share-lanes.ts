import { limitsOf } from '../../config/limits.ts';
import { isWorkStage } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { checkpointsOf, isFeatureHeld, isRunHeld } from '../../model/checkpoints.ts';
import { deliveryOf, type RunDelivery } from '../../model/delivery.ts';
import { completedKeys, readyFeatures } from '../../model/features.ts';
import { identityOf } from '../../model/identity.ts';
import type { Action } from '../actions.ts';
import { job, record, SPARE_LANE } from '../actions.ts';
import { settleReceipt } from '../board/job.ts';
import type { Situation, StageRow, Subject, WorkOnFeatures } from '../stage.ts';
import { orStartAgain } from '../start/lost-work.ts';

/** An agent that has failed on this many features will fail on the next one too. */
const MAX_AGENT_PROBLEMS = 3;

/** Gives lanes to the features that are ready, and asks each working feature's stage what should happen to it. */
export function shareLanes(rows: Record<RunDelivery['features'], StageRow<Feature>>): WorkOnFeatures {
  return (situation, inScope) => {
    const { state, run, receipts, board } = situation;
    const stages = rows[deliveryOf(run.options).features];
    const working = board.features.flatMap((feature): Subject<Feature>[] => {
      const attempt = state.attempts[feature.key];
      return attempt?.lane == null ? [] : [{ feature, attempt, lane: attempt.lane }];
    });
    const ready = readyFeatures(board, state).filter(
      (feature) => inScope(feature) && state.attempts[feature.key]?.lane == null,
    );
    if (working.length + ready.length === 0) return null;

    const completed = completedKeys(board, state);
    const actions = working.flatMap((subject) => {
      const { feature, attempt } = subject;
      if (!isWorkStage(attempt.stage)) return [];
      if (attempt.stage !== 'split' && attempt.landingCommit === null) {
        // If a feature that this one builds on is gone, this one is queued again, and its work stays on its branch.
        if (!feature.dependencies.every((key) => completed.has(key)))
          return [record({ type: 'feature_retried', ...identityOf(feature) }, feature.key)];
        if (feature.dependencies.some((key) => state.undo?.keys.includes(key))) return [];
      }
      return stages[attempt.stage].decide(situation, subject).map(orStartAgain);
    });
    const landedBefore = ready.filter(({ key }) => !state.attempts[key] && receipts.get(key));
    if (landedBefore.length === 0) return [...giveLane(situation, ready, working), ...actions];
    const settle = (feature: Feature) =>
      job('settle receipt', { feature: feature.key }, (context) => settleReceipt(context, feature));
    return [...(situation.isBoardWritable ? landedBefore.map(settle) : []), ...actions];
  };
}

function giveLane(situation: Situation, ready: Feature[], working: Subject<Feature>[]): Action[] {
  const { state, run, config } = situation;
  if (state.runner?.paused || isRunHeld(state)) return [];
  const { lanes } = limitsOf(run.options, config);
  const isFree = (lane: number) => Object.values(state.attempts).every((other) => other.lane !== lane);
  const busy = working.filter(({ lane }) => lane !== SPARE_LANE);
  const numbers = busy.length < lanes ? Array.from({ length: busy.length + 1 }, (_, index) => index + 1) : [];
  const stageOf = ({ key }: Feature) => state.attempts[key]?.stage ?? 'queued';
  const unasked = ready.filter(({ key }) => !isFeatureHeld(state, key));
  const take = (feature: Feature, ...spare: number[]) => {
    const last = state.attempts[feature.key]?.lastLane;
    const lane = [...(last && last <= lanes && numbers.length > 0 ? [last] : []), ...numbers, ...spare].find(isFree);
    return lane === undefined ? [] : [record({ type: 'feature_taken', ...identityOf(feature), lane }, feature.key)];
  };

  // Landing takes no agent, so an approved feature does not wait for one that is at work.
  const approved = unasked.find((feature) => stageOf(feature) === 'deliver');
  if (approved) return take(approved, SPARE_LANE);

  const hasBegun = (feature: Feature) => isWorkStage(stageOf(feature));
  const agentIsFailing = checkpointsOf(state).filter(({ cause }) => cause === 'agent').length >= MAX_AGENT_PROBLEMS;
  // Without lanes, a second feature's edits would mix with those of one that waits at a checkpoint.
  const mayBegin = !agentIsFailing && !(run.options.vcs === 'off' && ready.some(hasBegun));
  const feature = unasked.find(
    (candidate) => (mayBegin || hasBegun(candidate)) && !working.some((other) => overlap(candidate, other.feature)),
  );
  return feature ? take(feature) : [];
}

function segmentsOf(path: string): string[] {
  const segments = path
    .toLowerCase()
    .split(/[\\/]/)
    .filter((segment) => segment !== '' && segment !== '.');
  const glob = segments.findIndex((segment) => segment.includes('*'));
  return glob === -1 ? segments : segments.slice(0, glob);
}

/** Whether two features name the same file, or one names a folder that holds the other's. */
function overlap(one: Feature, other: Feature): boolean {
  return one.files
    .map(segmentsOf)
    .some((a) =>
      other.files.map(segmentsOf).some((b) => a.every((segment, depth) => depth >= b.length || segment === b[depth])),
    );
}
