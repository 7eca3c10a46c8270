import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { addRunFlags, type RunFlags } from './run-flags.ts';
import { startRun } from './start-run.ts';

export function define(command: Command): void {
  addRunFlags(command, 'test', 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness test --max-iterations 3 --escalate never'))
    .action((flags: RunFlags) => startRun(projectOf(command), 'start', flags, { phases: ['test'] }));
}
