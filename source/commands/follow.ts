import type { Command } from 'commander';
import { followPulls } from '../engine/pulls/follow.ts';
import { readyIssues } from '../engine/pulls/ready-issues.ts';
import type { Runner } from '../engine/runner.ts';
import { narrate } from '../reports/narration.ts';
import { oneLine } from '../text/printable.ts';
import { example, projectOf } from './command-line.ts';
import { addRunFlags, optionsFrom, type RunFlags } from './run-flags.ts';
import { refuseInsideTurn } from './send.ts';
import { interruptibly, print, tell } from './terminal.ts';
import { withPhone } from './with-phone.ts';

export const commands = { follow: defineFollow, issues: defineIssues };

function defineIssues(command: Command): void {
  command
    .requiredOption('--label <name>', 'of the open issues that have this label')
    .option('--json', 'print their numbers as one array, as for a CI matrix')
    .addHelpText('after', example('harness issues --label agent --json'))
    .action(async ({ label, json }: { label: string; json?: boolean }) => {
      const issues = await readyIssues(projectOf(command), label, tell);
      if (json) print(JSON.stringify(issues.map(({ number }) => number)));
      else for (const { number, title } of issues) print(`#${number}  ${oneLine(title)}`);
    });
}

function defineFollow(command: Command): void {
  addRunFlags(command.option('--once', 'make one pass, and exit'), 'caps')
    .addHelpText('after', example('harness follow', 'harness follow --once --budget 8M'))
    .action(async (flags: RunFlags) => {
      refuseInsideTurn();
      const project = projectOf(command);
      const request = { once: Boolean(flags.once), flags: optionsFrom(project, flags) };
      const attach = ({ journal, settings }: Runner) =>
        journal.listeners.add((entry, state, before) => {
          for (const line of narrate(entry, state, before, settings.config)) tell(line);
        });
      process.exitCode = await interruptibly((interruption) =>
        withPhone(project, { attended: false, interruption, attach, tell }, (host) =>
          followPulls(project, request, host),
        ),
      );
    });
}
