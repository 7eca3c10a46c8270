import { type Command, Option } from 'commander';
import { earlierAttention, statusForScripts } from '../client/earlier-attention.ts';
import { readSnapshot, readStanding } from '../client/snapshot.ts';
import { statusJson, tmuxSegment } from '../reports/status.ts';
import { example, projectOf } from './command-line.ts';
import { print, printJson, tell } from './terminal.ts';

export const commands = { status: defineStatus };

/** Nothing that `status` prints needs the whole of a long history. */
const QUICKLY = { readsReceipts: false, abridges: true };

function defineStatus(command: Command): void {
  command
    .addOption(new Option('--all', 'every project that has run on this machine').conflicts(['tmux', 'board']))
    .option('--json', 'for scripts')
    .addOption(new Option('--tmux', 'one segment for a status line').conflicts('json'))
    .option('--board <file>', 'the task file (default: found in the project)')
    .addHelpText('after', example('harness status', 'harness status --json', 'harness status --all'))
    .action(async (flags: { all?: boolean; json?: boolean; tmux?: boolean; board?: string }) => {
      if (flags.all) return showAll(flags);
      const project = projectOf(command);
      if (!flags.json && !flags.tmux) {
        const { summarise } = await import('../reports/summary.ts');
        const snapshot = await readSnapshot(project, flags, QUICKLY);
        return print(summarise(snapshot, { earlier: await earlierAttention(snapshot) }));
      }
      const standing = await readStanding(project, flags, QUICKLY);
      if (flags.json) return printJson(await statusForScripts(standing));
      return print(tmuxSegment(statusJson(standing.state, standing.board, standing.pid)));
    });
}

async function showAll({ json }: { json?: boolean }): Promise<void> {
  const projects = await (await import('../client/projects.ts')).listProjects();
  if (!json) return print((await import('../reports/project-list.ts')).tabulateProjects(projects));
  for (const project of projects) if (!project.status) tell(`${project.path} is left out: ${project.fault}`);
  printJson({ projects: projects.flatMap(({ path, status }) => (status ? { path, ...status } : [])) });
}
