import { messageOf } from '../errors.ts';
import { type Action, checkpointOpened, claimsOf, type Job } from '../workflow/actions.ts';
import { next } from '../workflow/next.ts';
import { carryOut } from './carry-out.ts';
import type { Runner } from './runner.ts';

interface Running {
  claims: string[];
  controller: AbortController;
  ended: Promise<void>;
}

/** Starts the actions that the workflow asks for, each once its claims are free. */
export class Scheduler {
  readonly #running = new Set<Running>();

  constructor(
    readonly runner: Runner,
    readonly onJobEnd: () => void = () => {},
  ) {}

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** Returns what the workflow still asks for, such as a wait or a stop. */
  advance(mayStart: (action: Action) => boolean = () => true): Action[] {
    const { runner } = this;
    for (;;) {
      const actions = next(runner.state, runner.board, runner.config);
      const isFree = (action: Action) =>
        ![...this.#running].some(({ claims }) => claimsOf(action).some((claim) => claims.includes(claim)));
      const action = actions.find(
        (candidate) => (candidate.type === 'record' || isJob(candidate)) && isFree(candidate) && mayStart(candidate),
      );
      if (!action || runner.sources.boardError) return actions;
      if (action.type === 'record') runner.record(action.event);
      else if (isJob(action)) this.#start(action);
    }
  }

  /** Does all that can be done without waiting for a person or the clock. */
  async drain(mayStart?: (action: Action) => boolean): Promise<void> {
    for (this.advance(mayStart); !this.isIdle; this.advance(mayStart)) {
      await Promise.race([...this.#running].map(({ ended }) => ended));
    }
  }

  async abortAll(): Promise<void> {
    for (const { controller } of this.#running) controller.abort();
    await Promise.all([...this.#running].map(({ ended }) => ended));
  }

  #start(job: Job): void {
    const controller = new AbortController();
    const ended = carryOut(this.runner, job, controller.signal)
      .catch((error: unknown) => controller.signal.aborted || this.#report(job, error))
      // The runner has halted, and `runner.fatal` says so.
      .catch(() => {})
      .then(() => {
        this.#running.delete(running);
        this.onJobEnd();
      });
    const running = { claims: claimsOf(job), controller, ended };
    this.#running.add(running);
  }

  #report(job: Job, error: unknown): void {
    const { runner } = this;
    runner.sources.refreshBoard();
    // Nothing starts while the board is broken, and the job is asked for again once it is fixed.
    if (runner.sources.boardError) return;
    if (job.type === 'undo') {
      runner.record({ type: 'undo_ended', failure: messageOf(error) });
      return;
    }
    const feature = 'lane' in job && 'feature' in job ? job.feature : null;
    const title = `The harness could not go on${feature === null ? '' : ` with ${runner.state.features[feature]?.id}`}`;
    runner.record(checkpointOpened({ cause: 'fault', feature, title, detail: messageOf(error) }));
  }
}

function isJob(action: Action): action is Job {
  return action.type !== 'record' && action.type !== 'wait' && action.type !== 'stop';
}
