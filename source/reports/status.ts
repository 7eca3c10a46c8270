import { toldOnce } from '../model/attention.ts';
import type { Board } from '../model/board.ts';
import { isFeatureHeld, openCheckpoints } from '../model/checkpoints.ts';
import { countFeatures, readyFeatures } from '../model/features.ts';
import { pullLinkJson } from '../model/pulls.ts';
import { attentionInRun } from '../model/run-attention.ts';
import type { State } from '../model/state.ts';
import { oneLine } from '../text/printable.ts';
import { formatCounted } from '../text/quantities.ts';
import { nextCommand, phaseOf, runnerStatus, stopReasonOf } from './run-status.ts';
import { usageJson } from './spend.ts';

/** `pid` is the live runner's, if there is one. */
export function statusJson(state: State, board: Board | null, pid: number | null) {
  const alive = pid !== null;
  const checkpoints = openCheckpoints(state).map(({ id, kind, feature, title, detail, options }) => ({
    id,
    kind,
    feature: feature === null ? null : (state.attempts[feature]?.id ?? feature),
    title,
    detail,
    options,
  }));
  const isAtWork = (key: string) => alive && (state.attempts[key]?.lane != null || isFeatureHeld(state, key));
  return {
    version: 1,
    phase: phaseOf(state),
    runner: runnerStatus(state, alive),
    pid,
    features: countFeatures(board, state),
    attention: toldOnce(attentionInRun(state, board)),
    next_feature: (board && readyFeatures(board, state).find(({ key }) => !isAtWork(key))?.id) ?? null,
    usage: usageJson(state.run?.spend),
    checkpoint: checkpoints[0] ?? null,
    checkpoints,
    pull_requests: state.pulls.flatMap(({ opened, features }) =>
      opened ? [{ ...pullLinkJson(opened), features: features.map(({ id }) => id) }] : [],
    ),
    stop_reason: stopReasonOf(state, alive),
    next_action: nextCommand(state, board, alive),
  };
}

export type StatusJson = ReturnType<typeof statusJson>;

/** One status-line segment. It holds no text of a user's or an agent's, so nothing in it can be a tmux format. */
export function tmuxSegment({ phase, runner, features, usage, checkpoint, stop_reason }: StatusJson): string {
  const standing = checkpoint ? `needs you: ${checkpoint.kind}` : (stop_reason === 'crashed' && 'died') || runner;
  const parts = [
    'harness',
    phase,
    `${features.completed}/${features.total}`,
    formatCounted(usage),
    phase !== 'done' && standing,
  ];
  return oneLine(parts.filter(Boolean).join(' '));
}
