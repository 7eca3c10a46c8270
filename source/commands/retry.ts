import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .argument('<id>', 'the feature')
    .addHelpText('after', example('harness retry s1-feat-004'))
    .action((feature: string) => steer(projectOf(command), { type: 'retry', feature }));
}
