import type { Feature } from '../../model/board.ts';
import { completedKeys, identityOf, isUnderWay, overlap, readyFeatures } from '../../model/features.ts';
import { limitsOf } from '../../model/options.ts';
import { type Action, journal, RUN_LANE } from '../actions.ts';
import { isHeld } from '../standing.ts';
import { nextForFeature } from './feature.ts';
import type { Situation } from './turn.ts';

/** An agent that has failed on this many features will fail on the next one too. */
const MAX_AGENT_PROBLEMS = 3;

/** What to do for the features in scope, or null once none is under way and none can start. */
export function nextForFeatures(situation: Situation, inScope: (feature: Feature) => boolean): Action[] | null {
  const { state, run, board } = situation;
  const working = board.features.filter(({ key }) => state.features[key]?.lane != null);
  const ready = readyFeatures(board, state).filter((feature) => inScope(feature) && !working.includes(feature));
  if (working.length + ready.length === 0) return null;

  if (run.phase === 'code' && run.baseline.status !== 'done') {
    const held = run.paused || isHeld(state);
    return held ? [] : [{ type: 'baseline', lane: RUN_LANE }];
  }
  const completed = completedKeys(board, state);
  const steps = working.flatMap((feature) => {
    const { key, dependencies } = feature;
    const record = state.features[key];
    if (record?.lane == null) return [];
    // What it builds on has been undone or reopened, so it waits again, with its work on its branch.
    const mustWait =
      record.stage !== 'split' && !record.landingCommit && !dependencies.every((need) => completed.has(need));
    if (mustWait) return [journal({ type: 'feature_retried', ...identityOf(feature) }, key)];
    return nextForFeature(situation, feature, record, record.lane);
  });
  return [...takeLane(situation, ready, working), ...steps];
}

function takeLane({ state, run, config }: Situation, ready: Feature[], working: Feature[]): Action[] {
  const { lanes } = limitsOf(run.options, config);
  if (run.paused || working.length >= lanes || isHeld(state)) return [];

  const hasBegun = ({ key }: Feature) => {
    const record = state.features[key];
    return record !== undefined && isUnderWay(record);
  };
  const agentIsFailing = state.checkpoints.filter(({ cause }) => cause === 'agent').length >= MAX_AGENT_PROBLEMS;
  // Without lanes, a second feature's edits would mix with those of one that waits at a checkpoint.
  const oneAtATime = run.options.vcs === 'off';
  const mayBegin = !agentIsFailing && !(oneAtATime && ready.some(hasBegun));
  const feature = ready.find(
    (candidate) =>
      (mayBegin || hasBegun(candidate)) &&
      !state.checkpoints.some((checkpoint) => checkpoint.feature === candidate.key) &&
      !working.some((other) => overlap(candidate, other)),
  );
  if (!feature) return [];

  const { key } = feature;
  const taken = working.map((other) => state.features[other.key]?.lane);
  const numbers = Array.from({ length: Math.min(lanes, working.length + 1) }, (_, index) => index + 1);
  const lane = [state.features[key]?.lastLane, ...numbers].find(
    (number) => number && number <= lanes && !taken.includes(number),
  );
  return lane ? [journal({ type: 'feature_taken', ...identityOf(feature), lane }, key)] : [];
}
