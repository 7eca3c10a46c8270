import { readSnapshot, readStanding } from '../client/snapshot.ts';
import type { Intent } from '../engine/intent.ts';
import type { Runner } from '../engine/runner.ts';
import { EXIT, UsageError } from '../errors.ts';
import { termsCheckpoint } from '../model/checkpoints.ts';
import type { StopReason } from '../model/events.ts';
import { narrate } from '../reports/narration.ts';
import { describeOutlook, describeTerms } from '../reports/run-terms.ts';
import { summarise } from '../reports/summary.ts';
import type { Project } from '../storage/project.ts';
import { answerInline } from './inline/answer-checkpoints.ts';
import { launchRun } from './launch-run.ts';
import { hasTerminal, interruptiblyExceptHangUp, tell } from './terminal.ts';

const EXIT_CODES: Record<StopReason, number> = {
  converged: EXIT.finished,
  exhausted_advance: EXIT.finished,
  planned: EXIT.finished,
  tests_failed: EXIT.failed,
  crashed: EXIT.failed,
  exhausted_stop: EXIT.needsPerson,
  awaiting_merge: EXIT.needsPerson,
  checkpoint: EXIT.needsPerson,
  budget: EXIT.needsPerson,
  saved: EXIT.needsPerson,
  interrupted: EXIT.interrupted,
};

/** Returns the exit code. */
export async function runInForeground(
  project: Project,
  intent: Intent,
  { json = false, inline = hasTerminal() } = {},
): Promise<number> {
  const ended = new AbortController();
  const notes: string[] = [];
  let settings: Runner['settings'] | undefined;
  const attach = (runner: Runner) => {
    settings = runner.settings;
    runner.journal.listeners.add((entry, state, before) => {
      if (json) process.stdout.write(`${JSON.stringify(entry)}\n`);
      const terms =
        entry.type === 'runner_started' ? describeTerms(project, runner.settings.config, state.run?.options ?? {}) : [];
      const outlook = entry.type === 'runner_started' ? describeOutlook(runner.tasks.board, state) : [];
      for (const line of [...terms, ...outlook, ...narrate(entry, state, before, runner.settings.config)]) tell(line);
    });
    if (inline) answerInline(runner, ended.signal);
  };
  const reason = await interruptiblyExceptHangUp((interruption) =>
    launchRun(project, intent, {
      attended: inline,
      interruption,
      attach,
      tell(line) {
        notes.push(line);
        tell(line);
      },
    }),
  ).finally(() => ended.abort());

  // The config on disk may have been broken during the run.
  const overview = settings
    ? { ...(await readStanding(project)), config: settings.config }
    : await readSnapshot(project);
  if (reason === null && !overview.state.run) {
    if (notes.length > 0) return EXIT.finished;
    throw new UsageError('There is no run to resume. `harness code` or `harness run "IDEA"` starts one.');
  }
  tell(`\n${summarise(overview, { progress: false })}`);
  const code = EXIT_CODES[reason ?? overview.state.run?.life.stopReason ?? 'converged'];
  return code === EXIT.finished && termsCheckpoint(overview.state) ? EXIT.needsPerson : code;
}
