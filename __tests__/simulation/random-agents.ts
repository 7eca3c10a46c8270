// Agents and gates with every outcome that real ones can have. They note what really happened in `world.facts`.

import { GateQueue } from '../../source/checks/gate-queue.ts';
import { resultOf } from '../../source/model/kept-checks.ts';
import { NOTHING_MEASURED } from '../../source/model/proof.ts';
import { editsIn } from './memory-workspace.ts';

const FAILURES = 'login credit missing limit overload context session crash idle timeout'.split(' ');

const findings = ({ chance }) =>
  chance.percent(30)
    ? [{ severity: chance.pick(['blocker', 'major', 'minor']), title: chance.pick(['One', 'Two']) }]
    : [];

/** Names Lucy's edits to one feature, with the wording that they are judged against. */
export function reviewOf({ key, fingerprint }, tree) {
  return [key, fingerprint, ...editsIn(tree).filter((edit) => edit.startsWith(`${key}#`))].join();
}

const REPLIES = {
  scout: () => ({}),
  jeff: ({ chance }) => (chance.percent(50) ? { proposal: 'This' } : { questions: [{ question: 'Why?' }] }),
  robin({ chance, state }) {
    const acceptance_criteria = chance.percent(20) ? [] : ['works'];
    return { sprint: { name: 'Planned', features: [{ title: `planned${state.seq}`, acceptance_criteria }] } };
  },
  neo: (world) => ({ findings: findings(world) }),
  lucy: ({ chance }) => ({
    outcome: chance.percent(85) ? 'done' : chance.pick(['blocked', 'question']),
    untested_because: chance.percent(10) ? 'A colour' : null,
  }),
  peter(world, feature, tree) {
    const { chance, facts } = world;
    const isMet = chance.percent(85);
    const unmet = [
      { index: 1, met: false },
      { index: 2, met: true },
    ];
    const evidence = chance.pick(['a.js:3', 'a.js:3', 'a.js:900', null]);
    const verdict = isMet ? { index: 1, met: chance.pick([true, true, null]), evidence } : chance.pick(unmet);
    const reply = {
      findings: findings(world),
      criteria: [verdict],
      judgements: chance.pick([[], [{ index: 1, justified: chance.percent(70), reason: 'So' }]]),
    };
    if (isMet && reply.findings.every(({ severity }) => severity === 'minor'))
      facts.reviewed.add(reviewOf(feature, tree));
    return reply;
  },
  amy({ chance, board }) {
    const kind = chance.pick(['code', 'test', 'environment', 'flaky']);
    return {
      failures: chance.percent(50) ? [] : [{ kind, title: 'Bug', feature: chance.pick(board.features).id, index: 1 }],
      checks: board.features
        .slice(0, chance.upTo(3) - 1)
        .map(({ id }) => ({ feature: id, index: 1, run: 'try', expect: 'ok' })),
    };
  },
};

async function playTurn(world, { readOnly }, { step, signal }, on) {
  const { chance, facts, repository } = world;
  const feature = { ...world.feature(step.feature) };
  const tree = repository.lanes.get(step.lane);
  for (let requests = chance.upTo(3); requests > 0; requests--) {
    await world.moment();
    if (signal.aborted) return { kind: 'stopped' };
    const usage = { input: 100 * chance.upTo(10), cache_write: 0, cache_read: 5000, output: 0 };
    facts.tokens += usage.input;
    on.spend({ usage, usd: 0.01, context: null });
    if (step.actor === 'lucy' && chance.percent(60)) repository.edit(step.lane, `${step.feature}#${world.state.seq}`);
  }
  if (chance.percent(12)) {
    const resetsAt = chance.percent(50) ? world.now + 60_000 : null;
    return { kind: 'failed', failure: chance.pick(FAILURES), message: 'Trouble', resetsAt };
  }
  if (chance.percent(3)) return { kind: 'replied', reply: null };
  if (readOnly && chance.percent(3)) {
    repository.edit(step.lane, 'scribble');
    return { kind: 'replied', reply: REPLIES[step.actor]({ ...world, facts: { reviewed: new Set() } }, feature, tree) };
  }
  if (step.actor === 'lucy' || step.actor === 'peter') facts.unjournalled.add(step.id);
  return { kind: 'replied', reply: REPLIES[step.actor](world, feature, tree) };
}

export function randomAgents(world) {
  const run = async (turn, site, on) => {
    world.agentsAtWork.add(site);
    const outcome = await playTurn(world, turn, site, on);
    world.agentsAtWork.delete(site);
    on.end(outcome);
    await world.moment();
  };
  return { prepare: () => ({ model: null, run }) };
}

export function randomGates(world) {
  return {
    queue: new GateQueue(),
    passes: new Map(),
    built: new Map(),
    async run({ name, run }, tree, { step, lane }) {
      await world.moment();
      if (world.repository.lanes.get(lane.name) !== tree) throw new Error('A gate runs on another tree than it names');
      if (name !== 'setup' && lane.name !== `gate ${step.lane}`) throw new Error('A gate runs where an agent has been');
      const passed = world.chance.percent(name === 'setup' ? 90 : 60);
      if (passed) world.facts.green.add(`${name} ${tree}`);
      return { name, run, passed, exitCode: passed ? 0 : 1, seconds: 1, flaky: false, tree, output: '' };
    },
  };
}

export function randomChecker(world) {
  return {
    async run(checks, { step, lane }) {
      await world.moment();
      if (lane.name !== `gate ${step.lane}`) throw new Error('A check runs where an agent has been');
      return {
        results: checks.map(() => resultOf(world.chance.pick(['held', 'held', 'missing']))),
        startFailure: null,
      };
    },
  };
}

export function randomProver(world) {
  const { chance, repository } = world;
  const proofOf = (grade) => {
    const noAnswer = grade === 'unproven' && chance.percent(20) ? 'out_of_time' : null;
    return { grade, reason: 'So it is.', noAnswer, ...NOTHING_MEASURED, seconds: 1 };
  };
  return {
    async read() {
      await world.moment();
      return { proof: chance.percent(40) ? proofOf(chance.pick(['exempt', 'unproven'])) : null, specialCases: [] };
    },
    async measure({ commit }, { lane, signal }) {
      if (repository.lanes.get(lane.name) !== repository.tree(commit)) throw new Error('Another tree is measured');
      // The break is left in the lane, as a kill would leave it.
      repository.edit(lane.name, 'break');
      await world.moment();
      signal.throwIfAborted();
      return proofOf(chance.pick(['proven', 'proven', 'unproven']));
    },
  };
}
