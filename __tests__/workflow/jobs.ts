// What each of the runner's jobs journals, with every outcome that the real one can have.

import { landedCommit } from '../../source/model/features.ts';
import { capReached, mustStop } from '../../source/workflow/budget.ts';

const FAILURES = 'login credit missing limit overload context session crash idle timeout unusable'.split(' ');
const sprint = { name: 'Planned', features: [] };

export function featureOf(id, more = {}) {
  const fixed = { sprint: 's', title: id, criteria: ['works'], fingerprint: id, held: false, fault: null };
  return { key: `s/${id}`, id, ...fixed, status: 'pending', priority: 1, dependencies: [], files: [], ...more };
}

function addFeature({ board }, id) {
  if (!board.features.some((feature) => feature.id === id)) board.features.push(featureOf(id));
  return `s/${id}`;
}

function gate(world, commit, greenPercent) {
  const passed = world.chance.percent(greenPercent);
  if (passed) world.facts.green.add(commit);
  return [
    { name: 'test', run: 'test', passed, exitCode: passed ? 0 : 1, seconds: 1, flaky: false, tree: commit, output: '' },
  ];
}

const findings = ({ chance }) =>
  chance.percent(30)
    ? [{ severity: chance.pick(['blocker', 'major', 'minor']), title: chance.pick(['One', 'Two']) }]
    : [];

const RESULTS = {
  scout: () => ({ reply: {} }),
  jeff: ({ chance }) => ({ reply: chance.percent(50) ? { proposal: 'This' } : { questions: [{ question: 'Why?' }] } }),
  robin: ({ chance }) => ({ reply: { sprint }, faults: chance.percent(20) ? ['A cycle'] : [], adoptsGates: false }),
  neo: (world) => ({ reply: { findings: findings(world) } }),
  lucy: ({ chance }) => ({ reply: { outcome: chance.percent(85) ? 'done' : chance.pick(['blocked', 'question']) } }),
  peter(world, feature) {
    const verdict = world.chance.percent(85) ? { index: 1, met: world.chance.pick([true, true, null]) } : null;
    const reply = {
      findings: findings(world),
      criteria: [
        verdict ??
          world.chance.pick([
            { index: 1, met: false },
            { index: 2, met: true },
          ]),
      ],
    };
    if (verdict && reply.findings.every(({ severity }) => severity === 'minor')) {
      world.facts.reviewed.add(`${feature.key} ${feature.fingerprint}`);
    }
    return { reply, criteria: feature.criteria, fingerprint: feature.fingerprint };
  },
  amy: ({ chance }) => ({
    reply: {
      failures: chance.percent(50)
        ? []
        : [{ kind: chance.pick(['code', 'test', 'environment', 'flaky']), title: 'Bug' }],
    },
  }),
};

function forgetReviews({ facts }, key) {
  for (const review of facts.reviewed) if (review.startsWith(`${key} `)) facts.reviewed.delete(review);
  facts.overridden.delete(key);
}

function* turn(world, { persona, feature: key, round, lane, provider }) {
  const { chance, facts } = world;
  yield;
  const feature = key && { ...world.feature(key) };
  if ((key && !feature.key) || capReached(world.state, world.config, key)) return;
  const start = { actor: persona, feature: key, round, lane, provider, model: null };
  const step = world.record({ type: 'step_started', ...start }).seq;
  const isStopped = () => world.state.steps.some((one) => one.id === step && mustStop(one, world.state, world.config));

  for (let requests = chance.upTo(3); requests > 0 && !isStopped(); requests--) {
    yield;
    const usage = { input: 100 * chance.upTo(10), cache_write: 0, cache_read: 5000, output: 0 };
    facts.tokens += usage.input;
    if (key) facts.tokensByFeature[key] = (facts.tokensByFeature[key] ?? 0) + usage.input;
    world.record({ type: 'usage_reported', step, usage, usd: 0.01, context: null });
  }
  if (persona === 'lucy' && chance.percent(85)) {
    forgetReviews(world, key);
    world.record({ type: 'work_saved', key, commit: `c${++world.commits}` });
    yield;
  }
  if (isStopped()) world.record({ type: 'step_ended', step });
  else if (chance.percent(12)) {
    const resetsAt = chance.percent(50) ? world.now + 60_000 : null;
    world.record({ type: 'turn_failed', step, failure: chance.pick(FAILURES), message: 'Trouble', resetsAt });
  } else world.record({ type: 'turn_replied', step, result: { persona, ...RESULTS[persona](world, feature) } });
}

