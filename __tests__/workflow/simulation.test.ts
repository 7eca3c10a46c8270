import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configSchema } from '../../source/config/schema.ts';
import { choicesAt } from '../../source/model/checkpoints.ts';
import { limitsOf } from '../../source/model/options.ts';
import { runOptionsSchema } from '../../source/model/schemas.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { counted } from '../../source/model/usage.ts';
import { apply } from '../../source/workflow/apply.ts';
import { featureCap } from '../../source/workflow/budget.ts';
import { openCheckpoints } from '../../source/workflow/standing.ts';
import { featureOf } from './jobs.ts';
import { World } from './world.ts';

const RUNS = Number(process.env.HARNESS_FUZZ_RUNS ?? 300);
/** After this many moves the user leaves and the crashes end, and the run must come to rest by itself. */
const EVENTFUL_MOVES = 600;
const MOST_MOVES = 20_000;

function chanceFrom(numbers) {
  const below = (limit) => numbers.next().value % limit;
  return {
    upTo: (most) => 1 + below(most),
    percent: (share) => below(100) < share,
    pick: (items) => items[below(items.length)],
  };
}

function randomWorld(chance) {
  const features = [];
  for (let count = chance.upTo(8); features.length < count; ) {
    features.push(
      featureOf(`f${features.length}`, {
        priority: chance.upTo(3),
        dependencies: features.filter(() => chance.percent(25)).map(({ key }) => key),
        files: chance.percent(30) ? [chance.pick(['src', 'src/a.js', 'docs'])] : [],
        status: chance.percent(85) ? 'pending' : chance.pick(['in_progress', 'blocked', 'completed']),
        held: chance.percent(5),
      }),
    );
  }
  const config = configSchema.parse({
    default: { provider: 'first', fallback: chance.pick([[], ['second']]) },
    parallel: chance.upTo(5),
    checkpoints: chance.pick(['none', 'phase', 'feature']),
    rounds: { plan: chance.upTo(3), code: chance.upTo(4), test: chance.upTo(3) },
    budget: {
      tokens: chance.pick([5000, 30_000, 5e6]),
      feature_tokens: chance.pick([3000, 1e6]),
      usd: chance.pick([0.1, undefined]),
    },
  });
  const world = new World(chance, config, { features, sprints: [], storesBlocked: chance.percent(70) });
  const options = runOptionsSchema.parse({
    phases: chance.pick([['code'], ['code', 'test'], ['plan', 'code', 'test']]),
    survey: chance.percent(20),
    unattended: chance.percent(40),
    onExhausted: chance.pick(['stop', 'advance']),
    escalate: chance.pick(['auto', 'always', 'never']),
    until: chance.percent(10) ? world.now + 30_000 : null,
  });
  watchPromises(world);
  world.record({ type: 'run_started', options });
  world.startRunner();
  return world;
}

function watchPromises(world) {
  const { facts, config } = world;
  const isDone = (key) => world.feature(key)?.status === 'completed' || world.state.features[key]?.stage === 'landed';
  const assertProven = (key) => {
    const { work, fingerprint } = world.state.features[key];
    assert.ok(facts.green.has(work.commit), `${key} completes with no green gates on its tree`);
    assert.ok(facts.reviewed.has(`${key} ${fingerprint}`) || facts.overridden.has(key), `${key} completes unreviewed`);
  };
  world.beforeMerge = (key) => {
    assertProven(key);
    assert.ok(!world.hasLanded(key), `${key} lands twice`);
  };

  world.watchers.push((entry, before) => {
    if (entry.type === 'feature_landed') assertProven(entry.key);
    if (entry.type === 'feature_dropped') assert.ok(!world.hasLanded(entry.key), `${entry.key} landed, and is dropped`);
    if (entry.type === 'feature_taken') {
      assert.ok(
        Object.values(before.features).every(({ lane }) => lane !== entry.lane),
        'Two features hold one lane',
      );
    }
    if (entry.type === 'landing_started') {
      assert.ok(world.feature(entry.key).dependencies.every(isDone), `${entry.key} lands before a dependency`);
    }
    if (entry.type === 'checkpoint_answered') {
      const { cause, kind, feature } = before.checkpoints.find(({ id }) => id === entry.id);
      assert.ok(kind !== 'budget' || entry.by === 'user', 'A budget is raised with nobody there');
      if (cause === 'rounds' && entry.choice === 'approve' && entry.by === 'user') facts.overridden.add(feature);
    }
    if (entry.type === 'step_started') {
      const { tokens, usd, until, lanes } = limitsOf(before.run.options, config);
      const record = before.features[entry.feature];
      assert.ok(facts.tokens < tokens && before.run.spend.usd < (usd ?? Infinity), 'A turn starts past a cap');
      assert.ok(before.at < (until ?? Infinity), 'A turn starts past --until');
      assert.ok(!record || counted(record.spend) < featureCap(record, config), "A turn starts past its feature's cap");
      assert.ok(
        before.steps.length < lanes && before.steps.every(({ lane }) => lane !== entry.lane),
        'A lane is shared',
      );
    }
    assert.equal(counted(world.state.run.spend), facts.tokens);
  });
}

