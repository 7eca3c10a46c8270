import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { instructionsFor } from '../agents/instructions.ts';
import { createRedactor } from '../agents/redact.ts';
import { limitsOf } from '../config/limits.ts';
import { loadConfig } from '../config/load-config.ts';
import { routeProblems, routesOf } from '../config/resolve-route.ts';
import type { Config } from '../config/schema.ts';
import { FileError, HarnessError, messageOf, UsageError } from '../errors.ts';
import { personasIn } from '../model/cast.ts';
import { buildsIssues, deliveryOf } from '../model/delivery.ts';
import type { StopReason } from '../model/events.ts';
import { unfinishedFeatures } from '../model/features.ts';
import { identityOf } from '../model/identity.ts';
import type { RunOptions } from '../model/options.ts';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { canStandAside } from '../pipeline/run/aside.ts';
import { describeLeftOutTasks } from '../reports/left-out.ts';
import { requireSandbox } from '../sandbox/machine.ts';
import { placeSchema } from '../setup/editor-schema.ts';
import { initialise, setupNeeds } from '../setup/initialise.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { archiveSprints } from '../tasks/archive-sprints.ts';
import { createChangesBoard, findBoard, findBoardForPlan } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import { progressProblems } from '../tasks/progress.ts';
import { parseBoard, requireTasks } from '../tasks/read-board.ts';
import { machineProblem, mergeProblem, upstreamWarning } from '../workspace/preflight.ts';
import { currentBranch } from '../workspace/repository.ts';
import { unmatchedCopiesWarning } from '../workspace/unmatched-copies.ts';
import { checkUnseenWork } from '../workspace/unseen-work.ts';
import { chooseWork, type Intent, type RunSetup, setupOf, wantsPlan } from './intent.ts';
import type { Journal } from './journal.ts';
import { type LiveBoard, requireBoard } from './live-board.ts';
import { loadHistory } from './load-history.ts';
import { runLoop } from './loop.ts';
import { startNotifying } from './notify.ts';
import { prune } from './prune.ts';
import { Runner } from './runner.ts';
import { bringBackFiles, keepSpares } from './spare-files.ts';
import { addChange } from './steer-features.ts';
import { withLock, withRunner } from './with-lock.ts';

/** A command that only handles a request holds the lock for less than this. */
const LOCK_TRIES = 15;
const LOCK_RETRY_MILLISECONDS = 100;

export interface Host {
  /** Someone can answer a checkpoint, so the runner waits at one. */
  attended: boolean;
  interruption: AbortSignal;
  tell(text: string): void;
  /** Called once the run has passed every check, just before its start is journalled. */
  attach(runner: Runner): void;
}

/** Runs to a stop. Null if there was nothing to resume. */
export async function runToStop(project: Project, intent: Intent, host: Host): Promise<StopReason | null> {
  const unfit = await machineProblem(project.root);
  if (unfit) throw new UsageError(unfit);
  const { state } = await loadHistory(project);
  for (const line of bringBackFiles(project, state, intent)) host.tell(line);
  if (!(await isWorthTheLock(project, intent, state))) return null;
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const held = await withLock(project, (journal) => runUnderLock(project, journal, intent, host));
    if (held) return held.result;
    await sleep(LOCK_RETRY_MILLISECONDS);
  }
  const pid = lockHolder(project.home);
  throw new HarnessError(
    `A runner is already at work here (pid ${pid}). \`harness tui\` shows it, and \`harness stop\` stops it.`,
  );
}

/** Bad input is refused here, before anything is written. */
async function isWorthTheLock(project: Project, intent: Intent, state: State): Promise<boolean> {
  const setup = setupOf(project, intent, state);
  if (!setup) return state.runner !== null || state.undo !== null;
  const { options } = setup;
  const isFromIssues = setup.isNew && buildsIssues(options);
  const addsWork = wantsPlan(intent) || options.change !== null;
  const find = wantsPlan(intent) ? findBoardForPlan : findBoard;
  const makesBoard = isFromIssues || (addsWork && find(project.root, options.board) === null);
  const config = loadConfig(project, { file: options.configFile });
  const board = makesBoard ? null : parseBoard(requireBoard(project, options.board), project.root);
  if (board && setup.isNew && !addsWork) requireTasks(board);
  await checkRoutes(project, config, options);
  const problems = progressProblems(project.root);
  if (problems.length > 0) throw new FileError(problems);
  return true;
}

