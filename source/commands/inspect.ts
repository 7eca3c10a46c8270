import type { Command } from 'commander';
import { surveyProject } from '../change/survey.ts';
import { loadConfig } from '../config/load-config.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { printJson, tell } from './terminal.ts';

export function define(command: Command): void {
  command
    .option('--manifest <file>', "leave out this manifest's excluded folders")
    .addHelpText('after', example('harness inspect'))
    .action(async (flags: { manifest?: string }) => {
      const project = projectOf(command);
      const { workspace, warnings } = await surveyProject(project, loadConfig(project), flags);
      for (const warning of warnings) tell(warning);
      printJson(workspace);
    });
}
