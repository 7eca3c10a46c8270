import type { CommandModule } from './command.ts';

type Entry = [name: string, summary: string, load: () => Promise<CommandModule>];

/** Every subcommand, by heading. Only the one asked for is loaded. */
export const CATALOGUE: Record<string, Entry[]> = {
  'Start:': [
    ['tui', 'Open the full screen: board, transcript and budget', () => import('./tui.ts')],
    ['demo', 'Watch the whole pipeline on a throwaway project, with a scripted agent', () => import('./demo.ts')],
    ['init', 'Set a project up: board, progress notes, config and agent guide', () => import('./init.ts')],
    ['doctor', 'Check git, the gates and each persona’s route', () => import('./doctor.ts')],
    ['configure', 'Choose providers and routes, by menu or by flags', () => import('./configure.ts')],
    ['config', 'Show, get or set config values', () => import('./config.ts')],
    ['skills', 'Install slash commands for Claude Code or OpenCode', () => import('./skills.ts')],
  ],
  'Run:': [
    ['run', 'Plan, code and test: from an idea, or from the open features', () => import('./run.ts')],
    ['plan', 'Turn an idea into a sprint, with Jeff, Robin and Neo', () => import('./plan.ts')],
    ['sprint', 'The quick plan: Robin alone adds or updates a sprint', () => import('./sprint.ts')],
    ['code', 'Work through the board', () => import('./code.ts')],
    ['test', 'Have Amy try the sprint, and fix what she finds', () => import('./test.ts')],
    ['resume', 'Go on with the saved run', () => import('./resume.ts')],
  ],
  'Steer:': [
    ['approve', 'Approve the open checkpoint, or answer its question', () => import('./approve.ts')],
    ['skip', 'Skip the open checkpoint', () => import('./skip.ts')],
    ['revise', 'Send the open checkpoint back with a note', () => import('./revise.ts')],
    ['say', 'Send the personas a message', () => import('./say.ts')],
    ['pause', 'Pause after this turn', () => import('./pause.ts')],
    ['stop', 'Stop the agents and save the run', () => import('./stop.ts')],
    ['retry', 'Open a blocked feature again', () => import('./retry.ts')],
    ['open', 'Finish a feature by hand, in a shell in its lane', () => import('./open.ts')],
    ['undo', 'Revert a landed feature, with whatever depends on it', () => import('./undo.ts')],
  ],
  'Look:': [
    ['status', 'Say where things stand, and what to do next', () => import('./status.ts')],
    ['logs', 'Print transcripts and artifacts', () => import('./logs.ts')],
    ['report', 'Print receipts as Markdown or JSON', () => import('./report.ts')],
    ['validate', 'Check the board and the config', () => import('./validate.ts')],
  ],
  'Tidy:': [
    ['archive', 'Move completed sprints to the archive', () => import('./archive.ts')],
    ['force-archive', 'Move every sprint to the archive', () => import('./archive.ts')],
    ['reset', 'Rewind the workflow, after a backup', () => import('./reset.ts')],
  ],
  'Guarded changes:': [
    ['change', 'Plan a change with a model that only reads; apply all of it or none', () => import('./change.ts')],
    ['inspect', 'Print what a planner is told about the project', () => import('./inspect.ts')],
    ['verify', 'Run the gates, or .NET build and test steps', () => import('./verify.ts')],
    ['self-test', 'Try the guards of `change` in a temporary folder', () => import('./self-test.ts')],
  ],
};
