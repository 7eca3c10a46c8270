import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { UsageError } from '../errors.ts';
import { PHASES, type Phase, type RunOptions } from '../model/options.ts';
import type { Project } from '../storage/project.ts';
import { findBoard, findSprint } from '../tasks/find-board.ts';
import { readText } from '../text/read-text.ts';
import { count, dollarAmount, expecting, repeatable, tokenAmount } from './command-line.ts';

export interface RunFlags {
  board?: string;
  config?: string;
  budget?: number;
  budgetUsd?: number;
  until?: number;
  branch?: string;
  pr?: boolean;
  prEach?: boolean;
  issue?: number[];
  label?: string;
  checkpoint?: boolean;
  detach?: boolean;
  json?: boolean;
  reference?: string[];
  brainstorm?: boolean;
  maxRounds?: number;
  feature?: string;
  once?: boolean;
  sprint?: string;
  plan?: string;
  parallel?: number;
  vcs?: RunOptions['vcs'];
  onCodeExhausted?: RunOptions['onExhausted'];
  maxIterations?: number;
  escalate?: RunOptions['escalate'];
  phases?: Phase[];
}

/** The next time that the clock shows this. */
const clockTime = expecting('a time such as 07:30', (text) => {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (hours === undefined) return null;
  const time = new Date();
  time.setHours(Number(hours), Number(minutes), 0, 0);
  if (time.getTime() <= Date.now()) time.setDate(time.getDate() + 1);
  return time.getTime();
});

export const phaseList = expecting('some of plan, code and test, with commas between', (text) => {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  const phases = PHASES.filter((phase) => names.includes(phase));
  return phases.length === new Set(names).size ? phases : null;
});

const issueNumber = expecting("an issue's number, such as 12", (text) =>
  /^#?[1-9]\d{0,8}$/.test(text) ? Number(text.replace('#', '')) : null,
);

const caps = () => [
  new Option('--budget <tokens>', 'cap the run, such as 500k or 2M').argParser(tokenAmount),
  new Option('--budget-usd <n>', 'cap the run in dollars').argParser(dollarAmount),
];

const FLAGS = {
  agents: () => [
    new Option('--board <file>', 'the task file (default: found in the project)'),
    new Option('--config <file>', 'use this in place of harness.yaml'),
    ...caps(),
    new Option('--until <HH:MM>', 'stop at this time of day').argParser(clockTime),
    new Option('--branch <name>', 'land on this branch, and leave the checkout as it is'),
    new Option('--vcs <mode>', 'how work is kept apart and rolled back').choices(['auto', 'git', 'snapshot', 'off']),
    new Option('--no-checkpoint', 'run unattended'),
  ],
  caps,
  pulls: () => [
    new Option('--pr', 'land on a new branch, push it and open one pull request'),
    new Option('--pr-each', 'open a pull request for each feature').conflicts(['pr', 'branch']),
    new Option('--issue <n>', "build this issue of the forge's (repeatable)")
      .argParser((text, earlier: number[] = []) => [...new Set([...earlier, issueNumber(text)])])
      .conflicts(['board', 'plan']),
    new Option('--label <name>', 'build the open issues that have this label').conflicts(['board', 'plan']),
  ],
  output: () => [new Option('--detach', 'run in the background'), new Option('--json', 'print one event a line')],
  rounds: () => [new Option('--max-rounds <n>', 'rounds for the plan, and for each feature').argParser(count)],
  plan: () => [
    new Option('--reference <file>', 'a file for Jeff to read (repeatable)').argParser(repeatable),
    new Option('--no-brainstorm', "skip Jeff's questions"),
  ],
  lanes: () => [
    new Option('--parallel <n>', 'features at a time').argParser(count),
    new Option('--on-code-exhausted <what>', 'when features are left blocked').choices(['stop', 'advance']),
  ],
  code: () => [
    new Option('--feature <id>', 'only this feature').conflicts('plan'),
    new Option('--once', 'only the next feature').conflicts('plan'),
    new Option('--sprint <id>', 'only this sprint, tag or spec').conflicts('plan'),
    new Option('--plan <file>', 'first have Robin split this plan of yours into a sprint'),
  ],
  test: () => [
    new Option('--max-iterations <n>', 'how many times Amy may test').argParser(count),
    new Option('--escalate <when>', 'at that cap: ask if possible, always stop, or fail').choices([
      'auto',
      'always',
      'never',
    ]),
  ],
};

export function addRunFlags(command: Command, ...groups: (keyof typeof FLAGS)[]): Command {
  for (const option of groups.flatMap((group) => FLAGS[group]())) command.addOption(option);
  return command;
}

/** Only the flags that were given, so that they can be laid over a saved run's. */
export function optionsFrom(project: Project, flags: RunFlags): Partial<RunOptions> {
  const options: Partial<RunOptions> = {
    board: flags.board && findBoard(project.root, flags.board),
    configFile: flags.config && existingFile(project, flags.config, '--config'),
    references: flags.reference?.map((file) => existingFile(project, file, '--reference')),
    budgetTokens: flags.budget,
    budgetUsd: flags.budgetUsd,
    until: flags.until,
    branch: flags.branch,
    pullRequests: pullRequestsOf(flags),
    issues: flags.issue,
    label: flags.label,
    vcs: flags.vcs,
    unattended: flags.checkpoint === false || undefined,
    brainstorm: flags.brainstorm === false ? false : undefined,
    planRounds: flags.maxRounds,
    codeRounds: flags.maxRounds,
    testRounds: flags.maxIterations,
    escalate: flags.escalate,
    feature: flags.feature,
    parallel: flags.parallel,
    onExhausted: flags.onCodeExhausted,
    ...(flags.sprint && findSprint(project.root, flags.sprint, flags.board)),
    ...(flags.plan && { planMode: 'split', idea: planText(existingFile(project, flags.plan, '--plan')) }),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function namesIssues({ issue, label }: RunFlags): boolean {
  return issue !== undefined || label !== undefined;
}

function pullRequestsOf(flags: RunFlags): 'one' | 'each' | undefined {
  if (flags.pr) return 'one';
  if (!flags.prEach && !namesIssues(flags)) return undefined;
  if (flags.branch) throw new UsageError('Each issue gets a branch of its own. To put them all on --branch, add --pr.');
  return 'each';
}

function existingFile({ root }: Project, path: string, flag: string): string {
  const file = [resolve(path), resolve(root, path)].find(existsSync);
  if (!file) throw new UsageError(`There is no file ${resolve(path)}. Check the path given to ${flag}.`);
  // Refuses now what could not be read later.
  readText(file);
  return file;
}

function planText(file: string): string {
  const text = readText(file, 1)?.replace(/\r\n?/g, '\n').trim();
  if (!text) throw new UsageError(`${file} is empty. Write the plan in it first.`);
  return text;
}
