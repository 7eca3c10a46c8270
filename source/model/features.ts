import type { Board, Feature, FeatureStatus } from './board.ts';
import type { FeatureRecord, Stage, State } from './state.ts';

const STATUS_OF_STAGE: Partial<Record<Stage, FeatureStatus>> = {
  queued: 'pending',
  landed: 'completed',
  blocked: 'blocked',
};

export type Identity = Pick<Feature, 'key' | 'id' | 'title' | 'sprint' | 'fingerprint'>;

/** What the journal keeps of a feature on the board. */
export function identityOf({ key, id, title, sprint, fingerprint }: Identity): Identity {
  return { key, id, title, sprint, fingerprint };
}

export function statusOfRecord(record: FeatureRecord): FeatureStatus {
  return STATUS_OF_STAGE[record.stage] ?? 'in_progress';
}

export function isUnderWay(record: FeatureRecord): boolean {
  return statusOfRecord(record) === 'in_progress';
}

/** The board's word, corrected by what the journal knows. */
export function statusOf(feature: Feature, state: State): FeatureStatus {
  const record = state.features[feature.key];
  if (!record) return feature.status;
  const status = statusOfRecord(record);
  if (record.published !== status) return status;
  const boardDecides =
    record.stage === 'queued' ||
    (record.stage === 'blocked' && feature.status === 'completed') ||
    (record.stage === 'landed' && record.fingerprint !== feature.fingerprint);
  return boardDecides ? feature.status : status;
}

export function countFeatures(board: Board | null, state: State): Record<FeatureStatus | 'total', number> {
  const counts = { total: board?.features.length ?? 0, pending: 0, in_progress: 0, completed: 0, blocked: 0 };
  for (const feature of board?.features ?? []) counts[statusOf(feature, state)] += 1;
  return counts;
}

export function completedKeys(board: Board, state: State): Set<string> {
  const keys = new Set<string>();
  for (const feature of board.features) if (statusOf(feature, state) === 'completed') keys.add(feature.key);
  return keys;
}

/** Features that are meant to run, and have not completed. */
export function unfinishedFeatures(board: Board, state: State): Feature[] {
  return board.features.filter((feature) => !feature.held && statusOf(feature, state) !== 'completed');
}

function runnableFeatures(board: Board, state: State): Feature[] {
  const rank = (feature: Feature) => Number(statusOf(feature, state) !== 'in_progress');
  return unfinishedFeatures(board, state)
    .filter((feature) => !feature.fault && statusOf(feature, state) !== 'blocked')
    .sort((a, b) => rank(a) - rank(b) || a.priority - b.priority);
}

/** Features whose dependencies have completed: those left in progress first, then by priority, then in file order. */
export function readyFeatures(board: Board, state: State): Feature[] {
  const completed = completedKeys(board, state);
  return runnableFeatures(board, state).filter(({ dependencies }) => dependencies.every((key) => completed.has(key)));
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

function segmentsOf(path: string): string[] {
  const segments = path
    .toLowerCase()
    .split(/[\\/]/)
    .filter((segment) => segment !== '' && segment !== '.');
  const glob = segments.findIndex((segment) => segment.includes('*'));
  return glob === -1 ? segments : segments.slice(0, glob);
}

/** Whether two features name the same file, or one names a folder that holds the other's. */
export function overlap(one: Feature, other: Feature): boolean {
  return one.files
    .map(segmentsOf)
    .some((a) =>
      other.files.map(segmentsOf).some((b) => a.every((segment, depth) => depth >= b.length || segment === b[depth])),
    );
}

/** The feature and every landed one that depends on it, newest first. */
export function landedWithDependents(board: Board, state: State, key: string): FeatureRecord[] {
  const keys = new Set([key]);
  for (const known of keys) {
    for (const feature of board.features) if (feature.dependencies.includes(known)) keys.add(feature.key);
  }
  return [...keys]
    .flatMap((member) => state.features[member] ?? [])
    .filter(({ stage }) => stage === 'landed')
    .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
}

/** The commit that a landed feature added; null if it needed none. */
export function landedCommit({ stage, work }: FeatureRecord): string | null {
  return stage === 'landed' && work && work.commit !== work.base ? work.commit : null;
}
