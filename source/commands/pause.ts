import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .addHelpText('after', example('harness pause', 'harness resume'))
    .action(() => steer(projectOf(command), { type: 'pause', paused: true }));
}
