import type { Board, Feature } from '../../model/board.ts';
import { identityOf, isUnderWay, statusOfRecord } from '../../model/features.ts';
import type { FeatureRecord, State } from '../../model/state.ts';
import { type Action, journal } from '../actions.ts';

/** Brings the board up to date with the journal, and the journal with the user's edits to the board. */
export function syncWithBoard(state: State, board: Board): Action[] {
  const features = new Map(board.features.map((feature) => [feature.key, feature]));
  return Object.values(state.features).flatMap((record) => sync(record, features.get(record.key), board) ?? []);
}

function sync(record: FeatureRecord, feature: Feature | undefined, board: Board): Action | null {
  const { key } = record;
  const status = statusOfRecord(record);
  const isPublished = record.published === status;
  const isWithdrawn =
    !feature ||
    feature.held ||
    feature.fault !== null ||
    feature.status === 'completed' ||
    feature.status === 'blocked';
  if (isUnderWay(record) && isWithdrawn && (isPublished || !feature)) {
    // Its commit may have landed just before a crash.
    return record.landingCommit ? { type: 'reconcile', feature: key } : journal({ type: 'feature_dropped', key }, key);
  }
  if (!feature) return null;
  if (!isPublished) return { type: 'publish', feature: key, status };
  if (feature.status === 'completed') return null;
  if (status === 'completed') return { type: 'reconcile', feature: key };

  const { fingerprint } = feature;
  const isReopened = board.storesBlocked ? feature.status !== 'blocked' : record.fingerprint !== fingerprint;
  if (status === 'blocked' && isReopened) return journal({ type: 'feature_retried', ...identityOf(feature) }, key);
  if (record.stage === 'landing' && record.landingCommit === null && record.fingerprint !== fingerprint) {
    return journal({ type: 'review_voided', key }, key);
  }
  return null;
}
