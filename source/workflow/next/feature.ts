import type { Feature } from '../../model/board.ts';
import { limitsOf } from '../../model/options.ts';
import type { FeatureRecord } from '../../model/state.ts';
import { plural } from '../../text/quantities.ts';
import { type Action, ask } from '../actions.ts';
import { type Situation, takeTurn } from './turn.ts';

const MAX_IDLE_ROUNDS = 2;

/** The next step for a feature that holds a lane. */
export function nextForFeature(situation: Situation, feature: Feature, record: FeatureRecord, lane: number): Action[] {
  const subject = { feature: feature.key, lane };
  const round = Math.max(record.round, 1);
  switch (record.stage) {
    case 'starting':
      return [{ type: 'start', ...subject }];
    case 'lucy':
      return hasRoundsLeft(situation, record)
        ? takeTurn(situation, { persona: 'lucy', round: record.round + 1, ...subject })
        : [askAboutRounds(record)];
    case 'gates':
      return [{ type: 'check', ...subject }];
    case 'peter':
      return takeTurn(situation, { persona: 'peter', round, ...subject });
    case 'split':
      return record.split
        ? [{ type: 'split', ...subject }]
        : takeTurn(situation, { persona: 'robin', round: 1, ...subject });
    default:
      return [nextInLanding(situation, feature, record, lane)];
  }
}

export function hasRoundsLeft({ run, config }: Situation, { round, freeRounds, idleRounds }: FeatureRecord): boolean {
  return idleRounds < MAX_IDLE_ROUNDS && round - freeRounds < limitsOf(run.options, config).codeRounds;
}

function askAboutRounds(record: FeatureRecord): Action {
  const title =
    record.idleRounds >= MAX_IDLE_ROUNDS
      ? `${record.id} changed nothing in ${MAX_IDLE_ROUNDS} rounds`
      : `${record.id} is not done after ${plural(record.round, 'round')}`;
  const detail = record.feedback?.text ?? '';
  return ask({ cause: 'rounds', feature: record.key, title, detail, without: record.green ? [] : ['approve'] });
}

function nextInLanding({ config }: Situation, feature: Feature, record: FeatureRecord, lane: number): Action {
  const { key } = feature;
  if (config.checkpoints === 'feature' && record.approval === null && record.landingCommit === null) {
    return ask({ cause: 'feature', feature: key, title: `Land ${feature.id} ${feature.title}?` });
  }
  return { type: 'land', feature: key, lane };
}
