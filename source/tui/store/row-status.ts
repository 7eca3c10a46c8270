import type { Evidence, StageName } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { openCheckpoints } from '../../model/checkpoints.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { totalLines } from '../../model/gaps.ts';
import { plainResult } from '../../model/plain-words.ts';
import { personaName } from '../../model/replies.ts';
import { counted } from '../../model/usage.ts';
import { formatCounted, formatDuration } from '../../text/quantities.ts';
import { roleOf, type ThemeRole } from '../theme.ts';
import { listingOf } from './listing.ts';
import { runningSteps } from './selectors.ts';
import type { AppState } from './state.ts';

/** What the board says of a feature. A mark and words both tell its state, so that no colour has to. */
interface RowStatus {
  mark: string;
  markRole: ThemeRole;
  words: string;
  role: ThemeRole;
  /** Why it is blocked. */
  reason: string;
  pull: string;
  /** The changed lines that its tests run, such as 41/44. */
  lines: string;
  /** How long the work took. A feature with a proof shows its lines instead. */
  time: string;
  tokens: string;
}

/** Who is about to act, between one step and the next. */
const ACTOR_IN: Partial<Record<StageName, string>> = {
  start: 'starting',
  implement: 'lucy',
  check: 'gates',
  prove: 'proof',
  review: 'peter',
  deliver: 'landing',
};
const AWAITED_NAMED = 2;

export function rowStatusOf(app: AppState, feature: Feature): RowStatus {
  const work = workOn(app, feature.key);
  const tokens = work && counted(work.spend) > 0 ? formatCounted(work.spend) : '';
  const plain = {
    mark: '○',
    markRole: 'muted',
    words: '',
    role: 'muted',
    reason: '',
    pull: '',
    lines: '',
    time: '',
  } as const;
  return { ...plain, tokens, ...particulars(app, feature, work) };
}

function particulars(app: AppState, feature: Feature, work: Evidence | undefined): Partial<RowStatus> {
  const status = statusOf(feature, app.state);
  const landed = work?.stage === 'landed' ? describeLanded(work) : {};
  if (status === 'completed') return { mark: '✓', markRole: 'good', ...landed };
  if (work?.stage === 'landed' && work.pullRequest) return { mark: '●', ...landed };
  if (feature.held) return { mark: '−', words: feature.cancelled ? 'cancelled' : 'on hold' };
  if (openCheckpoints(app.state).some((checkpoint) => checkpoint.feature === feature.key))
    return { mark: '◆', markRole: 'warning', words: 'needs you', role: 'warning' };
  if (feature.fault || status === 'blocked') {
    const reason = feature.fault ?? work?.blockedReason ?? feature.blockedReason ?? '';
    return {
      mark: '✗',
      markRole: 'bad',
      words: feature.fault ? 'cannot run' : 'blocked',
      role: 'removed',
      reason,
      tokens: '',
    };
  }
  if (status === 'in_progress') return describeWork(app, feature, work);

  const { completed, shortIds } = listingOf(app);
  const awaited = feature.dependencies.filter((key) => !completed.has(key)).map((key) => shortIds.get(key));
  const more = awaited.length > AWAITED_NAMED ? '…' : '';
  return awaited.length > 0 ? { words: `after ${awaited.slice(0, AWAITED_NAMED).join(', ')}${more}` } : {};
}

function describeLanded(work: Evidence): Partial<RowStatus> {
  const { proof, pullRequest, startedAt, endedAt } = work;
  const { brief, isGood } = plainResult(work);
  const { run, changed } = totalLines(proof?.lines ?? []);
  return {
    words: brief,
    role: isGood ? 'muted' : 'warning',
    pull: pullRequest ? `#${pullRequest.number} ${pullRequest.state}` : '',
    ...(changed > 0 && { lines: `${run}/${changed}` }),
    ...(!proof && { time: formatDuration((endedAt ?? startedAt) - startedAt) }),
  };
}

function describeWork(app: AppState, feature: Feature, work: Evidence | undefined): Partial<RowStatus> {
  const step = runningSteps(app).find((running) => running.feature === feature.key);
  const stepActor = step && work?.stage === 'prove' ? 'proof' : step?.actor;
  const actor = stepActor ?? (app.alive && work ? (ACTOR_IN[work.stage] ?? work.stage) : 'stopped');
  const name = roleOf(actor) === 'gates' ? actor : personaName(actor);
  const round = step?.round ?? work?.round;
  const doing = { mark: '●', words: round ? `${name} r${round}` : name };
  if (!step || !work) return doing;
  return { ...doing, markRole: 'accent', role: roleOf(actor), time: formatDuration(app.now - work.startedAt) };
}
