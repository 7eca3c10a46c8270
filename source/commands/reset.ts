import { relative } from 'node:path';
import { type Command, Option } from 'commander';
import { whileStopped } from '../engine/hold.ts';
import { PHASES, type Phase } from '../model/options.ts';
import { dataPaths } from '../storage/data-folder.ts';
import { backUp, moveToTrash } from '../storage/trash.ts';
import { holdSprint } from '../tasks/edit-board.ts';
import { progressFile } from '../tasks/progress.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { refuseInsideTurn } from './send.ts';
import { confirm, tell } from './terminal.ts';

export function define(command: Command): void {
  command
    .addOption(new Option('--to <phase>', 'the phase to start again (default: the current one)').choices(PHASES))
    .addOption(new Option('--all', 'drop the run altogether').conflicts('to'))
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example('harness reset --to test', 'harness reset --all -y'))
    .action(async (flags: { to?: Phase; all?: boolean; yes?: boolean }) => {
      refuseInsideTurn();
      const project = projectOf(command);
      const { run, plan } = (await readStanding(project, {})).state;
      if (!run) return tell('There is no run to reset.');
      const to = flags.all ? 'all' : (flags.to ?? run.phase);
      const question = to === 'all' ? 'Drop the run?' : `Start the ${to} phase again?`;
      if (!(await confirm(`${question} Landed commits stay, and other work stays on its branches.`, flags.yes)))
        return tell('Nothing was changed.');

      return whileStopped(project, async (runner) => {
        const { journal, snapshot } = dataPaths(project);
        const backup = backUp(project, [journal, snapshot, runner.board.file, progressFile(project.root)]);
        // Left open, the sprint of the dropped plan would be built beside the next one. A quick plan updates it instead.
        const dropped = to === 'plan' && plan?.request.planMode !== 'quick' ? plan?.sprint : undefined;
        if (dropped && holdSprint(runner.board.file, project.root, dropped)) tell(`${dropped} is now on hold.`);
        runner.record({ type: 'workflow_reset', to });
        moveToTrash(project, to === 'all' ? [...PHASES, 'transcripts'] : PHASES.slice(PHASES.indexOf(to)), backup);
        tell(`Backed up to ${relative(project.root, backup)}.${to === 'all' ? '' : ' `harness resume` goes on.'}`);
      });
    });
}
