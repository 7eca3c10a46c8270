import type { CommandModule } from './command.ts';

type Entry = [name: string, summary: string, load: () => Promise<CommandModule>];

/** Every subcommand, by heading. Only the one asked for is loaded. */
export const CATALOGUE: Record<string, Entry[]> = {
  'Start:': [
    ['init', 'Set a project up: board, progress notes, config and agent guide', () => import('./init.ts')],
    ['doctor', 'Check git, the gates and each persona’s route', () => import('./doctor.ts')],
    ['configure', 'Choose providers and routes, by menu or by flags', () => import('./configure.ts')],
    ['config', 'Show, get or set config values', () => import('./config.ts')],
    ['skills', 'Install slash commands for Claude Code or OpenCode', () => import('./skills.ts')],
  ],
  'Run:': [],
  'Steer:': [],
  'Look:': [['validate', 'Check the board and the config', () => import('./validate.ts')]],
  'Tidy:': [],
  'Guarded changes:': [
    ['change', 'Plan a change with a model that only reads; apply all of it or none', () => import('./change.ts')],
    ['inspect', 'Print what a planner is told about the project', () => import('./inspect.ts')],
    ['verify', 'Run the gates, or .NET build and test steps', () => import('./verify.ts')],
    ['self-test', 'Try the guards of `change` in a temporary folder', () => import('./self-test.ts')],
  ],
};
