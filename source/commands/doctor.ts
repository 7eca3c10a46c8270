import { type Command, Option } from 'commander';
import { sendTestMessages } from '../client/phone/test-message.ts';
import { loadConfig } from '../config/load-config.ts';
import { redactorOutsideRun } from '../engine/project-secrets.ts';
import { sharedFilesOf } from '../engine/runner.ts';
import { HarnessError } from '../errors.ts';
import { PERSONAS, type Persona } from '../model/replies.ts';
import {
  type Diagnosis,
  diagnoseBudget,
  diagnoseCall,
  diagnoseGates,
  diagnoseGit,
  diagnoseRoutes,
} from '../setup/diagnose.ts';
import { diagnoseAgents } from '../setup/diagnose-agents.ts';
import { diagnoseLanes } from '../setup/diagnose-lanes.ts';
import { diagnoseSandbox } from '../setup/diagnose-sandbox.ts';
import { diagnoseTrial } from '../setup/diagnose-trial.ts';
import type { Project } from '../storage/project.ts';
import { findBoard } from '../tasks/find-board.ts';
import { plural } from '../text/quantities.ts';
import { unmatchedCopiesWarning } from '../workspace/unmatched-copies.ts';
import { example, projectOf } from './command-line.ts';
import { interruptibly, print, tell } from './terminal.ts';

export const commands = { doctor: defineDoctor };

interface DoctorFlags {
  persona: Persona | 'all';
  call: boolean;
  quick?: boolean;
  notify?: boolean;
  config?: string;
}

function defineDoctor(command: Command): void {
  command
    .addOption(new Option('--persona <name>', 'whose route to check').choices([...PERSONAS, 'all']).default('all'))
    .option('--no-call', 'make no call to a model')
    .option('--quick', 'do not try set-up, the gates and a commit in a lane')
    .option('--notify', 'send a test message to notify.ntfy and notify.command')
    .option('--config <file>', 'read this file in place of harness.yaml')
    .addHelpText('after', example('harness doctor', 'harness doctor --persona peter --no-call'))
    .action((flags: DoctorFlags) => doctor(projectOf(command), flags));
}

async function doctor(project: Project, flags: DoctorFlags): Promise<void> {
  const config = loadConfig(project, { file: flags.config });
  const redactor = redactorOutsideRun(project.root, config);
  let failures = 0;
  const show = ({ level, subject, text }: Diagnosis) => {
    if (level === 'fail') failures++;
    const label = level.padEnd(6) + subject.padEnd(8);
    print(label + redactor.text(text).replaceAll('\n', `\n${' '.repeat(label.length)}`));
  };

  show(await diagnoseGit(project, process.env));
  show(await diagnoseLanes(project, config));
  show(await diagnoseSandbox(project, config));
  const hasLanes = failures === 0;
  const unmatched = hasLanes && (await unmatchedCopiesWarning(project.root, config.copy));
  if (unmatched) show({ level: 'warn', subject: 'copy', text: unmatched });
  show(diagnoseGates(project, config));
  if (hasLanes && !flags.quick) {
    const sharedFiles = sharedFilesOf(project, findBoard(project.root) ?? project.root, flags.config);
    const announce = (run: string) => tell(`Running ${redactor.text(run)}`);
    await interruptibly((signal) => diagnoseTrial({ project, config, sharedFiles, signal, show, announce }));
  }
  show(diagnoseBudget(config));
  if (flags.notify) for await (const diagnosis of sendTestMessages(project, config)) show(diagnosis);
  const { diagnoses, callable } = diagnoseRoutes(
    project,
    config,
    flags.persona === 'all' ? PERSONAS : [flags.persona],
    process.env,
  );
  for (const diagnosis of diagnoses) show(diagnosis);
  for (const diagnosis of await diagnoseAgents(project, config, callable)) show(diagnosis);
  for (const personaRoute of flags.call ? callable : []) {
    show(await interruptibly((signal) => diagnoseCall(project, config, personaRoute, signal)));
  }
  if (failures > 0) throw new HarnessError(`${plural(failures, 'check')} failed.`);
}
