import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { addRunFlags, type RunFlags } from './run-flags.ts';
import { startRun } from './start-run.ts';

export function define(command: Command): void {
  addRunFlags(command, 'code', 'rounds', 'lanes', 'agents', 'output')
    .addHelpText('after', example('harness code --parallel 3 --budget 2M', 'harness code --feature s1-feat-004'))
    .action((flags: RunFlags) =>
      startRun(projectOf(command), 'start', flags, { phases: flags.plan ? ['plan', 'code'] : ['code'] }),
    );
}
