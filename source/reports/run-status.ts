import type { Board } from '../model/board.ts';
import { choicesAt, openCheckpoints, takesText } from '../model/checkpoints.ts';
import type { StopReason } from '../model/events.ts';
import { readyFeatures, statusOf, unfinishedFeatures } from '../model/features.ts';
import type { Phase, RunOptions } from '../model/options.ts';
import { openPulls } from '../model/pulls.ts';
import type { State, Wait } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { pasteable } from '../text/names.ts';

export function phaseOf({ run }: State): Phase | 'idle' | 'done' {
  if (!run) return 'idle';
  return run.life.status !== 'finished' || run.life.stopReason === 'tests_failed' ? run.phase : 'done';
}

/** The providers that may not be called yet. */
export function activeWaits(state: State, now: number): ({ provider: string } & Wait)[] {
  return Object.entries(state.waits).flatMap(([provider, wait]) => (wait.until > now ? [{ provider, ...wait }] : []));
}

/** `alive`: a process holds the lock. */
export function runnerStatus(state: State, alive: boolean): 'running' | 'waiting' | 'paused' | 'stopped' {
  if (!alive) return 'stopped';
  if (state.steps.length > 0) return 'running';
  if (state.runner?.paused) return 'paused';
  const holding = openCheckpoints(state).filter(({ cause }) => cause !== 'terms');
  return holding.length + activeWaits(state, state.at).length > 0 ? 'waiting' : 'running';
}

export function stopReasonOf({ run, runner }: State, alive: boolean): StopReason | null {
  if (!run) return null;
  return run.life.stopReason ?? (runner && !alive ? 'crashed' : null);
}

const STOP_REASONS: Record<StopReason, string> = {
  converged: 'The run has finished',
  exhausted_advance: 'The run has finished, with some work left over',
  exhausted_stop: 'The run stopped with work left',
  awaiting_merge: 'Features wait for pull requests to be merged',
  planned: 'The sprint is on the board',
  tests_failed: 'The test phase failed',
  checkpoint: 'Saved at a checkpoint',
  budget: 'A budget cap is reached',
  saved: 'Saved',
  interrupted: 'Interrupted',
  crashed: 'The runner died',
};

export function describeStop(reason: StopReason, blocked: number): string {
  return reason === 'exhausted_stop' && blocked > 0 ? 'Features are blocked' : STOP_REASONS[reason];
}

/** The command that moves things on; null while a runner is getting on by itself. */
export function nextCommand(state: State, board: Board | null, alive: boolean): string | null {
  const [checkpoint] = openCheckpoints(state);
  if (checkpoint) {
    const choice = choicesAt(checkpoint)[0]?.choice ?? 'approve';
    const text = choice === 'revise' ? ' "NOTE"' : ` --answer ${checkpoint.kind === 'budget' ? 'AMOUNT' : '"TEXT"'}`;
    return `harness ${choice}${takesText(checkpoint, choice) ? text : ''}`;
  }
  if (alive) return state.runner?.paused ? 'harness resume' : null;

  const change = state.run?.options.change && state.attempts[state.run.options.feature ?? ''];
  if (change && change.stage === 'blocked' && !(change.key in state.steering.dropped))
    return `harness retry ${pasteable(change.id, 'ID')}`;

  const hasWork = board !== null && readyFeatures(board, state).length > 0;
  const unfinished = unfinishedRun(state) !== null;
  const isFollowable = openPulls(state).length > 0;
  if (state.run?.life.stopReason === 'awaiting_merge' && isFollowable && !hasWork) return 'harness follow';
  if (unfinished && (hasWork || state.run?.life.stopReason !== 'exhausted_stop')) return 'harness resume';
  const { branch = null, pullRequests = null } = state.run?.options ?? {};
  if (isFollowable && !hasWork && !unfinished) return 'harness follow';
  if (hasWork && state.run && pullRequests) return `harness code ${pullFlags(state.run.options)}`;
  if (hasWork) return branch === null ? 'harness code' : `harness code --branch ${pasteable(branch, 'NAME')}`;
  const left = board ? unfinishedFeatures(board, state) : [];
  const blocked = left.find((feature) => statusOf(feature, state) === 'blocked');
  if (blocked) return `harness retry ${pasteable(blocked.id, 'ID')}`;
  if (left.some(({ fault }) => fault)) return 'harness validate';
  if (unfinished && left.length === 0 && state.run?.options.phases.includes('test')) return 'harness resume';
  return state.run?.life.stopReason === 'tests_failed' ? 'harness logs test' : 'harness run "IDEA"';
}

function pullFlags({ pullRequests, issues, label }: RunOptions): string {
  const named = [
    ...issues.map((number) => `--issue ${number}`),
    ...(label === null ? [] : [`--label ${pasteable(label, 'NAME')}`]),
  ];
  return [...named, ...(pullRequests === 'one' ? ['--pr'] : [])].join(' ') || '--pr-each';
}
