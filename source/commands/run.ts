import type { Command } from 'commander';
import { offerChange } from '../client/send.ts';
import { readStanding } from '../client/snapshot.ts';
import type { Intent } from '../engine/intent.ts';
import { UsageError } from '../errors.ts';
import { unfinishedFeatures } from '../model/features.ts';
import { PHASES, type RunOptions } from '../model/options.ts';
import { unfinishedRun } from '../model/state.ts';
import { setupNeeds } from '../setup/initialise.ts';
import { askAboutSetup } from '../setup/questions.ts';
import type { Project } from '../storage/project.ts';
import { findBoard, findBoardForPlan, whyNoBoard } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import { parseBoard, requireTasks } from '../tasks/read-board.ts';
import { requireText } from '../text/own-words.ts';
import { example, projectOf } from './command-line.ts';
import { startDetached } from './detach.ts';
import { addRunFlags, namesIssues, optionsFrom, phaseList, type RunFlags } from './run-flags.ts';
import { refuseInsideTurn, steer } from './send.ts';
import { ask, askSetupQuestion, hasTerminal, tell } from './terminal.ts';

export const commands = {
  run: defineRun,
  plan: definePlan,
  sprint: defineSprint,
  code: defineCode,
  test: defineTest,
  resume: defineResume,
};

function defineRun(command: Command): void {
  command
    .argument('[idea]', 'what to build (default: the open features)')
    .option('--phases <list>', 'some of plan,code,test', phaseList);
  addRunFlags(command, 'plan', 'rounds', 'code', 'lanes', 'test', 'pulls', 'agents', 'output')
    .addHelpText(
      'after',
      example('harness run "A CLI that totals my receipts"', 'harness run --no-checkpoint --budget 2M --detach'),
    )
    .action(async (given: string | undefined, flags: RunFlags) => {
      const project = projectOf(command);
      const phases = (flags.phases ?? PHASES).filter((phase) => phase !== 'plan' || !namesIssues(flags));
      if (given && (flags.plan || !phases.includes('plan')))
        tell('The idea is not used, since this run makes no plan from it.');
      if (flags.plan) return startRun(project, 'start', flags, { phases: [...new Set(['plan' as const, ...phases])] });
      if (!phases.includes('plan')) return startRun(project, 'start', flags, { phases });

      if (!given && !flags.reference) {
        const later = phases.filter((phase) => phase !== 'plan');
        if (flags.sprint && later.length > 0) return startRun(project, 'start', flags, { phases: later });
        // A new run takes the board that is found now, which may be a later spec than the last run's.
        const found = findBoard(project.root, flags.board);
        const { state, board } = await readStanding(project, { board: found });
        const asked = optionsFrom(project, flags).pullRequests;
        const saved = unfinishedRun(state);
        const isSameRun = saved && (asked ?? saved.options.pullRequests) === saved.options.pullRequests;
        if (isSameRun && !flags.phases && !flags.feature && !flags.once) return startRun(project, 'go', flags);
        const isUnproposed = flags.pr && state.unproposed.includes(state.run?.options.branch ?? '');
        if (board && later.length > 0 && (isUnproposed || unfinishedFeatures(board, state).length > 0))
          return startRun(project, 'start', flags, { phases: later });
        if (found) requireTasks(parseBoard(found, project.root));
        const reason = found === null && whyNoBoard(project.root);
        if (reason) throw new UsageError(reason);
        const otherLists = !board?.features.length && describeOtherLists(project.root);
        if (otherLists) tell(otherLists);
      }
      if (flags.once || flags.feature || flags.sprint)
        throw new UsageError(
          '--sprint, --once and --feature pick from the open features, so they cannot go with a new plan. Run `harness plan` first.',
        );
      return startRun(project, 'start', flags, { phases, idea: await requireIdea(given, flags) });
    });
}

