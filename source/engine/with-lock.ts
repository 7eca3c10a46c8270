import { HarnessError } from '../errors.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import { unfinishedRun } from '../model/state.ts';
import { restoreFromSpare } from '../storage/journal-file.ts';
import { noteProject } from '../storage/known-projects.ts';
import { acquireLock } from '../storage/lock.ts';
import { followMove } from '../storage/moved-project.ts';
import type { Project } from '../storage/project.ts';
import { forgetDeleted, spareUserFiles } from '../storage/spare.ts';
import { Journal } from './journal.ts';
import { latestOptions } from './load-history.ts';
import { respond } from './respond.ts';
import { Runner } from './runner.ts';
import { Scheduler } from './scheduler.ts';
import { recoverFromCrash, tidyUp } from './wind-down.ts';

/** Does the work as the project's only writer. Null if another process holds the lock. */
export async function withLock<T>(
  project: Project,
  work: (journal: Journal) => Promise<T>,
): Promise<{ result: T } | null> {
  const lock = acquireLock(project.home);
  if (!lock) return null;
  try {
    restoreFromSpare(project);
    followMove(project);
    noteProject(project);
    const journal = new Journal(project);
    try {
      if (journal.state.runner || journal.state.steps.length > 0)
        await withSavedRun(project, journal, ({ services }) => recoverFromCrash(services));
      return { result: await work(journal) };
    } finally {
      journal.close();
      forgetDeleted(project);
      if (!unfinishedRun(journal.state)) spareUserFiles(project, []);
    }
  } finally {
    lock.release();
  }
}

export async function withRunner<T>(runner: Runner, work: (runner: Runner) => Promise<T>): Promise<T> {
  try {
    return await work(runner);
  } finally {
    await runner.close();
  }
}

/** Makes a change that a live run could not take in, and refuses if a runner is alive. */
export async function whileStopped(project: Project, work: (runner: Runner) => Promise<void>): Promise<void> {
  const held = await withLock(project, (journal) =>
    withSavedRun(project, journal, async (runner) => {
      await work(runner);
      await new Scheduler(runner.services).drain();
    }),
  );
  if (!held) throw new HarnessError('A runner is at work here. Run `harness stop` first.');
}

/** With no runner alive: takes the lock, and does what a runner would with the request. Null if one has just started. */
export async function serveAlone(
  project: Project,
  request: Exclude<RunRequest, { type: 'stop' }>,
): Promise<RunResponse | null> {
  const held = await withLock(project, (journal) =>
    withSavedRun(project, journal, async (runner) => {
      const { services } = runner;
      const response = respond(runner, request);
      if (!response.ok) return response;
      await new Scheduler(services).drain();
      if (request.type === 'undo') await tidyUp(services, !unfinishedRun(journal.state));
      return response;
    }),
  );
  return held?.result ?? null;
}

/** Works on the board, config and branch that the latest run used. */
export function withSavedRun<T>(project: Project, journal: Journal, work: (runner: Runner) => Promise<T>): Promise<T> {
  const target = unfinishedRun(journal.state)?.target ?? null;
  return withRunner(new Runner(project, journal, latestOptions(project, journal.state), target), work);
}
