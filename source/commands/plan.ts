import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { addRunFlags, type RunFlags } from './run-flags.ts';
import { requireIdea, startRun } from './start-run.ts';

export function define(command: Command): void {
  addRunFlags(command.argument('[idea]', 'what to build'), 'plan', 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness plan "Export reports as CSV" --reference notes/export.md'))
    .action(async (given: string | undefined, flags: RunFlags) => {
      const project = projectOf(command);
      const { run } = (await readStanding(project, flags)).state;
      if (!given && run?.phase === 'plan' && run.finishedAt === null) return startRun(project, 'resume', flags);
      return startRun(project, 'start', flags, { phases: ['plan'], idea: await requireIdea(given, flags) });
    });
}
