import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .addHelpText('after', example('harness skip --id c42'))
    .action(({ id }: { id?: string }) =>
      steer(projectOf(command), { type: 'answer', id: id ?? null, choice: 'skip', text: '', unattended: false }),
    );
}
