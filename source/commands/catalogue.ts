import type { Command } from 'commander';

/** Adds a command's arguments, flags, example and action. */
type Define = (command: Command) => void;

/** The module exports `commands`, which must define this name. */
function listed<Name extends string>(
  name: Name,
  summary: string,
  loadModule: () => Promise<{ commands: Record<NoInfer<Name>, Define> }>,
) {
  return { name, summary, load: async (): Promise<Define> => (await loadModule()).commands[name] };
}

/** Every subcommand, by heading. Only the module of the one asked for is loaded. */
export const CATALOGUE = {
  'Start:': [
    listed('tui', 'Open the full screen: board, transcript and budget', () => import('./tui.ts')),
    listed('demo', 'Watch the whole pipeline on a throwaway project, with a scripted agent', () => import('./demo.ts')),
    listed('init', 'Set a project up: board, progress notes, config and agent guide', () => import('./init.ts')),
    listed('doctor', 'Check git, the gates and each persona’s route', () => import('./doctor.ts')),
    listed('configure', 'Choose providers and routes, by menu or by flags', () => import('./settings/route-flags.ts')),
    listed('config', 'Show, get or set config values', () => import('./settings/get-and-set.ts')),
    listed('skills', 'Install slash commands for Claude Code or OpenCode', () => import('./skills.ts')),
  ],
  'Run:': [
    listed('run', 'Plan, code and test: from an idea, or from the open features', () => import('./run.ts')),
    listed('plan', 'Turn an idea into a sprint, with Jeff, Robin and Neo', () => import('./run.ts')),
    listed('sprint', 'The quick plan: Robin alone adds or updates a sprint', () => import('./run.ts')),
    listed('code', 'Work through the board, or make one small change', () => import('./run.ts')),
    listed('test', 'Have Amy try the sprint, and fix what she finds', () => import('./run.ts')),
    listed(
      'follow',
      'Watch our pull requests: fix red checks and conflicts, and answer review',
      () => import('./follow.ts'),
    ),
    listed('resume', 'Go on with the saved run', () => import('./run.ts')),
  ],
  'Steer:': [
    listed('approve', 'Approve the open checkpoint, or answer its question', () => import('./steer.ts')),
    listed('skip', 'Skip the open checkpoint', () => import('./steer.ts')),
    listed('revise', 'Send the open checkpoint back with a note, or comment on a feature', () => import('./steer.ts')),
    listed('meant', 'Answer "Is this what you meant?" about a landed feature', () => import('./steer.ts')),
    listed('say', 'Send the personas a message', () => import('./steer.ts')),
    listed('ask', 'Ask Lucy a question about a feature', () => import('./ask.ts')),
    listed('pause', 'Pause after this turn', () => import('./steer.ts')),
    listed('stop', 'Stop the agents and save the run', () => import('./steer.ts')),
    listed('drop', 'Cancel a feature', () => import('./steer.ts')),
    listed('retry', 'Open a blocked or dropped feature again', () => import('./steer.ts')),
    listed('open', 'Finish a feature by hand, in a shell in its lane', () => import('./open.ts')),
    listed('undo', 'Revert a landed feature, with whatever depends on it', () => import('./steer.ts')),
  ],
  'Look:': [
    listed('status', 'Say where things stand, and what to do next', () => import('./status.ts')),
    listed('logs', 'Print transcripts and artifacts', () => import('./logs.ts')),
    listed('report', 'Print receipts as Markdown or JSON', () => import('./report.ts')),
    listed('issues', 'List the labelled issues that are ready to be built', () => import('./follow.ts')),
    listed('try', 'Start the app on a feature’s code, or on all that has landed', () => import('./try.ts')),
    listed('prove', 'Measure whether the tests test the change, on any branch', () => import('./prove.ts')),
    listed('validate', 'Check the board and the config', () => import('./validate.ts')),
  ],
  'Tidy:': [
    listed('archive', 'Move completed sprints to the archive', () => import('./tidy.ts')),
    listed('force-archive', 'Move every sprint to the archive', () => import('./tidy.ts')),
    listed('reset', 'Rewind the workflow, after a backup', () => import('./tidy.ts')),
  ],
  'Guarded changes:': [
    listed(
      'change',
      'Plan a change with a model that only reads; apply all of it or none',
      () => import('./change.ts'),
    ),
    listed('inspect', 'Print what a planner is told about the project', () => import('./change.ts')),
    listed('verify', 'Run the gates, or .NET build and test steps', () => import('./change.ts')),
    listed('self-test', 'Try the guards of `change` in a temporary folder', () => import('./change.ts')),
  ],
};
