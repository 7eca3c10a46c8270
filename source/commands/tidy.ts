import { relative } from 'node:path';
import { type Command, Option } from 'commander';
import { readStanding } from '../client/snapshot.ts';
import { NO_BOARD } from '../engine/live-board.ts';
import { whileStopped } from '../engine/with-lock.ts';
import { UsageError } from '../errors.ts';
import { PHASES, type Phase } from '../model/options.ts';
import { dataPaths } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { backUp, moveToTrash } from '../storage/trash.ts';
import { archiveSprints, listArchives } from '../tasks/archive-sprints.ts';
import { holdSprint } from '../tasks/edit-board.ts';
import { progressFile } from '../tasks/progress.ts';
import { oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { example, projectOf } from './command-line.ts';
import { refuseInsideTurn } from './send.ts';
import { confirm, print, tell } from './terminal.ts';

export const commands = { archive: defineArchive, reset: defineReset, 'force-archive': defineArchive };

interface ArchiveFlags {
  list?: boolean;
  dryRun?: boolean;
  force?: boolean;
  yes?: boolean;
}

/** Serves `force-archive` too, which is `archive --force`. */
function defineArchive(command: Command): void {
  const isForced = command.name() === 'force-archive';
  if (!isForced)
    command.option('--list', 'show what is in the archive').option('--force', 'archive every sprint, finished or not');
  command
    .option('--dry-run', 'say what would be archived')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example(`harness ${command.name()} --dry-run`))
    .action((flags: ArchiveFlags) =>
      flags.list ? printArchives(projectOf(command)) : archive(projectOf(command), { force: isForced, ...flags }),
    );
}

function printArchives({ root }: Project): void {
  const archives = listArchives(root);
  for (const { sprint, name, features, archivedAt } of archives)
    print(oneLine(`${sprint} ${name}: ${plural(features, 'feature')}, archived ${archivedAt}`));
  if (archives.length === 0) tell('The archive is empty.');
}

async function archive(project: Project, { dryRun, force, yes }: ArchiveFlags): Promise<void> {
  refuseInsideTurn();
  const { board } = await readStanding(project);
  if (!board) throw new UsageError(NO_BOARD);
  const isDone = (id: string) => board.features.every(({ sprint, status }) => sprint !== id || status === 'completed');
  const hasFeatures = (id: string) => board.features.some(({ sprint }) => sprint === id);
  const sprints = board.sprints.filter(
    ({ id, status }) => force || status === 'completed' || (hasFeatures(id) && isDone(id)),
  );
  if (sprints.length === 0)
    return tell(force ? 'The board has no sprints.' : 'No sprint is completed. --force archives the others too.');

  const names = sprints
    .map(({ id, name }) => oneLine(`${id} ${name}${isDone(id) ? '' : ' (has unfinished features)'}`))
    .join('\n');
  if (dryRun) return print(names);
  tell(names);
  if (!(await confirm(`Archive ${plural(sprints.length, 'sprint')}?`, yes))) return tell('Nothing was changed.');
  await whileStopped(project, async ({ tasks }) => {
    const backup = backUp(project, [board.file, progressFile(project.root)]);
    const folders = tasks.edit((file, root) =>
      archiveSprints(
        file,
        root,
        sprints.map(({ id }) => id),
      ),
    );
    tell(
      [
        ...folders.map((folder) => `Archived to ${relative(project.root, folder)}`),
        `Backed up to ${relative(project.root, backup)}`,
      ].join('\n'),
    );
  });
}

function defineReset(command: Command): void {
  command
    .addOption(new Option('--to <phase>', 'the phase to start again (default: the current one)').choices(PHASES))
    .addOption(new Option('--all', 'drop the run altogether').conflicts('to'))
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example('harness reset --to test', 'harness reset --all -y'))
    .action(async (flags: { to?: Phase; all?: boolean; yes?: boolean }) => {
      refuseInsideTurn();
      const project = projectOf(command);
      const { run, plan } = (await readStanding(project)).state;
      if (!run) return tell('There is no run to reset.');
      const to = flags.all ? 'all' : (flags.to ?? run.phase);
      const question = to === 'all' ? 'Drop the run?' : `Start the ${to} phase again?`;
      if (!(await confirm(`${question} Landed commits stay, and other work stays on its branches.`, flags.yes)))
        return tell('Nothing was changed.');

      return whileStopped(project, async (runner) => {
        const { journal, state } = dataPaths(project);
        const backup = backUp(project, [journal, state, runner.tasks.board.file, progressFile(project.root)]);
        // Left open, the sprint of the dropped plan would be built beside the next one. A quick plan updates it instead.
        const dropped = to === 'plan' && plan?.request.planMode !== 'quick' ? plan?.sprint : undefined;
        if (dropped && runner.tasks.edit((file, root) => holdSprint(file, root, dropped)))
          tell(`${dropped} is now on hold.`);
        runner.journal.record({ type: 'workflow_reset', to });
        moveToTrash(
          project,
          to === 'all' ? [...PHASES, 'transcripts', 'evidence'] : PHASES.slice(PHASES.indexOf(to)),
          backup,
        );
        tell(`Backed up to ${relative(project.root, backup)}.${to === 'all' ? '' : ' `harness resume` goes on.'}`);
      });
    });
}
