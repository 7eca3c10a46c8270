import type { CheckpointDraft } from '../model/checkpoints.ts';
import type { JournalEvent, StopReason } from '../model/events.ts';
import { checkpointDraftSchema } from '../model/schemas.ts';
import type { JobContext } from './job-context.ts';

/** The trial and testing use this lane, since no feature is at work then. */
export const RUN_LANE = 1;
/** The planners read here, while the trial sets up the lane that the first feature will get. */
export const PLAN_LANE = 2;
/** An undo, or the landing of an approved feature, uses this lane, so that it never waits for one. */
export const SPARE_LANE = 0;

/** The lane that agents work in, or its gate lane. */
export type Side = 'work' | 'gates';

/**
 * Work that takes time, and ends in events. It may be cut off anywhere and run again, since it counts only once it
 * has journalled its result.
 */
export interface Job {
  type: 'job';
  /** With `feature` and `lane`, this tells the scheduler whether a running job is the one that is listed. */
  name: string;
  feature: string | null;
  lane: number | null;
  /** Unset, it needs both the lane and its gate lane. */
  side?: Side | undefined;
  /** It readies lanes or removes them, which one job does at a time. */
  makesLanes?: boolean;
  /** It moves the target branch, or needs that to stand still. */
  needsTarget?: boolean;
  run(context: JobContext): unknown;
}

export type Action =
  | Job
  /** A decision, which needs only to be journalled. */
  | { type: 'record'; event: JournalEvent; feature: string | null }
  | { type: 'wait'; until: number }
  | { type: 'stop'; reason: StopReason };

export function job(name: string, needs: Partial<Omit<Job, 'type' | 'name' | 'run'>>, run: Job['run']): Job {
  return { type: 'job', name, feature: null, lane: null, ...needs, run };
}

export function record(event: JournalEvent, feature: string | null = null): Action {
  return { type: 'record', event, feature };
}

export function checkpointOpened(draft: CheckpointDraft): JournalEvent {
  return { type: 'checkpoint_opened', checkpoint: checkpointDraftSchema.parse(draft) };
}

export function askAtCheckpoint(draft: CheckpointDraft): Action {
  return record(checkpointOpened(draft), draft.feature);
}
