import type { CommandModule } from './command.ts';

type Entry = [name: string, summary: string, load: () => Promise<CommandModule>];

/** Every subcommand, by heading. Only the one asked for is loaded. */
export const CATALOGUE: Record<string, Entry[]> = {
  'Start:': [],
  'Run:': [],
  'Steer:': [],
  'Look:': [],
  'Tidy:': [],
  'Guarded changes:': [],
};
