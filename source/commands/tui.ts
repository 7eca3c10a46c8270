import type { Command } from 'commander';
import { offerChange, send } from '../client/send.ts';
import type { Intent } from '../engine/intent.ts';
import { latestOptions, loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import { PHASES, type RunOptions } from '../model/options.ts';
import type { Project } from '../storage/project.ts';
import { requireText } from '../text/own-words.ts';
import type { Controls, StartRequest } from '../tui/controls.ts';
import { example, isOutsideProject, projectOf } from './command-line.ts';
import { addRunFlags, optionsFrom, type RunFlags } from './run-flags.ts';
import { refuseInsideTurn } from './send.ts';
import { hasScreen, tell } from './terminal.ts';

export const commands = { tui: defineTui };

function defineTui(command: Command): void {
  command
    .option('--start', 'start or resume at once')
    .option('--theme <theme>', "a theme's name, or a file of your own");
  addRunFlags(command, 'rounds', 'lanes', 'test', 'agents')
    .addHelpText('after', example('harness tui', 'harness tui --start --parallel 2 --theme light'))
    .action(async (given: RunFlags & { start?: boolean; theme?: string }) => {
      async function open(project: Project, back?: () => void): Promise<void> {
        const view = { theme: given.theme ?? null, start: Boolean(given.start), label: null };
        const farewell = await openTui(project, optionsFrom(project, given), view, back);
        if (farewell) tell(farewell);
      }
      const project = projectOf(command);
      if (given.start || !hasScreen() || !isOutsideProject(command)) return open(project);
      refuseInsideTurn();
      await (await import('./browse-projects.ts')).browseProjects(project, given.theme, open);
    });
}

export async function openTui(
  project: Project,
  flags: Partial<RunOptions>,
  view: { theme: string | null; start: boolean; label: string | null },
  back?: () => void,
): Promise<string | null> {
  refuseInsideTurn();
  if (!hasScreen())
    throw new UsageError('`harness tui` needs a terminal. Without one, use `harness run` and `harness status`.');
  const { runTui } = await import('../tui/run-tui.tsx');
  return runTui({ project, flags, controls: controlsFor(project), ...view }, back);
}

export function controlsFor(project: Project): Controls {
  const pullRequests = () => import('../engine/pulls/open-afterwards.ts');
  return {
    send: (request) => send(project, request),
    previewPullRequest: async () => (await pullRequests()).previewPullRequest(project),
    openPullRequest: async () => (await pullRequests()).openPullAfterwards(project),
    showPage: async () => (await import('./report-page.ts')).showPage(project),
    ask: async (...question) => (await (await import('./ask.ts')).askLucy(project, ...question)).answer,
    async start(request) {
      const change = request.change === undefined ? undefined : requireText(request.change, 'change');
      if (change && (await offerChange(project, change))) return;
      const { startDetached } = await import('./detach.ts');
      const { createGit = null, copy = null } = request;
      await startDetached(project, {
        ...(await workOf(project, { ...request, change })),
        once: false,
        createGit,
        copy,
      });
    },
  };
}

async function workOf(project: Project, request: StartRequest): Promise<Pick<Intent, 'kind' | 'flags'>> {
  const { idea, change, sequel } = request;
  const { board, configFile, branch, vcs, pullRequests } = latestOptions(project, (await loadHistory(project)).state);
  // The screen shows the last run's config and board, so what it starts must use them.
  const flags = { ...(configFile && { configFile }), ...request.flags };
  if (idea) return { kind: 'start', flags: { ...flags, idea, phases: [...PHASES] } };
  if (change) return { kind: 'start', flags: { ...flags, change, phases: ['code'] } };
  if (sequel === 'follow_up') return { kind: 'resume', flags: { ...flags, phases: ['code'] } };
  if (sequel === 'test')
    return { kind: 'start', flags: { board, branch, vcs, ...flags, pullRequests: null, phases: ['test'] } };
  const shown = board && !pullRequests && { board };
  return { kind: 'go', flags: { ...shown, ...flags } };
}
