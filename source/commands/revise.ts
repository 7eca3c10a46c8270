import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .argument('<text>', 'what to change')
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .addHelpText('after', example('harness revise "Keep the old flag as an alias"'))
    .action((text: string, { id }: { id?: string }) =>
      steer(projectOf(command), { type: 'answer', id: id ?? null, choice: 'revise', text, unattended: false }),
    );
}
