import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { steer } from './send.ts';

export function define(command: Command): void {
  command
    .argument('<text>', 'a message for the coming turns of this run')
    .option('--feature <id>', 'only for turns on this feature')
    .option('--now', 'interrupt the turn under way')
    .addHelpText(
      'after',
      example('harness say "Use the logger in src/log.js"', 'harness say --now "Do not touch the schema"'),
    )
    .action((text: string, { feature, now }: { feature?: string; now?: boolean }) =>
      steer(projectOf(command), { type: 'say', text, feature: feature ?? null, interrupt: Boolean(now) }),
    );
}