const isOnBranch = (world, commit) => world.branch.some((other) => other.commit === commit);

function* land(world, { feature: key }) {
  const record = () => world.state.features[key];
  yield;
  if (!isOnBranch(world, record().landingCommit)) {
    if (record().work.base !== world.head) {
      const conflicts = world.chance.percent(15) ? ['a.js'] : [];
      const isEmpty = record().work.commit === record().work.base;
      const commit = isEmpty ? world.head : `c${++world.commits}`;
      world.record({ type: 'work_rebased', key, base: world.head, commit, conflicts: isEmpty ? [] : conflicts });
      if (!isEmpty && conflicts.length > 0) return;
      yield;
    }
    const { base, commit } = record().work;
    if (!record().gates.every(({ tree }) => tree === commit)) {
      const gates = gate(world, commit, 85);
      world.record({ type: 'landing_gated', key, gates });
      if (!gates[0].passed) return;
    }
    if (!world.feature(key)) return;
    if (world.feature(key).fingerprint !== record().fingerprint)
      return void world.record({ type: 'review_voided', key });
    world.record({ type: 'landing_started', key, commit });
    yield;
    if (commit !== base) {
      if (world.head !== base) return;
      if (world.chance.percent(10)) {
        return void world.record({
          type: 'checkpoint_opened',
          checkpoint: { cause: 'clash', feature: key, title: 'Dirty' },
        });
      }
      world.beforeMerge(key);
      world.branch.push({ commit, key });
    }
    yield;
  }
  world.record({ type: 'feature_landed', key });
}

export const JOBS = {
  turn,
  land,
  *start(world, { feature: key }) {
    const { work } = world.state.features[key];
    const base = world.head;
    yield;
    const commit = work && work.commit !== work.base ? `c${++world.commits}` : base;
    world.record({
      type: 'feature_started',
      key,
      branch: key,
      base,
      commit,
      byHand: commit !== base && world.chance.percent(30),
      conflicts: [],
    });
  },
  *check(world, { feature: key }) {
    const { base, commit } = world.state.features[key].work;
    yield;
    const rejection = world.chance.percent(8) ? { from: 'policy', text: 'A secret' } : null;
    const gates = rejection ? [] : gate(world, commit, 75);
    const found = { files: [], weakened: [], warnings: [] };
    world.record({ type: 'work_checked', key, commit, tree: commit, baseTree: base, rejection, gates, ...found });
  },
  *split(world, { feature: key }) {
    const feature = world.feature(key);
    if (feature)
      feature.dependencies = [...feature.dependencies, addFeature(world, `${feature.id}-part${world.state.seq}`)];
    world.record({ type: 'feature_split', key });
    yield;
  },
  *publish(world, { feature: key, status }) {
    const feature = world.feature(key);
    if (feature) feature.status = world.board.storesBlocked || status === 'completed' ? status : 'pending';
    yield;
    world.record({ type: 'status_published', key, status });
  },
  *reconcile(world, { feature: key }) {
    const record = world.state.features[key];
    const feature = world.feature(key);
    yield;
    if (record.stage !== 'landed') {
      world.record({ type: isOnBranch(world, record.landingCommit) ? 'feature_landed' : 'feature_dropped', key });
    } else if (feature?.fingerprint === record.fingerprint && landedCommit(record)) feature.status = 'completed';
    else world.record({ type: 'feature_forgotten', key });
  },
  *baseline(world) {
    yield;
    world.record({ type: 'baseline_checked', gates: gate(world, world.head, 80) });
  },
  *sprint_gates(world) {
    yield;
    world.record({ type: 'sprint_gated', gates: gate(world, world.head, 80) });
  },
  *save_sprint(world) {
    addFeature(world, 'planned');
    yield;
    world.record({ type: 'sprint_saved', sprint: 's' });
  },
  *add_fixes(world) {
    const keys = [addFeature(world, `fix${world.state.run.test.iterations.length}`)];
    yield;
    world.record({ type: 'fixes_added', keys });
  },
  *end_code(world, { outcome }) {
    yield;
    world.record({ type: 'code_ended', outcome });
  },
  *undo(world) {
    const { keys, landingCommit } = world.state.undo;
    yield;
    if (!isOnBranch(world, landingCommit)) {
      if (world.chance.percent(25)) return void world.record({ type: 'undo_ended', failure: 'A conflict' });
      const commit = `c${++world.commits}`;
      world.record({ type: 'undo_landing', commit });
      world.branch.push({ commit, reverts: keys });
      yield;
    }
    world.record({ type: 'undo_ended', failure: null });
  },
};
