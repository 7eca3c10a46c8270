import type { Command } from 'commander';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { addRunFlags, type RunFlags } from './run-flags.ts';
import { steer } from './send.ts';
import { startRun } from './start-run.ts';

export function define(command: Command): void {
  addRunFlags(command, 'rounds', 'lanes', 'test', 'agents', 'output')
    .addHelpText('after', example('harness resume', 'harness resume --budget 8M --detach'))
    .action(async (flags: RunFlags) => {
      const project = projectOf(command);
      const { pid, state } = await readStanding(project, flags);
      if (pid === null || !state.run?.active || !state.run.paused) return startRun(project, 'resume', flags);
      if (flags.budget || flags.budgetUsd)
        await steer(project, { type: 'budget', tokens: flags.budget ?? null, usd: flags.budgetUsd ?? null });
      return steer(project, { type: 'pause', paused: false });
    });
}