function definePlan(command: Command): void {
  addRunFlags(command.argument('[idea]', 'what to build'), 'plan', 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness plan "Export reports as CSV" --reference notes/export.md'))
    .action(async (given: string | undefined, flags: RunFlags) => {
      const project = projectOf(command);
      const { run } = (await readStanding(project, flags)).state;
      if (!given && run?.phase === 'plan' && run.life.status === 'open') return startRun(project, 'resume', flags);
      return startRun(project, 'start', flags, { phases: ['plan'], idea: await requireIdea(given, flags) });
    });
}

function defineSprint(command: Command): void {
  addRunFlags(command.argument('[requirements]', 'what the sprint should deliver'), 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness sprint "Add tags, and search by tag"'))
    .action((idea: string | undefined, flags: RunFlags) =>
      startRun(projectOf(command), 'start', flags, { phases: ['plan'], planMode: 'quick', idea: idea?.trim() || null }),
    );
}

function defineCode(command: Command): void {
  command.argument('[text]', 'one small change to make, with no plan (default: the open features)');
  addRunFlags(command, 'code', 'rounds', 'lanes', 'pulls', 'agents', 'output')
    .addHelpText(
      'after',
      example(
        'harness code --parallel 3 --budget 2M',
        'harness code --feature s1-feat-004',
        'harness code "Say Total, not Sum"',
      ),
    )
    .action((text: string | undefined, flags: RunFlags) =>
      text === undefined
        ? startRun(projectOf(command), 'start', flags, { phases: flags.plan ? ['plan', 'code'] : ['code'] })
        : startChange(projectOf(command), text, flags),
    );
}

async function startChange(project: Project, text: string, flags: RunFlags): Promise<void> {
  refuseInsideTurn();
  const change = requireText(text, 'change');
  if (flags.feature || flags.once || flags.sprint || flags.plan || namesIssues(flags))
    throw new UsageError(
      'A change is its own feature, so it cannot go with --feature, --once, --sprint, --plan, --issue or --label.',
    );
  // A live run would land it under its own flags, which is not what these ask for.
  const hasOwnTarget = flags.branch || flags.pr || flags.prEach || flags.board;
  const taken = hasOwnTarget ? null : await offerChange(project, change);
  return taken === null ? startRun(project, 'start', flags, { phases: ['code'], change }) : tell(taken);
}

function defineTest(command: Command): void {
  addRunFlags(command, 'test', 'rounds', 'agents', 'output')
    .addHelpText('after', example('harness test --max-iterations 3 --escalate never'))
    .action((flags: RunFlags) => startRun(projectOf(command), 'start', flags, { phases: ['test'] }));
}

function defineResume(command: Command): void {
  addRunFlags(command, 'rounds', 'lanes', 'test', 'agents', 'output')
    .addHelpText('after', example('harness resume', 'harness resume --budget 8M --detach'))
    .action(async (flags: RunFlags) => {
      const project = projectOf(command);
      const { pid, state } = await readStanding(project, flags);
      if (pid === null || !state.runner?.paused) return startRun(project, 'resume', flags);
      if (flags.budget || flags.budgetUsd)
        await steer(project, { type: 'budget', tokens: flags.budget ?? null, usd: flags.budgetUsd ?? null });
      return steer(project, { type: 'pause', paused: false });
    });
}

/** Every command that runs agents ends here, and starts the run in the foreground or in the background. */
async function startRun(
  project: Project,
  kind: Intent['kind'],
  flags: RunFlags,
  options: Partial<RunOptions> = {},
): Promise<void> {
  refuseInsideTurn();
  const all = { ...optionsFrom(project, flags), ...options };
  const setsUp = kind === 'start' && all.phases?.includes('plan') && findBoardForPlan(project.root, all.board) === null;
  const answers =
    setsUp && hasTerminal() && !all.unattended
      ? await askAboutSetup(await setupNeeds(project), askSetupQuestion)
      : { createGit: null, copy: null };
  const intent: Intent = { kind, flags: all, once: Boolean(flags.once), ...answers };
  if (flags.detach) {
    for (const line of await startDetached(project, intent)) tell(line);
    return;
  }
  const { runInForeground } = await import('./foreground.ts');
  process.exitCode = await runInForeground(project, intent, { json: Boolean(flags.json) });
}

async function requireIdea(given: string | undefined, flags: RunFlags): Promise<string | null> {
  const idea = given?.trim() || (flags.reference || !hasTerminal() ? '' : await ask('What do you want to build?'));
  if (idea || flags.reference) return idea || null;
  throw new UsageError('There is nothing to work on. Give an idea, such as: harness run "Add CSV export".');
}
