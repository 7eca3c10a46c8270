import type { Command } from 'commander';
import { allStepsPassed, runSteps } from '../change/run-steps.ts';
import { checkDotnet, chooseSteps, type StepFlags } from '../change/steps.ts';
import { surveyProject } from '../change/survey.ts';
import { loadConfig } from '../config/load-config.ts';
import { EXIT, HarnessError } from '../errors.ts';
import { plural } from '../text/quantities.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { interruptibly } from './interruption.ts';
import { addStepFlags } from './step-flags.ts';
import { print, tell } from './terminal.ts';

export function define(command: Command): void {
  addStepFlags(command)
    .addHelpText('after', example('harness verify', 'harness verify --build App.sln --test tests/App.Tests.csproj'))
    .action(async (flags: StepFlags & { manifest?: string; config?: string }) => {
      const project = projectOf(command);
      const config = loadConfig(project, { file: flags.config });
      const { rules, warnings } = await surveyProject(project, config, flags);
      for (const warning of warnings) tell(warning);
      const steps = chooseSteps(project, config, rules.manifest, flags);
      if (steps.length === 0) {
        throw new HarnessError('There is nothing to verify. Add `gates` to harness.yaml, or pass --build or --test.');
      }
      checkDotnet(steps);

      await interruptibly(async (signal) => {
        const results = await runSteps(steps, { project, config, signal, tell });
        const passed = results.filter(({ exitCode }) => exitCode === 0).length;
        print(`${passed} of ${plural(steps.length, 'step')} passed.`);
        if (!allStepsPassed(results)) process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
      });
    });
}
