import type { Config } from '../config/schema.ts';
import { openCheckpoints } from '../model/checkpoints.ts';
import type { JournalEntry } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { budgetWarning } from '../pipeline/turns/budget.ts';
import { startProcess } from '../processes/start.ts';
import { describeStop } from '../reports/run-status.ts';
import { agentEnvironment } from '../sandbox/environment.ts';
import type { Runner } from './runner.ts';

const TIMEOUT_MILLISECONDS = 10_000;

/** Tells `notify.command` what a user who is away would want to know. Returns a wait for the commands under way. */
export function startNotifying(runner: Runner): () => Promise<unknown> {
  const sending = new Set<Promise<unknown>>();
  runner.journal.listeners.add((entry, state, before) => {
    const { project } = runner;
    const { config } = runner.settings;
    if (!config.notify.command) return;
    for (const notice of noticesOf(config, entry, state, before)) {
      const sent = startProcess(config.notify.command, [], {
        shell: true,
        cwd: project.root,
        env: agentEnvironment(config, null, process.env),
        detached: false,
        input: `${JSON.stringify({ ...notice, project: project.root, at: new Date(entry.at).toISOString() })}\n`,
        stdout: 'ignore',
        stderr: 'ignore',
        timeout: TIMEOUT_MILLISECONDS,
      }).finally(() => sending.delete(sent));
      sending.add(sent);
    }
  });
  return () => Promise.all(sending);
}

function* noticesOf(config: Config, entry: JournalEntry, state: State, before: State) {
  for (const { id, kind, feature, title } of openCheckpoints(state)) {
    if (id === `c${entry.seq}`)
      yield { type: 'checkpoint', id, kind, feature: feature && state.attempts[feature]?.id, message: title };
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
    const reason = state.run?.life.stopReason ?? entry.reason;
    const message = describeStop(
      reason,
      Object.values(state.attempts).filter(({ stage }) => stage === 'blocked').length,
    );
    yield { type: unfinishedRun(state) ? 'stopped' : 'finished', reason, message };
  }
}