async function runUnderLock(
  project: Project,
  journal: Journal,
  intent: Intent,
  host: Host,
): Promise<StopReason | null> {
  const setup = setupOf(project, intent, journal.state);
  if (!setup) return null;
  const { options, isNew } = setup;
  const saved = journal.state.run;
  placeSchema(project);
  const pulls = deliveryOf(options).usesForge
    ? await (await import('./pulls/prepare-run.ts')).preparePullRun(project, journal, intent, setup, host)
    : null;
  if (isNew && wantsPlan(intent)) {
    await setUpProject(project, intent, setup, host);
    options.board = findBoardForPlan(project.root, options.board);
  }
  if (options.change !== null) options.board = findBoard(project.root, options.board) ?? createChangesBoard(project);

  const savedTarget = isNew ? null : (saved?.target ?? null);
  return withRunner(new Runner(project, journal, options, savedTarget, pulls?.connection), async (runner) => {
    const { board } = runner.tasks;
    if (board.format === 'archive') throw new UsageError(`${board.file} is an archived sprint, which cannot be run.`);
    chooseWork(intent, setup, board, runner.state);
    if (isNew && options.change === null)
      for (const line of describeLeftOutTasks(parseBoard(board.file, project.root), {
        ...options,
        state: runner.state,
      }))
        host.tell(line);
    const isIdle =
      isNew && !wantsPlan(intent) && options.change === null && unfinishedFeatures(board, runner.state).length === 0;
    const otherLists = isIdle && describeOtherLists(project.root, board.file);
    if (otherLists) host.tell(otherLists);
    const { terms, lostTerms } = runner.settings;
    if (lostTerms.length > 0) {
      terms.begin('start');
      host.tell(
        `The run cannot go on under its old terms, since they are not stored in full (${lostTerms.join(', ')}). Put the file back, or approve the change.`,
      );
      return 'checkpoint';
    }
    const { vcs, target } = await runner.openWorkspace();
    if (target !== null) await checkLanding(project, options, target, host);
    const shared = [relative(project.root, board.file), ...runner.settings.config.copy];
    const unseen =
      isNew &&
      vcs === 'git' &&
      intent.flags.change &&
      (await checkUnseenWork(project.root, intent.flags.change, shared));
    if (unseen) host.tell(unseen);
    const unmatched = await unmatchedCopiesWarning(project.root, runner.settings.config.copy);
    if (unmatched) host.tell(unmatched);
    if (isNew && options.planMode === 'quick') archiveCompleted(runner.tasks, host);
    const change =
      isNew && intent.kind === 'start' && options.change !== null ? addChange(runner, options.change) : null;
    if (change) Object.assign(options, { feature: change.key, sprint: change.sprint });
    if (isNew && unfinishedRun(journal.state))
      host.tell(
        canStandAside(journal.state, options)
          ? 'The saved run stands aside for this change. Afterwards, `harness resume` goes on with it.'
          : 'This replaces the saved run. Its features keep their work.',
      );

    host.attach(runner);
    const notificationsSent = startNotifying(runner);
    journal.record({ type: isNew ? 'run_started' : 'options_changed', options: { ...options, board: board.file } });
    if (change) journal.record({ type: 'feature_requested', ...identityOf(change), after: null });
    terms.begin(isNew ? 'start' : 'resume');
    rmSync(setupMark(project), { force: true });
    journal.record({ type: 'runner_started', attended: host.attended, vcs, target });
    pulls?.begin(runner);
    try {
      await keepSpares(runner, vcs === 'git');
      const reason = await runLoop(runner, host.interruption);
      await keepSpares(runner, vcs === 'git');
      await prune(runner).catch((error: unknown) => host.tell(`Old files were not pruned: ${messageOf(error)}`));
      return reason;
    } finally {
      await notificationsSent();
    }
  });
}

/**
 * This file exists until the first run has started, so that a set-up which was cut short is not taken for a whole one.
 */
function setupMark({ home }: Project): string {
  return join(home, 'setting-up');
}

async function setUpProject(
  project: Project,
  { createGit, copy }: Intent,
  { options }: RunSetup,
  host: Host,
): Promise<void> {
  if (findBoardForPlan(project.root, options.board) !== null && !existsSync(setupMark(project))) return;
  writeFileSync(setupMark(project), '');
  const needs = await setupNeeds(project);
  const wantsGit = needs.git && createGit !== false && ['auto', 'git'].includes(options.vcs);
  const redactor = createRedactor(loadConfig(project, { file: options.configFile }), process.env);
  const description =
    options.planMode === 'full'
      ? redactor
          .text(options.idea ?? '')
          .split('\n')[0]
          ?.slice(0, 300)
      : undefined;
  const lines = await initialise(project, {
    description,
    createGit: wantsGit,
    copy,
    private: false,
    gitignore: true,
    isForPlan: true,
  });
  for (const line of lines) host.tell(line);
  options.survey = !needs.empty;
}

/** Refuses a run that would fail later for a reason that is known now. */
export async function checkRoutes(project: Project, config: Config, options: RunOptions): Promise<void> {
  const personas = personasIn(options);
  const problems = routeProblems(config, personas, process.env);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  await requireSandbox(config);
  for (const persona of personas) instructionsFor(project, config, persona);
  if (limitsOf(options, config).usd === null) return;

  const { priceProblem } = await import('../agents/prices.ts');
  const routes = personas.flatMap((persona) => routesOf(config, persona));
  const unpriced = routes.map(priceProblem).find(Boolean);
  if (unpriced) throw new UsageError(unpriced);
}

async function checkLanding({ root }: Project, { phases }: RunOptions, target: string, host: Host): Promise<void> {
  // A branch that is not checked out is moved with no merge.
  const willMerge = phases.some((phase) => phase !== 'plan') && target === (await currentBranch(root));
  const [problem, warning] = await Promise.all([willMerge && mergeProblem(root), upstreamWarning(root, target)]);
  if (problem) throw new UsageError(problem);
  if (warning) host.tell(warning);
}

function archiveCompleted(tasks: LiveBoard, host: Host): void {
  const { format, sprints } = tasks.board;
  const ids = format === 'native' ? sprints.filter(({ status }) => status === 'completed').map(({ id }) => id) : [];
  const folders = ids.length > 0 ? tasks.edit((file, root) => archiveSprints(file, root, ids)) : [];
  for (const folder of folders) host.tell(`Archived to ${folder}.`);
}
