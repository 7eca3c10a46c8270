import type { EventOf } from '../../model/events.ts';
import type { Identity } from '../../model/features.ts';
import { allPassed, describeRedGates } from '../../model/gates.ts';
import type { FeatureRecord, State } from '../../model/state.ts';
import { freshRecord } from './fresh.ts';
import { closeCheckpoints, grantRounds, type Handlers, recordOf, runOf, sendBack, settle } from './moves.ts';

/** An id that comes back under another title is another feature. */
function recordFor(state: State, identity: Identity): FeatureRecord {
  const known = state.features[identity.key];
  const isAnother = known?.title !== identity.title && ['queued', 'blocked', undefined].includes(known?.stage);
  if (isAnother) state.features[identity.key] = freshRecord(identity, state.at);
  return recordOf(state, identity.key);
}

function moveWork(record: FeatureRecord, change: { base?: string; commit: string }): void {
  if (record.work) Object.assign(record.work, change);
}

function sendBackConflicts(record: FeatureRecord, conflicts: string[]): void {
  record.green = false;
  record.idleRounds = 0;
  // Another feature caused the conflict, so fixing it costs this one no round.
  record.freeRounds += 1;
  sendBack(record, { from: 'conflict', text: conflicts.join('\n') });
}

function checkWork(state: State, event: EventOf<'work_checked'>): void {
  const { key, commit, tree, baseTree, rejection, gates, files, weakened, warnings } = event;
  const record = recordOf(state, key);
  moveWork(record, { commit });
  record.idleRounds = tree === (record.tree ?? baseTree) ? record.idleRounds + 1 : 0;
  Object.assign(record, { tree, gates, files, weakened, green: !rejection && allPassed(gates) });
  record.warnings = [...new Set([...record.warnings, ...warnings])];
  if (record.green) record.stage = 'peter';
  else sendBack(record, rejection ?? { from: 'gates', text: describeRedGates(gates) });
}

export const featureHandlers = {
  feature_taken(state, event) {
    const run = runOf(state);
    const record = recordFor(state, event);
    Object.assign(record, { lane: event.lane, lastLane: event.lane, endedAt: null });
    if (record.stage === 'queued') {
      Object.assign(record, { stage: 'starting', fingerprint: event.fingerprint, blockedReason: null });
      if (!record.work) record.startedAt = state.at;
    }
    if (!run.features.includes(event.key)) run.features.push(event.key);
    if (run.phase === 'code') run.codeOutcome = null;
    closeCheckpoints(state, ({ cause }) => cause === 'phase');
  },

  feature_retried(state, event) {
    const record = recordFor(state, event);
    settle(state, record, 'queued');
    Object.assign(record, { published: null, blockedReason: null, fingerprint: event.fingerprint });
  },

  feature_started(state, { key, branch, base, commit, byHand, conflicts }) {
    const record = recordOf(state, key);
    grantRounds(record);
    Object.assign(record, { work: { branch, base, commit }, stage: byHand ? 'gates' : 'lucy' });
    Object.assign(record, { green: false, approval: null, landingCommit: null });
    if (conflicts.length > 0) sendBackConflicts(record, conflicts);
  },

  work_saved(state, { key, commit }) {
    const record = recordOf(state, key);
    moveWork(record, { commit });
    record.green = false;
  },

  work_checked: checkWork,

  review_voided(state, { key }) {
    Object.assign(recordOf(state, key), { stage: 'peter', review: null, approval: null, landingCommit: null });
    closeCheckpoints(state, ({ feature }) => feature === key);
  },

  work_rebased(state, { key, base, commit, conflicts }) {
    const record = recordOf(state, key);
    moveWork(record, { base, commit });
    record.landingCommit = null;
    if (conflicts.length > 0) sendBackConflicts(record, conflicts);
  },

  landing_gated(state, { key, gates }) {
    const record = recordOf(state, key);
    record.gates = gates;
    if (allPassed(gates)) return;
    record.green = false;
    sendBack(record, {
      from: 'gates',
      text: `Your work passed review, then failed on the tree that would land.\n\n${describeRedGates(gates)}`,
    });
  },

  landing_started(state, { key, commit }) {
    recordOf(state, key).landingCommit = commit;
  },

  feature_landed(state, { key }) {
    const record = recordOf(state, key);
    record.feedback = null;
    settle(state, record, 'landed');
  },

  feature_split(state, { key }) {
    const record = recordOf(state, key);
    settle(state, record, 'queued');
    state.features[key] = freshRecord(record, state.at);
  },

  feature_dropped(state, { key }) {
    const record = recordOf(state, key);
    settle(state, record, 'queued');
    record.published = 'pending';
  },

  feature_forgotten(state, { key }) {
    delete state.features[key];
  },

  status_published(state, { key, status }) {
    recordOf(state, key).published = status;
  },
} satisfies Partial<Handlers>;
