import type { Intent } from '../engine/intent.ts';
import { UsageError } from '../errors.ts';
import type { RunOptions } from '../model/options.ts';
import { setupNeeds } from '../setup/initialise.ts';
import { askAboutSetup } from '../setup/questions.ts';
import type { Project } from '../storage/project.ts';
import { findBoard } from '../tasks/read-board.ts';
import { startDetached } from './detach.ts';
import { optionsFrom, type RunFlags } from './run-flags.ts';
import { refuseInsideTurn } from './send.ts';
import { ask, askSetupQuestion, hasTerminal, tell } from './terminal.ts';

/** What every command that runs agents comes to. */
export async function startRun(
  project: Project,
  kind: Intent['kind'],
  flags: RunFlags,
  options: Partial<RunOptions> = {},
): Promise<void> {
  refuseInsideTurn();
  const all = { ...optionsFrom(project, flags), ...options };
  const setsUp = kind === 'start' && all.phases?.includes('plan') && findBoard(project.root, all.board) === null;
  const answers =
    setsUp && hasTerminal() && !all.unattended
      ? await askAboutSetup(await setupNeeds(project), askSetupQuestion)
      : { createGit: null, copy: null };
  const intent: Intent = { kind, flags: all, once: Boolean(flags.once), ...answers };
  if (flags.detach) {
    for (const line of await startDetached(project, intent)) tell(line);
    return;
  }
  const { runInForeground } = await import('./foreground.ts');
  process.exitCode = await runInForeground(project, intent, { json: Boolean(flags.json) });
}

export async function requireIdea(given: string | undefined, flags: RunFlags): Promise<string | null> {
  const idea = given?.trim() || (flags.reference || !hasTerminal() ? '' : await ask('What do you want to build?'));
  if (idea || flags.reference) return idea || null;
  throw new UsageError('There is nothing to work on. Give an idea, such as: harness run "Add CSV export".');
}
