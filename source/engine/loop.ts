import { watch } from 'chokidar';
import { checkpointsOf } from '../model/checkpoints.ts';
import type { StopReason } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { runOf, unfinishedRun } from '../model/state.ts';
import type { Action } from '../pipeline/actions.ts';
import { keepAwake } from '../processes/keep-awake.ts';
import { dataPaths } from '../storage/data-folder.ts';
import { serveRequests } from '../storage/inbox.ts';
import { respond } from './respond.ts';
import type { Runner } from './runner.ts';
import { Scheduler } from './scheduler.ts';
import { tidyUp } from './wind-down.ts';

/** How often the board, the config and the clock are looked at when nothing else happens. */
const TICK_MILLISECONDS = 1000;
/** A board that stays broken this long is not just half saved, so a runner that nobody attends gives up. */
const BROKEN_BOARD_MILLISECONDS = 5000;

/** Works on a started run until it finishes, is told to stop, or can only wait for a person who is not there. */
export async function runLoop(runner: Runner, interruption: AbortSignal): Promise<StopReason> {
  const { project, journal, tasks, services } = runner;
  let alarm = Promise.withResolvers<void>();
  const wake = () => alarm.resolve();
  const scheduler = new Scheduler(services, wake);
  const watcher = watch(dataPaths(project).inbox, { ignoreInitial: true }).on('add', wake).on('error', wake);
  const allowSleep = keepAwake();
  journal.listeners.add(wake);
  interruption.addEventListener('abort', wake);

  let reason: StopReason | null = null;
  let runReason: StopReason | null = null;
  let boardSeenAt = Date.now();
  try {
    while (reason === null) {
      alarm = Promise.withResolvers();
      if (journal.fatal) throw journal.fatal;
      catchUp(runner);
      reason = serveInbox(runner) ?? (interruption.aborted ? 'interrupted' : null);
      if (reason !== null) break;

      const listed = scheduler.advance();
      const { error } = tasks;
      if (!error) boardSeenAt = Date.now();
      else if (
        scheduler.isIdle &&
        !journal.state.runner?.attended &&
        Date.now() - boardSeenAt > BROKEN_BOARD_MILLISECONDS
      )
        throw error;
      if (scheduler.isIdle && !error) reason = reasonToStop(journal.state, listed);

      const timer = setTimeout(wake, TICK_MILLISECONDS);
      if (reason === null) await alarm.promise;
      clearTimeout(timer);
    }
  } finally {
    await Promise.all([scheduler.stop(), watcher.close()]);
    allowSleep();
    if (!journal.fatal) {
      await runner.settings.terms.settle();
      await tidyUp(services, !unfinishedRun(journal.state) || reason === 'exhausted_stop');
      // Once the runner has stopped, a saved run may take this one's place.
      runReason = runOf(journal.state).life.stopReason;
      journal.record({ type: 'runner_stopped', reason: reason ?? 'saved' });
    }
  }
  return runReason ?? reason;
}

/** Takes in what has changed outside the journal: its own file, the config and the clock. */
function catchUp({ state, settings, journal }: Runner): void {
  const { options } = runOf(state);
  journal.restore();
  settings.terms.look();
  const alarms = [options.until ?? 0, ...Object.values(state.waits).map(({ until }) => until)];
  if (alarms.some((time) => state.at < time && time <= Date.now())) journal.record({ type: 'time_passed' });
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
function reasonToStop(state: State, listed: Action[]): StopReason | null {
  const { life } = runOf(state);
  const { worksOn, attended, paused } = state.runner ?? {};
  if (worksOn === 'pulls') return listed.length > 0 ? null : 'converged';
  if (life.status === 'finished') return life.stopReason;
  const stop = listed.find((action) => action.type === 'stop');
  if (stop) return stop.reason;
  if (attended || paused || listed.length > 0) return null;
  return checkpointsOf(state).some(({ kind }) => kind === 'budget') ? 'budget' : 'checkpoint';
}
