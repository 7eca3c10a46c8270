import type { Config } from '../config/schema.ts';
import { startProcess } from '../processes/start.ts';
import { type Notice, noticesOf } from '../reports/notices.ts';
import { agentEnvironment } from '../sandbox/environment.ts';
import type { Project } from '../storage/project.ts';
import type { Runner } from './runner.ts';

const TIMEOUT_MILLISECONDS = 10_000;

/** Calls the listener with whatever a user who is away would want to know, as it happens. */
export function onNotice({ journal, tasks, settings }: Runner, listener: (notice: Notice, at: number) => void): void {
  journal.listeners.add((entry, state, before) => {
    const { config } = settings;
    if (!config.notify.command && !config.notify.ntfy) return;
    for (const notice of noticesOf({ entry, state, before, board: tasks.board, config })) listener(notice, entry.at);
  });
}

/** Tells `notify.command` of each notice. Returns a wait for the commands under way. */
export function startNotifying(runner: Runner): () => Promise<unknown> {
  const sending = new Set<Promise<unknown>>();
  onNotice(runner, (notice, at) => {
    const sent = runNotifyCommand(runner.project, runner.settings.config, notice, at).finally(() =>
      sending.delete(sent),
    );
    sending.add(sent);
  });
  return () => Promise.all(sending);
}

/** Resolves with whether the command succeeded, or with null if there is none. */
export async function runNotifyCommand({ root }: Project, config: Config, notice: Notice, at: number) {
  if (!config.notify.command) return null;
  const { failed } = await startProcess(config.notify.command, [], {
    shell: true,
    cwd: root,
    env: agentEnvironment(config, null, process.env),
    detached: false,
    input: `${JSON.stringify({ ...notice, project: root, at: new Date(at).toISOString() })}\n`,
    stdout: 'ignore',
    stderr: 'ignore',
    timeout: TIMEOUT_MILLISECONDS,
  });
  return !failed;
}
