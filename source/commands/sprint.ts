import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { addRunFlags, type RunFlags } from './run-flags.ts';
import { startRun } from './start-run.ts';

export function define(command: Command): void {
  addRunFlags(command.argument('[requirements]', 'what the sprint should deliver'), 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness sprint "Add tags, and search by tag"'))
    .action((idea: string | undefined, flags: RunFlags) =>
      startRun(projectOf(command), 'start', flags, { phases: ['plan'], planMode: 'quick', idea: idea?.trim() || null }),
    );
}
