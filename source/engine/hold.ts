import { HarnessError } from '../errors.ts';
import { Journal } from '../storage/journal.ts';
import { latestOptions } from '../storage/load-state.ts';
import { acquireLock } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { writeArtifacts } from './artifacts.ts';
import { guardInPlace } from './in-place.ts';
import { saveWork } from './jobs/save-work.ts';
import { Runner } from './runner.ts';
import { Scheduler } from './scheduler.ts';
import { tidyUp } from './tidy-up.ts';

/** Does the work as the project's only writer. Null if another process holds the lock. */
export async function holdingLock<T>(
  project: Project,
  work: (journal: Journal) => Promise<T>,
): Promise<{ result: T } | null> {
  const lock = acquireLock(project.home);
  if (!lock) return null;
  try {
    const journal = new Journal(project);
    try {
      if (journal.state.run?.active || journal.state.steps.length > 0)
        await asSavedRun(project, journal, recoverFromCrash);
      return { result: await work(journal) };
    } finally {
      journal.close();
    }
  } finally {
    lock.release();
  }
}

/** For changes that a live run could not take in. */
export async function whileStopped(project: Project, work: (runner: Runner) => Promise<void>): Promise<void> {
  const held = await holdingLock(project, (journal) =>
    asSavedRun(project, journal, async (runner) => {
      await work(runner);
      await new Scheduler(runner).drain();
    }),
  );
  if (!held) throw new HarnessError('A runner is at work here. Run `harness stop` first.');
}

export async function withRunner<T>(runner: Runner, work: (runner: Runner) => Promise<T>): Promise<T> {
  runner.listeners.add(() => guardInPlace(runner));
  runner.listeners.add((entry, state, before) => writeArtifacts(runner.project, entry, state, before));
  try {
    return await work(runner);
  } finally {
    await runner.close();
  }
}

/** Works on the board, config and branch that the latest run used. */
export function asSavedRun<T>(project: Project, journal: Journal, work: (runner: Runner) => Promise<T>): Promise<T> {
  const { run } = journal.state;
  return withRunner(
    new Runner(project, journal, latestOptions(journal.state), run?.finishedAt === null ? run.target : null),
    work,
  );
}

/** The only work that is not on a branch after a crash is what Lucy had edited in the turn under way. */
async function recoverFromCrash(runner: Runner): Promise<void> {
  for (const { actor, feature, lane } of runner.state.steps) {
    if (actor === 'lucy' && feature !== null) await saveWork(runner, feature, lane);
  }
  if (runner.state.run?.finishedAt != null) await tidyUp(runner, true);
  runner.record({ type: 'runner_stopped', reason: 'crashed' });
}
