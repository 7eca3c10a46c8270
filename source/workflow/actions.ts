import type { FeatureStatus } from '../model/board.ts';
import type { CheckpointDraft } from '../model/checkpoints.ts';
import type { Event, StopReason } from '../model/events.ts';
import type { Persona } from '../model/replies.ts';
import { checkpointDraftSchema } from '../model/schemas.ts';

/** Planning, testing and the first gates use this lane, since no feature is at work then. */
export const RUN_LANE = 1;
/** Undo has its own, since features may be. */
export const SPARE_LANE = 0;

export interface Turn {
  type: 'turn';
  persona: Persona;
  feature: string | null;
  round: number;
  lane: number;
  provider: string;
}

/** Work that takes time, and ends in events. */
export type Job =
  | Turn
  | { type: 'start' | 'check' | 'land' | 'split'; feature: string; lane: number }
  | { type: 'publish'; feature: string; status: FeatureStatus }
  | { type: 'reconcile'; feature: string }
  | { type: 'baseline' | 'sprint_gates' | 'undo'; lane: number }
  | { type: 'end_code'; outcome: 'converged' | 'exhausted_advance' }
  | { type: 'save_sprint' | 'add_fixes' };

export type Action =
  | Job
  /** A decision, which needs only to be journalled. */
  | { type: 'record'; event: Event; feature: string | null }
  | { type: 'wait'; until: number }
  | { type: 'stop'; reason: StopReason };

export function journal(event: Event, feature: string | null = null): Action {
  return { type: 'record', event, feature };
}

export function checkpointOpened(draft: CheckpointDraft): Event {
  return { type: 'checkpoint_opened', checkpoint: checkpointDraftSchema.parse(draft) };
}

export function ask(draft: CheckpointDraft): Action {
  return journal(checkpointOpened(draft), draft.feature);
}

/** What an action needs to itself. It starts only when no job under way holds any of these. */
export function claimsOf(action: Action): string[] {
  const claims: string[] = [];
  if ('feature' in action && action.feature !== null) claims.push(`feature ${action.feature}`);
  if ('lane' in action) claims.push(`lane ${action.lane}`);
  if (['land', 'undo', 'sprint_gates', 'end_code', 'save_sprint', 'add_fixes'].includes(action.type))
    claims.push('target');
  return claims;
}
