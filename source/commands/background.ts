import { once } from 'node:events';
import type { Command } from 'commander';
import { intentSchema } from '../engine/intent.ts';
import { EXIT, HarnessError, messageOf, UsageError } from '../errors.ts';
import { describeTerms } from '../reports/run-terms.ts';
import { projectOf } from './command-line.ts';
import type { StartReport } from './detach.ts';

import { launchRun } from './launch-run.ts';
import { interruptiblyExceptHangUp } from './terminal.ts';

/** The detached runner, which `--detach` and the TUI start. It is not for users to call. */
export function defineRunner(command: Command): void {
  command.action(async () => {
    if (!process.send) throw new UsageError('This is the background runner. Start it with `harness run --detach`.');
    const project = projectOf(command);
    const [message] = await once(process, 'message');
    const lines: string[] = [];
    const report = (start: StartReport) => process.connected && process.send?.(start, () => {});
    try {
      const reason = await interruptiblyExceptHangUp((interruption) =>
        launchRun(project, intentSchema.parse(message), {
          attended: true,
          interruption,
          tell: (line) => lines.push(line),
          attach(runner) {
            runner.journal.listeners.add(({ type }, { run }) => {
              if (type !== 'runner_started') return;
              const started = `Running in the background (pid ${process.pid}). \`harness tui\` shows it.`;
              report({
                exitCode: EXIT.finished,
                lines: [...lines, ...describeTerms(project, runner.settings.config, run?.options ?? {}), started],
              });
            });
          },
        }),
      );
      if (reason === null) report({ exitCode: EXIT.finished, lines: [...lines, 'There is nothing to resume.'] });
    } catch (error) {
      report({ exitCode: error instanceof HarnessError ? error.exitCode : EXIT.failed, lines: [messageOf(error)] });
      throw error;
    }
  });
}
