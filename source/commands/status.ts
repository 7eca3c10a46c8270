import { type Command, Option } from 'commander';
import { readSnapshot, readStanding } from '../client/snapshot.ts';
import { statusJson, tmuxSegment } from '../reports/status.ts';
import { example, projectOf } from './command-line.ts';
import { print, printJson } from './terminal.ts';

export const commands = { status: defineStatus };

function defineStatus(command: Command): void {
  command
    .option('--json', 'for scripts')
    .addOption(new Option('--tmux', 'one segment for a status line').conflicts('json'))
    .option('--board <file>', 'the task file (default: found in the project)')
    .addHelpText('after', example('harness status', 'harness status --json'))
    .action(async (flags: { json?: boolean; tmux?: boolean; board?: string }) => {
      const project = projectOf(command);
      if (!flags.json && !flags.tmux) {
        const { summarise } = await import('../reports/summary.ts');
        return print(summarise(await readSnapshot(project, flags, { readsReceipts: false })));
      }
      const { state, board, pid } = await readStanding(project, flags, { readsReceipts: false });
      const status = statusJson(state, board, pid);
      return flags.json ? printJson(status) : print(tmuxSegment(status));
    });
}
