import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRedactor } from '../agents/redact.ts';
import { finishRollback } from '../change/roll-back.ts';
import { loadConfig } from '../config/load-config.ts';
import { FileError, HarnessError, UsageError } from '../errors.ts';
import type { StopReason } from '../model/events.ts';
import { initialise, setupNeeds } from '../setup/initialise.ts';
import type { Journal } from '../storage/journal.ts';
import { loadState } from '../storage/load-state.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { archiveSprints } from '../tasks/archive-sprints.ts';
import { progressProblems } from '../tasks/progress.ts';
import { findBoard } from '../tasks/read-board.ts';
import { drive } from './drive.ts';
import { holdingLock, withRunner } from './hold.ts';
import { type Course, courseOf, type Intent, onlyFeature, wantsPlan } from './intent.ts';
import { startNotifying } from './notify.ts';
import { checkCast } from './preflight.ts';
import { Runner } from './runner.ts';
import { Sources } from './sources.ts';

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
export async function launch(project: Project, intent: Intent, host: Host): Promise<StopReason | null> {
  for (const line of await finishRollback(project)) host.tell(line);
  if (!(await isWorthTheLock(project, intent))) return null;
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const held = await holdingLock(project, (journal) => runUnderLock(project, journal, intent, host));
    if (held) return held.result;
    await sleep(LOCK_RETRY_MILLISECONDS);
  }
  const pid = lockHolder(project.home);
  throw new HarnessError(
    `A runner is already at work here (pid ${pid}). \`harness tui\` shows it, and \`harness stop\` stops it.`,
  );
}

/** Bad input is refused here, before anything is written. */
async function isWorthTheLock(project: Project, intent: Intent): Promise<boolean> {
  const { state } = await loadState(project);
  const course = courseOf(intent, state);
  if (!course) return Boolean(state.run?.active) || state.undo !== null;
  const { options } = course;
  const makesBoard = wantsPlan(intent) && findBoard(project.root, options.board) === null;
  const config = makesBoard ? loadConfig(project, { file: options.configFile }) : new Sources(project, options).config;
  await checkCast(project, config, options);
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
  const course = courseOf(intent, journal.state);
  if (!course) return null;
  const { options, isNew } = course;
  const saved = journal.state.run;
  if (isNew && wantsPlan(intent)) await setUpProject(project, intent, course, host);

  return withRunner(new Runner(project, journal, options, isNew ? null : (saved?.target ?? null)), async (runner) => {
    const { board } = runner;
    if (board.format === 'archive') throw new UsageError(`${board.file} is an archived sprint, which cannot be run.`);
    if (intent.kind === 'start') options.feature = onlyFeature(intent, board, runner.state);
    const { vcs, target } = (await runner.tools()).workspace;
    if (isNew && options.planMode === 'quick') archiveCompleted(runner, host);
    if (isNew && saved?.finishedAt === null) host.tell('This replaces the saved run. Its features keep their work.');

    host.attach(runner);
    const notificationsSent = startNotifying(runner);
    runner.record({ type: isNew ? 'run_started' : 'options_changed', options: { ...options, board: board.file } });
    rmSync(setupMark(project), { force: true });
    runner.record({ type: 'runner_started', attended: host.attended, vcs, target });
    try {
      return await drive(runner, host.interruption);
    } finally {
      await notificationsSent();
    }
  });
}

/** There until the first run has started, so that a set-up which was cut short is not taken for a whole one. */
function setupMark({ home }: Project): string {
  return join(home, 'setting-up');
}

async function setUpProject(
  project: Project,
  { createGit, copy }: Intent,
  { options }: Course,
  host: Host,
): Promise<void> {
  if (findBoard(project.root, options.board) !== null && !existsSync(setupMark(project))) return;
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
  const lines = await initialise(project, { description, createGit: wantsGit, copy, private: false, gitignore: true });
  for (const line of lines) host.tell(line);
  options.survey = !needs.empty;
}

function archiveCompleted({ board, project }: Runner, host: Host): void {
  const completed = board.format === 'native' ? board.sprints.filter(({ status }) => status === 'completed') : [];
  if (completed.length === 0) return;
  for (const folder of archiveSprints(
    board.file,
    project.root,
    completed.map(({ id }) => id),
  ))
    host.tell(`Archived to ${folder}.`);
}
