// The real scheduler and the real jobs, with the board, the branch, the agents and the clock in memory.
import { setImmediate as settled } from 'node:timers/promises';
import { inputsOf, Scheduler } from '../../source/engine/scheduler.ts';
import { recoverFromCrash } from '../../source/engine/wind-down.ts';
import { UsageError } from '../../source/errors.ts';
import { eventSchema } from '../../source/model/events.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { apply } from '../../source/pipeline/apply.ts';
import { decideRequest } from '../../source/pipeline/requests.ts';
import { ReceiptStore } from '../../source/storage/receipt-store.ts';
import { MemoryRepository, memoryWorkspace } from './memory-workspace.ts';
import { randomAgents, randomChecker, randomGates, randomProver } from './random-agents.ts';

export const noReceipts = () => new ReceiptStore('/no/such/file', 0);

export function featureOf(id, more = {}) {
  const fixed = {
    sprint: 's',
    title: id,
    description: '',
    criteria: ['works'],
    fingerprint: id,
    held: false,
    fault: null,
  };
  return { key: `s/${id}`, id, ...fixed, status: 'pending', priority: 1, dependencies: [], files: [], ...more };
}

function memoryTasks(world) {
  const { board } = world;
  const add = (drafts) =>
    drafts.map(({ title }) => {
      const id = `${title.replace(/\W/g, '')}-${world.state.run.test.iterations.length}`;
      if (!world.feature(`s/${id}`)) board.features.push(featureOf(id));
      return `s/${id}`;
    });
  return {
    board,
    error: null,
    isWritable: true,
    strayTicks: new Set(),
    // The board is not in git, so no commit carries a tick.
    tick: () => null,
    isTickCommitted: async (features) => features.map(() => null),
    async setStatus(key, status) {
      const feature = world.feature(key);
      if (feature) feature.status = board.storesBlocked || status === 'completed' ? status : 'pending';
    },
    addFeatures: (_sprint, drafts) => add(drafts),
    splitFeature(key, parts) {
      const keys = add(parts);
      world.feature(key).dependencies.push(...keys);
      return keys;
    },
    saveSprint: ({ features }) => add(features) && 's',
    knownIds: () => board.features.map(({ id }) => id),
    addProgress() {},
    describeSpec: () => '',
    recentProgress: () => '',
    commit: () => world.moment(),
  };
}

export class World {
  state = EMPTY_STATE;
  receipts = noReceipts();
  entries = [];
  now = 1_000_000;
  repository = new MemoryRepository();
  /** What really happened, apart from what the journal believes. */
  facts = { green: new Set(), reviewed: new Set(), overridden: new Set(), unjournalled: new Set(), tokens: 0 };
  agentsAtWork = new Set();
  watchers = [];
  /** Calls to the workspace, the agents and the gates that wait for their moment. */
  waiting = [];

  constructor(chance, config, board) {
    Object.assign(this, { chance, config, board });
    const world = this;
    const workspace = memoryWorkspace(this);
    this.services = {
      journal: this,
      tasks: memoryTasks(this),
      settings: {
        get config() {
          return world.config;
        },
        get checks() {
          return { setup: world.config.setup ?? null, gates: world.config.gates, start: null };
        },
        secrets: [],
        takeWarnings: () => [],
        saveSurvey() {},
      },
      planFile: { read: () => null, write() {} },
      agents: randomAgents(this),
      prover: randomProver(this),
      checker: randomChecker(this),
      openWorkspace: async () => workspace,
      openTranscript: () => ({ write() {}, end() {}, flush() {} }),
      lackOfRoom: () => null,
    };
  }

  feature(key) {
    return this.board.features.find((feature) => feature.key === key);
  }

  record(event) {
    this.now += 10;
    const entry = { seq: this.state.seq + 1, at: this.now, ...eventSchema.parse(event) };
    const before = this.state;
    const { state, changes } = apply(this, entry);
    this.state = state;
    this.receipts.update(changes);
    this.entries.push(entry);
    for (const watch of this.watchers) watch(entry, before);
    return entry;
  }

  moment() {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** Lets one waiting call go on, until its job waits again or ends. */
  async passMoment() {
    const [resolve] = this.waiting.splice(this.chance.upTo(this.waiting.length || 1) - 1, 1);
    resolve?.();
    await settled();
  }

  request(request) {
    try {
      for (const event of decideRequest(request, inputsOf(this.services), this.now).events) this.record(event);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }

  startRunner() {
    this.scheduler = new Scheduler(this.services);
    this.services.gates = randomGates(this);
    if (this.state.run.life.status !== 'finished')
      this.record({ type: 'runner_started', attended: true, vcs: 'git', target: 'main' });
  }

  /** Every job is cut off where it stands, since the call that it waits for never returns. */
  async crash() {
    await settled();
    this.waiting = [];
    this.agentsAtWork.clear();
    const recovery = recoverFromCrash(this.services);
    await settled();
    while (this.waiting.length > 0) await this.passMoment();
    await recovery;
    this.startRunner();
  }
}
