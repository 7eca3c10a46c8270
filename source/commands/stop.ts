import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command.addHelpText('after', example('harness stop')).action(() => steer(projectOf(command), { type: 'stop' }));
}
