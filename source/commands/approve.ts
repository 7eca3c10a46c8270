import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .option('--answer <text>', 'the answer to a question, or the amount to raise a cap by')
    .option('--id <id>', 'which checkpoint (default: the oldest)')
    .option('--all', 'and do not ask again: the rest of the run is unattended')
    .addHelpText('after', example('harness approve', 'harness approve --answer 500k'))
    .action(({ id, answer, all }: { id?: string; answer?: string; all?: boolean }) =>
      steer(projectOf(command), {
        type: 'answer',
        id: id ?? null,
        choice: 'approve',
        text: answer ?? '',
        unattended: Boolean(all),
      }),
    );
}
