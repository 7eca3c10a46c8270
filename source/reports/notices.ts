// What a user who is away is told, by `notify.command`, the terminal and the phone alike.

import type { Config } from '../config/schema.ts';
import { toldOnce } from '../model/attention.ts';
import type { Board } from '../model/board.ts';
import { type Checkpoint, openCheckpoints } from '../model/checkpoints.ts';
import type { JournalEntry, StopReason } from '../model/events.ts';
import { plainResult } from '../model/plain-words.ts';
import { describeProposed } from '../model/proposed-checks.ts';
import type { Reply } from '../model/replies.ts';
import { type State, unfinishedRun } from '../model/state.ts';
import { attentionOf } from '../model/work-attention.ts';
import { asRunnerLeft } from '../pipeline/run/aside.ts';
import { budgetWarning } from '../pipeline/turns/budget.ts';
import { formatCounted, formatUsd, plural } from '../text/quantities.ts';
import { attentionLines } from './attention-text.ts';
import { describeOpenPoints } from './checkpoint-prompt.ts';
import { describeStop } from './run-status.ts';
import { statusJson } from './status.ts';

export type Notice = { message: string } & (
  | { type: 'checkpoint'; id: string; kind: string; feature: string | null | undefined; options: string[] }
  | { type: 'blocked'; feature: string | undefined }
  | { type: 'stopped' | 'finished'; reason: StopReason }
  | { type: 'budget_warning' | 'config' | 'limit' | 'test' }
);

interface Moment {
  entry: JournalEntry;
  state: State;
  before: State;
  board: Board;
  config: Config;
}

const lines = (...parts: (string | null | undefined | false)[]) => parts.filter(Boolean).join('\n');

export function* noticesOf({ entry, state, before, board, config }: Moment): Generator<Notice> {
  for (const checkpoint of openCheckpoints(state)) {
    const { id, kind, feature, options } = checkpoint;
    if (id !== `c${entry.seq}`) continue;
    const message = describeQuestion(checkpoint, state);
    yield { type: 'checkpoint', id, kind, feature: feature && state.attempts[feature]?.id, options, message };
  }
  const warning = entry.type === 'usage_reported' && budgetWarning(before, state, config);
  if (warning) yield { type: 'budget_warning', message: warning };
  if (entry.type === 'config_refused') yield { type: 'config', message: entry.problem };
  if (entry.type === 'turn_failed' && entry.failure === 'limit') yield { type: 'limit', message: entry.message };
  if (entry.type === 'status_published' && entry.status === 'blocked') {
    const attempt = state.attempts[entry.key];
    yield { type: 'blocked', feature: attempt?.id, message: `${attempt?.id} is blocked: ${attempt?.blockedReason}` };
  }
  if (entry.type === 'runner_stopped' && before.runner?.worksOn !== 'pulls') {
    const ended = asRunnerLeft(state);
    const reason = ended.run?.life.stopReason ?? entry.reason;
    yield { type: unfinishedRun(ended) ? 'stopped' : 'finished', reason, message: describeEnd(reason, ended, board) };
  }
}

/** The title comes on the first line, and after it all that it takes to answer with no screen to look at. */
export function describeQuestion({ kind, feature, title, detail, options }: Checkpoint, state: State): string {
  const plan = kind === 'plan' ? state.run?.plan : null;
  const work = kind === 'feature' && feature !== null ? state.attempts[feature] : null;
  return lines(
    title,
    detail,
    plan?.draft && describeDraft(plan.draft),
    plan && describeOpenPoints(plan),
    work && `${plural(work.files.length, 'file')} changed: ${plainResult(work).words}.`,
    ...(work ? attentionLines(toldOnce(attentionOf(work))) : []),
    ...options.map((option, index) => `${index + 1}. ${option}`),
  );
}

/** Approving adopts the proposed commands, so they come first, where no cut can take them. */
function describeDraft(draft: Reply<'robin'>): string {
  return lines(describeProposed(draft), ...draft.sprint.features.map(({ title }) => `- ${title}`));
}

/** Why the run stopped comes on the first line, and after it the counts. */
export function describeEnd(reason: StopReason, state: State, board: Board | null): string {
  const { features, attention, usage, pull_requests, next_action } = statusJson(state, board, null);
  const counts = [
    `${features.completed} of ${plural(features.total, 'feature')} completed`,
    features.blocked > 0 && `${features.blocked} blocked`,
    attention.length > 0 && `${attention.length} to look at`,
    `${formatCounted(usage)} tokens`,
    usage.usd !== null && formatUsd(usage.usd),
  ];
  return lines(
    describeStop(reason, features.blocked),
    `${counts.filter(Boolean).join(', ')}.`,
    ...pull_requests.map(({ url }) => url),
    unfinishedRun(state) && next_action && `Next: ${next_action}`,
  );
}
