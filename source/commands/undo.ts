import type { Command } from 'commander';
import { UsageError } from '../errors.ts';
import { landedWithDependents } from '../model/features.ts';
import { oneLine } from '../text/printable.ts';
import { oneFeature } from '../workflow/decide.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { steer } from './send.ts';
import { confirm, tell } from './terminal.ts';

export function define(command: Command): void {
  command
    .argument('<id>', 'the landed feature')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example('harness undo s1-feat-003'))
    .action(async (id: string, { yes }: { yes?: boolean }) => {
      const project = projectOf(command);
      const { state, board } = await readStanding(project, {});
      if (!board) throw new UsageError('There is no board here, so there is nothing to undo.');
      const { key } = oneFeature(board, id);
      const records = landedWithDependents(board, state, key);
      if (records.some((record) => record.key === key)) {
        tell(
          `This reverts and reopens:\n${records.map((record) => `  ${oneLine(`${record.id} ${record.title}`)}`).join('\n')}`,
        );
        if (!(await confirm('Undo them?', yes))) return tell('Nothing was changed.');
      }
      return steer(project, { type: 'undo', feature: key });
    });
}
