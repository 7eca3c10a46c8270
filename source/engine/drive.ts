import { watch } from 'chokidar';
import type { StopReason } from '../model/events.ts';
import { keepAwake } from '../processes/keep-awake.ts';
import { dataPaths } from '../storage/data-folder.ts';
import { serveRequests } from '../storage/inbox.ts';
import type { Action } from '../workflow/actions.ts';
import { runOf } from './jobs/lookups.ts';
import { respond } from './respond.ts';
import type { Runner } from './runner.ts';
import { Scheduler } from './scheduler.ts';
import { tidyUp } from './tidy-up.ts';

/** How often the board, the config and the clock are looked at when nothing else happens. */
const TICK_MILLISECONDS = 1000;
/** With nobody there to fix it, a board that stays broken this long is not just half saved. */
const BROKEN_BOARD_MILLISECONDS = 5000;

/** Works on a started run until it finishes, is told to stop, or can only wait for a person who is not there. */
export async function drive(runner: Runner, interruption: AbortSignal): Promise<StopReason> {
  let alarm = Promise.withResolvers<void>();
  const wake = () => alarm.resolve();
  const scheduler = new Scheduler(runner, wake);
  const watcher = watch(dataPaths(runner.project).inbox, { ignoreInitial: true }).on('add', wake).on('error', wake);
  const allowSleep = keepAwake();
  runner.listeners.add(wake);
  interruption.addEventListener('abort', wake);

  let reason: StopReason | null = null;
  let boardSeenAt = Date.now();
  try {
    while (reason === null) {
      alarm = Promise.withResolvers();
      if (runner.fatal) throw runner.fatal;
      catchUp(runner);
      reason = serveInbox(runner) ?? (interruption.aborted ? 'interrupted' : null);
      if (reason !== null) break;

      const pending = scheduler.advance();
      const { boardError } = runner.sources;
      if (!boardError) boardSeenAt = Date.now();
      else if (scheduler.isIdle && !runOf(runner).attended && Date.now() - boardSeenAt > BROKEN_BOARD_MILLISECONDS)
        throw boardError;
      if (scheduler.isIdle && !boardError) reason = reasonToStop(runner, pending);

      const timer = setTimeout(wake, TICK_MILLISECONDS);
      if (reason === null) await alarm.promise;
      clearTimeout(timer);
    }
  } finally {
    await Promise.all([scheduler.abortAll(), watcher.close()]);
    allowSleep();
    if (!runner.fatal) {
      await tidyUp(runner, runOf(runner).finishedAt !== null || reason === 'exhausted_stop');
      runner.record({ type: 'runner_stopped', reason: reason ?? 'saved' });
    }
  }
  return runOf(runner).stopReason ?? reason;
}

function catchUp(runner: Runner): void {
  const { state, sources, journal } = runner;
  const { options } = runOf(runner);
  journal.restore();
  // With --vcs off Lucy edits the checkout itself, so the config that judges her is the one read at the start.
  if (options.vcs !== 'off') sources.refreshConfig();
  const alarms = [options.until ?? 0, ...Object.values(state.waits).map(({ until }) => until)];
  if (alarms.some((time) => state.at < time && time <= Date.now())) runner.record({ type: 'time_passed' });
}

function serveInbox(runner: Runner): StopReason | null {
  let reason: StopReason | null = null;
  serveRequests(runner.project, (request) => {
    if (request.type !== 'stop') return respond(runner, request);
    reason = 'saved';
    return { ok: true, message: 'Stopping.' };
  });
  return reason;
}

/** With no job under way: why the runner should leave, or null if it has something to wait for. */
function reasonToStop(runner: Runner, pending: Action[]): StopReason | null {
  const { finishedAt, stopReason, attended, paused } = runOf(runner);
  const { checkpoints } = runner.state;
  if (finishedAt !== null) return stopReason;
  const stop = pending.find((action) => action.type === 'stop');
  if (stop) return stop.reason;
  if (attended || paused || pending.length > 0) return null;
  return checkpoints.some(({ kind }) => kind === 'budget') ? 'budget' : 'checkpoint';
}
