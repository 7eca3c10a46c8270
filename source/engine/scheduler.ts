import { obstacleInError } from '../checks/obstacles.ts';
import { messageOf } from '../errors.ts';
import type { Action, Job } from '../pipeline/actions.ts';
import { checkpointOpened } from '../pipeline/actions.ts';
import { ObstacleError, obstacleCheckpoint } from '../pipeline/gates/obstacles.ts';
import type { JobContext } from '../pipeline/job-context.ts';
import { next } from '../pipeline/next.ts';
import type { Inputs } from '../pipeline/stage.ts';

/** All that jobs are given, less what the scheduler adds for each. */
export type Services = Omit<JobContext, 'signal' | 'isWanted'>;

interface RunningJob {
  job: Job;
  controller: AbortController;
  ended: Promise<void>;
}

/** Keeps what is running equal to what the pipeline lists: it starts what is missing, and cancels the rest. */
export class Scheduler {
  readonly #services: Services;
  readonly #onJobEnd: () => void;
  readonly #running = new Set<RunningJob>();
  #isStopping = false;

  constructor(services: Services, onJobEnd: () => void = () => {}) {
    this.#services = services;
    this.#onJobEnd = onJobEnd;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** Returns what is still listed once nothing more can start, such as a wait or a stop. */
  advance(mayStart: (action: Action) => boolean = () => true): Action[] {
    const { journal, tasks } = this.#services;
    for (;;) {
      const actions = this.#cancelUnlisted();
      if (tasks.error) return actions;
      const action = actions.find((candidate) => this.#canStart(candidate) && mayStart(candidate));
      if (action?.type === 'record') journal.record(action.event);
      else if (action?.type === 'job') this.#start(action);
      else return actions;
    }
  }

  /** Does all that can be done without waiting for a person or the clock. */
  async drain(mayStart?: (action: Action) => boolean): Promise<void> {
    for (this.advance(mayStart); !this.isIdle; this.advance(mayStart)) {
      await Promise.race([...this.#running].map(({ ended }) => ended));
    }
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const { controller } of this.#running) controller.abort();
    await Promise.all([...this.#running].map(({ ended }) => ended));
  }

  /** Returns what is listed. A cancelled job keeps its claims until it has ended. */
  #cancelUnlisted(): Action[] {
    const actions = next(inputsOf(this.#services));
    for (const { job, controller } of this.#running) {
      if (!actions.some((action) => isSameJob(action, job))) controller.abort();
    }
    return actions;
  }

  #canStart(action: Action): boolean {
    if (action.type === 'wait' || action.type === 'stop') return false;
    const running = [...this.#running].map(({ job }) => job);
    if (running.some((job) => isSameJob(action, job))) return false;
    const held = running.flatMap(claimsOf);
    return !claimsOf(action).some((claim) => held.includes(claim));
  }

  #start(job: Job): void {
    const controller = new AbortController();
    const { signal } = controller;
    const isWanted = () => {
      this.#cancelUnlisted();
      return !signal.aborted;
    };
    // The job begins after it is entered as running, so that it can be cancelled from its first line.
    const ended = Promise.resolve()
      .then(() => job.run({ ...this.#services, signal, isWanted }))
      .catch((error: unknown) => this.#isStopping || error === signal.reason || this.#report(job, error))
      // Reporting fails only if the journal has halted, which it tells the runner itself.
      .catch(() => {})
      .then(() => {
        this.#running.delete(running);
        this.#onJobEnd();
      });
    const running = { job, controller, ended };
    this.#running.add(running);
  }

  #report(job: Job, error: unknown): void {
    const { journal, tasks } = this.#services;
    // Nothing starts while the board is broken, and the job is listed again once it is fixed.
    if (tasks.error) return;
    const obstacle = error instanceof ObstacleError ? error.obstacle : obstacleInError(messageOf(error));
    if (obstacle) return void journal.record(checkpointOpened(obstacleCheckpoint(obstacle)));
    const attempt = job.lane === null ? undefined : journal.state.attempts[job.feature ?? ''];
    const title = `The harness could not go on${attempt ? ` with ${attempt.id}` : ''}`;
    journal.record(checkpointOpened({ cause: 'fault', feature: attempt?.key, title, detail: messageOf(error) }));
  }
}

export function inputsOf({ journal, tasks, settings }: Services): Inputs {
  const { board, isWritable: isBoardWritable, strayTicks } = tasks;
  return {
    state: journal.state,
    receipts: journal.receipts,
    board,
    config: settings.config,
    isBoardWritable,
    strayTicks,
  };
}

function isSameJob(action: Action, job: Job): boolean {
  return (
    action.type === 'job' && action.name === job.name && action.feature === job.feature && action.lane === job.lane
  );
}

/** What an action needs to itself. */
function claimsOf(action: Extract<Action, { type: 'job' | 'record' }>): string[] {
  const claims = action.feature === null ? [] : [`feature ${action.feature}`];
  if (action.type === 'record') return claims;
  const { lane, side, needsTarget, makesLanes } = action;
  if (lane !== null) claims.push(...(side ? [side] : ['work', 'gates']).map((one) => `${one} ${lane}`));
  if (needsTarget) claims.push('target');
  if (makesLanes) claims.push('new lanes');
  return claims;
}
