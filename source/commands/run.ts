import type { Command } from 'commander';
import { UsageError } from '../errors.ts';
import { unfinishedFeatures } from '../model/features.ts';
import { PHASES } from '../model/options.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { addRunFlags, phaseList, type RunFlags } from './run-flags.ts';
import { requireIdea, startRun } from './start-run.ts';
import { tell } from './terminal.ts';

export function define(command: Command): void {
  command
    .argument('[idea]', 'what to build (default: the open features)')
    .option('--phases <list>', 'some of plan,code,test', phaseList);
  addRunFlags(command, 'plan', 'rounds', 'code', 'lanes', 'test', 'agents', 'output')
    .addHelpText(
      'after',
      example('harness run "A CLI that totals my receipts"', 'harness run --no-checkpoint --budget 2M --detach'),
    )
    .action(async (given: string | undefined, flags: RunFlags) => {
      const project = projectOf(command);
      const phases = flags.phases ?? [...PHASES];
      if (given && (flags.plan || !phases.includes('plan')))
        tell('The idea is not used, since this run makes no plan from it.');
      if (flags.plan) return startRun(project, 'start', flags, { phases: [...new Set(['plan' as const, ...phases])] });
      if (!phases.includes('plan')) return startRun(project, 'start', flags, { phases });

      if (!given && !flags.reference) {
        const { state, board } = await readStanding(project, flags);
        const later = phases.filter((phase) => phase !== 'plan');
        if (state.run?.finishedAt === null && !flags.phases && !flags.feature && !flags.once)
          return startRun(project, 'go', flags);
        if (board && later.length > 0 && unfinishedFeatures(board, state).length > 0)
          return startRun(project, 'start', flags, { phases: later });
      }
      if (flags.once || flags.feature)
        throw new UsageError(
          '--once and --feature pick from the open features, so they cannot go with a new plan. Run `harness plan` first.',
        );
      return startRun(project, 'start', flags, { phases, idea: await requireIdea(given, flags) });
    });
}
