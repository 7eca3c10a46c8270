// A stand-in for the runner and all around it: the board, the branch, the agents and the user, ruled by chance.
import { UsageError } from '../../source/errors.ts';
import { eventSchema } from '../../source/model/events.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { claimsOf } from '../../source/workflow/actions.ts';
import { apply } from '../../source/workflow/apply.ts';
import { decide } from '../../source/workflow/decide.ts';
import { next } from '../../source/workflow/next.ts';
import { JOBS } from './jobs.ts';

export class World {
  state = EMPTY_STATE;
  journal = [];
  now = 1_000_000;
  /** Each job is a generator, which yields wherever the real one awaits. */
  running = [];
  /** The target branch, oldest first: `{ commit, key }`, or `{ commit, reverts }`. */
  branch = [{ commit: 'start' }];
  commits = 0;
  /** What really happened, apart from what the workflow believes. */
  facts = { green: new Set(), reviewed: new Set(), overridden: new Set(), tokens: 0, tokensByFeature: {} };
  watchers = [];

  constructor(chance, config, board) {
    Object.assign(this, { chance, config, board });
  }

  get head() {
    return this.branch.at(-1).commit;
  }

  feature(key) {
    return this.board.features.find((feature) => feature.key === key);
  }

  hasLanded(key) {
    return this.branch.findLast((commit) => commit.key === key || commit.reverts?.includes(key))?.key === key;
  }

  record(event) {
    this.now += 10;
    const entry = { ...eventSchema.parse(event), seq: this.state.seq + 1, at: this.now };
    const before = this.state;
    this.state = apply(before, entry);
    this.journal.push(entry);
    for (const watch of this.watchers) watch(entry, before);
    return entry;
  }

  /** Starts what the workflow asks for, as the scheduler does, and returns what is left. */
  schedule() {
    for (let decisions = 0; decisions < 500; decisions++) {
      const actions = next(this.state, this.board, this.config);
      const held = this.running.flatMap(({ claims }) => claims);
      const action = actions.find(
        (one) => !['wait', 'stop'].includes(one.type) && !claimsOf(one).some((claim) => held.includes(claim)),
      );
      if (!action) return actions;
      if (action.type === 'record') this.record(action.event);
      else this.running.push({ claims: claimsOf(action), steps: JOBS[action.type](this, action) });
    }
    throw new Error('The workflow decides for ever without doing anything');
  }

  advanceOneJob() {
    const job = this.chance.pick(this.running);
    if (job.steps.next().done) this.running = this.running.filter((other) => other !== job);
  }

  request(request) {
    try {
      for (const event of decide(request, this.state, this.board, this.config, this.now).events) this.record(event);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }

  startRunner() {
    this.record({ type: 'runner_started', attended: true, vcs: 'git', target: 'main' });
  }

  /** Every job is cut off where it stands. */
  crash() {
    this.running = [];
    this.record({ type: 'runner_stopped', reason: 'crashed' });
    if (this.state.run.finishedAt === null) this.startRunner();
  }
}
