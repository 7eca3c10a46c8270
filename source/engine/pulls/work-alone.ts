import { UsageError } from '../../errors.ts';
import type { StopReason } from '../../model/events.ts';
import type { RunOptions } from '../../model/options.ts';
import type { PullNews } from '../../model/pull-events.ts';
import { runOptionsSchema } from '../../model/schemas.ts';
import { runOf } from '../../model/state.ts';
import { eventsFor } from '../../pipeline/pulls/news.ts';
import type { Project } from '../../storage/project.ts';
import { createBoard } from '../../tasks/edit-board.ts';
import { findBoard } from '../../tasks/find-board.ts';
import type { Journal } from '../journal.ts';
import { checkRoutes, type Host } from '../launch.ts';
import { latestOptions } from '../load-history.ts';
import { runLoop } from '../loop.ts';
import { startNotifying } from '../notify.ts';
import { Runner } from '../runner.ts';
import { withLock, withRunner } from '../with-lock.ts';
import { issuesFile } from './checkout-board.ts';
import type { Connection } from './connection.ts';

interface Errand {
  connection: Connection;
  news: PullNews[];
  flags: Partial<RunOptions>;
}

/** Does the follow-ups under the latest run's terms and budget, and none of its own work. Null if the lock is held. */
export function workAlone(project: Project, { connection, news, flags }: Errand, host: Host) {
  return withLock(project, (journal): Promise<StopReason> => {
    const board = latestOptions(project, journal.state).board ?? findBoard(project.root) ?? emptyBoard(project);
    // Like a run with `--pr-each`, this has no branch to land on, whatever the latest run had.
    const options = runOptionsSchema.parse({
      ...{ ...latestOptions(project, journal.state), ...flags, board },
      ...{ phases: ['code'], survey: false, vcs: 'git', branch: null, pullRequests: 'each' },
    });
    return withRunner(new Runner(project, journal, options, null, connection), async (runner) => {
      const { settings } = runner;
      await checkRoutes(project, settings.config, options);
      if (settings.lostTerms.length > 0)
        throw new UsageError(
          `The run's terms are not stored in full (${settings.lostTerms.join(', ')}). Put the file back.`,
        );
      await connection.remote.fetchBase(host.interruption);
      await runner.openWorkspace();
      host.attach(runner);
      const notificationsSent = startNotifying(runner);
      takeFlags(journal, flags);
      settings.terms.begin('resume');
      journal.record({ type: 'following_started', alone: true });
      for (const event of eventsFor(news, journal.state, settings.config)) journal.record(event);
      // `runLoop` returns why the saved run stopped, so this runner's own reason is read from its last event.
      let reason: StopReason = 'converged';
      journal.listeners.add((entry) => {
        if (entry.type === 'runner_stopped') reason = entry.reason;
      });
      await runLoop(runner, host.interruption).finally(notificationsSent);
      return reason;
    });
  });
}

/** A runner needs a board, though follow-ups are on none. */
function emptyBoard(project: Project): string {
  createBoard(issuesFile(project), { name: 'Issues', description: '' });
  return issuesFile(project);
}

function takeFlags(journal: Journal, flags: Partial<RunOptions>): void {
  // `reset --all` leaves pull requests with no run to count their spend.
  if (!journal.state.run) {
    journal.record({ type: 'run_started', options: runOptionsSchema.parse({ phases: ['code'] }) });
    journal.record({ type: 'run_finished', reason: 'converged' });
  }
  const { options, life } = runOf(journal.state);
  // The `--until` time of a finished run must not stop the follow-ups that come later.
  const changes = { ...(life.status === 'finished' && options.until !== null && { until: null }), ...flags };
  if (Object.keys(changes).length > 0) journal.record({ type: 'options_changed', options: { ...options, ...changes } });
}
