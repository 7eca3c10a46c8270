import type { CommandModule } from './command.ts';

type Entry = [name: string, summary: string, load: () => Promise<CommandModule>];

/** Every subcommand, by heading. Only the one asked for is loaded. */
export const CATALOGUE: Record<string, Entry[]> = {
  'Start:': [
    ['configure', 'Choose providers and routes, by menu or by flags', () => import('./configure.ts')],
    ['config', 'Show, get or set config values', () => import('./config.ts')],
    ['skills', 'Install slash commands for Claude Code or OpenCode', () => import('./skills.ts')],
  ],
  'Run:': [],
  'Steer:': [],
  'Look:': [['validate', 'Check the board and the config', () => import('./validate.ts')]],
  'Tidy:': [],
  'Guarded changes:': [],
};