function answerCheckpoint(world) {
  const { chance } = world;
  const checkpoint = chance.pick(openCheckpoints(world.state));
  if (!checkpoint) return;
  const { choice } = chance.pick(choicesAt(checkpoint));
  const text = choice === 'revise' ? chance.pick(['Try again', 'split']) : chance.pick(['5', '20000']);
  world.request({ type: 'answer', id: checkpoint.id, choice, text, unattended: chance.percent(5) });
}

const MEDDLING = [
  (world) => world.crash(),
  (world) => world.crash(),
  (world) => world.branch.push({ commit: `user${++world.commits}` }),
  (world) => world.request({ type: 'pause', paused: !world.state.run.paused }),
  (world) => world.request({ type: 'budget', tokens: 1000 * world.chance.upTo(100), usd: null }),
  (world) => world.request({ type: 'say', text: 'Wait', feature: null, interrupt: true }),
  (world, { id }) => world.request({ type: 'retry', feature: id }),
  (world, { id }) => world.request({ type: 'undo', feature: id }),
  (world, feature) => {
    if (!world.hasLanded(feature.key) && feature.status !== 'completed') feature.fingerprint += ' edited';
  },
  (world, feature) => {
    if (feature.status !== 'completed' || world.hasLanded(feature.key))
      feature.status = world.chance.pick(['pending', 'blocked']);
  },
  (_, feature) => Object.assign(feature, { held: !feature.held }),
];

/** Plays until the run comes to rest, and says how. */
function play(world) {
  const { chance } = world;
  for (let move = 0; move < MOST_MOVES; move++) {
    const isEventful = move < EVENTFUL_MOVES;
    if (isEventful && chance.percent(6)) chance.pick(MEDDLING)(world, chance.pick(world.board.features));
    if (isEventful && chance.percent(20)) answerCheckpoint(world);
    const left = world.schedule();
    const waits = left.filter(({ type }) => type === 'wait');
    if (world.running.length > 0) world.advanceOneJob();
    else if (world.state.run.finishedAt !== null) return 'finished';
    else if (left.some(({ type }) => type === 'stop')) return 'blocked';
    else if (waits.length > 0) {
      world.now = Math.max(world.now, waits[0].until);
      world.record({ type: 'time_passed' });
    } else {
      assert.ok(world.state.run.paused || openCheckpoints(world.state).length > 0, 'The run is stuck, and asks nobody');
      if (!isEventful) return 'waiting';
    }
  }
  throw new Error('The run never comes to rest');
}

test('a run keeps its promises, whatever agents, users and crashes do', { timeout: 120_000 + RUNS * 200 }, () => {
  const seen = new Set();
  fc.assert(
    fc.property(fc.infiniteStream(fc.noBias(fc.nat())), (numbers) => {
      const world = randomWorld(chanceFrom(numbers));
      try {
        seen.add(play(world));
      } catch (cause) {
        const lastEvents = world.journal.slice(-30).map((entry) => JSON.stringify(entry).slice(0, 200));
        throw new Error(lastEvents.join('\n'), { cause });
      }
      for (const { type } of world.journal) seen.add(type);
      assert.deepEqual(JSON.parse(JSON.stringify(world.journal)).reduce(apply, EMPTY_STATE), world.state);
    }),
    { numRuns: RUNS, seed: 1, endOnFailure: true },
  );
  // A simulation that never got this far would prove nothing.
  const reached =
    'finished blocked waiting feature_landed work_rebased feature_split undo_ended fixes_added review_voided';
  expect([...seen]).toEqual(expect.arrayContaining(reached.split(' ')));
});
