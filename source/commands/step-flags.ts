import type { Command } from 'commander';
import { repeatable } from './flag-values.ts';

/** The flags that choose how `change` and `verify` verify. */
export function addStepFlags(command: Command): Command {
  return command
    .option('--build <project>', 'verify with dotnet build on this project or solution (repeatable)', repeatable)
    .option('--test <project>', 'verify with dotnet test on this project or solution (repeatable)', repeatable)
    .option('--framework <tfm>', 'the target framework for --build and --test')
    .option('--manifest <file>', 'allowed roots, limits and .NET steps')
    .option('--config <file>', 'read this file in place of harness.yaml');
}
