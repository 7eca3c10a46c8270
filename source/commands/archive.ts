import { relative } from 'node:path';
import type { Command } from 'commander';
import { whileStopped } from '../engine/hold.ts';
import { NO_BOARD } from '../engine/sources.ts';
import { UsageError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { backUp } from '../storage/trash.ts';
import { archiveSprints, listArchives } from '../tasks/archive.ts';
import { progressFile } from '../tasks/progress.ts';
import { oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { refuseInsideTurn } from './send.ts';
import { confirm, print, tell } from './terminal.ts';

interface Flags {
  list?: boolean;
  dryRun?: boolean;
  force?: boolean;
  yes?: boolean;
}

/** Serves `force-archive` too, which is `archive --force`. */
export function define(command: Command): void {
  const isForced = command.name() === 'force-archive';
  if (!isForced)
    command.option('--list', 'show what is in the archive').option('--force', 'archive every sprint, finished or not');
  command
    .option('--dry-run', 'say what would be archived')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', example(`harness ${command.name()} --dry-run`))
    .action((flags: Flags) =>
      flags.list ? list(projectOf(command)) : archive(projectOf(command), { force: isForced, ...flags }),
    );
}

function list({ root }: Project): void {
  const archives = listArchives(root);
  for (const { sprint, name, features, archivedAt } of archives)
    print(oneLine(`${sprint} ${name}: ${plural(features, 'feature')}, archived ${archivedAt}`));
  if (archives.length === 0) tell('The archive is empty.');
}

async function archive(project: Project, { dryRun, force, yes }: Flags): Promise<void> {
  refuseInsideTurn();
  const { board } = await readStanding(project, {});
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
  await whileStopped(project, async () => {
    const backup = backUp(project, [board.file, progressFile(project.root)]);
    const folders = archiveSprints(
      board.file,
      project.root,
      sprints.map(({ id }) => id),
    );
    tell(
      [
        ...folders.map((folder) => `Archived to ${relative(project.root, folder)}`),
        `Backed up to ${relative(project.root, backup)}`,
      ].join('\n'),
    );
  });
}
