import type { Command } from 'commander';

/** What each file in `commands/` exports: it adds its arguments, flags, example and action to the command. */
export interface CommandModule {
  define(command: Command): void;
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}
