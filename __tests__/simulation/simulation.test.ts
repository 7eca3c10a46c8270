import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configSchema } from '../../source/config/schema.ts';
import { choicesAt, openCheckpoints } from '../../source/model/checkpoints.ts';
import { runOptionsSchema } from '../../source/model/schemas.ts';
import { EMPTY_STATE } from '../../source/model/state.ts';
import { applyInPlace } from '../../source/pipeline/apply.ts';
import { chanceFrom } from './chance.ts';
import { watchPromises } from './promises.ts';
import { featureOf, noReceipts, World } from './world.ts';

const RUNS = Number(process.env.HARNESS_FUZZ_RUNS ?? 300);
/** Within this many moves the user leaves and the crashes end, and the run must come to rest by itself. */
const EVENTFUL_MOVES = 1200;
const MOST_MOVES = 40_000;

function randomConfig(chance) {
  const landingGates = chance.percent(30) ? [{ name: 'slow', run: 'slow', when: 'land' }] : [];
  return configSchema.parse({
    default: { provider: 'first', fallback: chance.pick([[], ['second']]) },
    setup: chance.pick([undefined, 'install']),
    gates: [{ name: 'test', run: 'test' }, ...landingGates],
    proof: { mode: chance.pick(['retry', 'retry', 'require', 'record', 'off']) },
    parallel: chance.upTo(5),
    checkpoints: chance.pick(['none', 'phase', 'feature']),
    rounds: { plan: chance.upTo(3), code: chance.upTo(4), test: chance.upTo(3) },
    budget: {
      tokens: chance.pick([5000, 30_000, 5e6]),
      feature_tokens: chance.pick([3000, 1e6]),
      usd: chance.pick([0.1, undefined]),
    },
  });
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
  const world = new World(chance, randomConfig(chance), { features, sprints: [], storesBlocked: chance.percent(70) });
  const options = runOptionsSchema.parse({
    phases: chance.pick([['code'], ['code', 'test'], ['plan', 'code', 'test']]),
    survey: chance.percent(20),
    unattended: chance.percent(40),
    onExhausted: chance.pick(['stop', 'advance']),
    escalate: chance.pick(['auto', 'always', 'never']),
    until: chance.percent(10) ? world.now + 30_000 : null,
  });
  world.record({ type: 'run_started', options });
  world.startRunner();
  return world;
}

function answerCheckpoint(world) {
  const { chance } = world;
  const checkpoint = chance.pick(openCheckpoints(world.state));
  if (!checkpoint) return;
  const { choice } = chance.pick(choicesAt(checkpoint));
  const text = choice === 'revise' ? chance.pick(['Try again', 'split']) : chance.pick(['5', '20000']);
  world.request({ type: 'answer', id: checkpoint.id, choice, text, unattended: chance.percent(5) });
}

const MEDDLING = {
  crash: (world) => world.crash(),
  crashAgain: (world) => world.crash(),
  commit: ({ repository: git }) =>
    git.branch.push(git.commitOn(git.head, [git.tree(git.head), `user${git.commits.size}`].join(' ').split(' '))),
  pause: (world) => world.request({ type: 'pause', paused: !world.state.runner?.paused }),
  budget: (world) => world.request({ type: 'budget', tokens: 1000 * world.chance.upTo(100), usd: null }),
  say: (world) => world.request({ type: 'say', text: 'Wait', feature: null, interrupt: true }),
  comment(world, { key, status }) {
    const hasLanded = status === 'completed' || world.receipts.get(key) || world.state.attempts[key]?.landingCommit;
    if (!hasLanded) world.record({ type: 'comment_added', key, text: 'Not like that', place: null, about: null });
  },
  retry: (world, { id }) => world.request({ type: 'retry', feature: id }),
  undo: (world, { id }) => world.request({ type: 'undo', feature: world.chance.pick(world.receipts.list())?.id ?? id }),
  editConfig: (world) => Object.assign(world, { config: randomConfig(world.chance) }),
  reword(_, feature) {
    if (feature.status !== 'completed') feature.fingerprint += ' edited';
  },
  setStatus(world, feature) {
    if (feature.status !== 'completed' || world.receipts.get(feature.key))
      feature.status = world.chance.pick(world.board.storesBlocked ? ['pending', 'blocked'] : ['pending']);
  },
  hold: (_, feature) => Object.assign(feature, { held: !feature.held }),
  remove({ board }, feature) {
    if (board.features.length === 1) return;
    board.features = board.features.filter((other) => other !== feature);
    for (const other of board.features)
      if (other.dependencies.includes(feature.key)) other.fault = 'unknown dependency';
  },
};

/** Plays until the run comes to rest, and says how. */
async function play(world) {
  const { chance } = world;
  const breaches = watchPromises(world);
  const eventfulMoves = chance.upTo(EVENTFUL_MOVES);
  for (let move = 0; move < MOST_MOVES; move++) {
    const isEventful = move < eventfulMoves;
    const meddles = isEventful && chance.percent(3);
    if (meddles) await chance.pick(Object.values(MEDDLING))(world, chance.pick(world.board.features));
    if (isEventful && chance.percent(20)) answerCheckpoint(world);
    // The runner sees an edit to a file only at its next look, and jobs go on meanwhile.
    if (meddles && world.waiting.length > 0 && chance.percent(50)) await world.passMoment();

    const listed = world.scheduler.advance();
    assert.deepEqual(breaches(), []);
    const wait = listed.find(({ type }) => type === 'wait');
    if (!world.scheduler.isIdle) await world.passMoment();
    else if (world.state.run.life.status === 'finished') return 'finished';
    else if (listed.some(({ type }) => type === 'stop')) return 'blocked';
    else if (wait) {
      world.now = Math.max(world.now, wait.until);
      world.record({ type: 'time_passed' });
    } else {
      assert.ok(
        world.state.runner?.paused || openCheckpoints(world.state).length > 0,
        'The run is stuck, and asks nobody',
      );
      if (!isEventful) return 'waiting';
    }
  }
  throw new Error('The run never comes to rest');
}

function expectReplayToAgree({ entries, state, receipts }) {
  const replayed = { state: structuredClone(EMPTY_STATE), receipts: noReceipts() };
  for (const entry of JSON.parse(JSON.stringify(entries))) replayed.receipts.update(applyInPlace(replayed, entry));
  assert.deepEqual(replayed.state, state);
  assert.deepEqual(replayed.receipts.list(), receipts.list());
}

test('a run keeps its promises, whatever agents, users and crashes do', { timeout: 120_000 + RUNS * 500 }, async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.infiniteStream(fc.noBias(fc.nat())), async (numbers) => {
      const world = randomWorld(chanceFrom(numbers));
      try {
        seen.add(await play(world));
      } catch (cause) {
        const lastEvents = world.entries.slice(-30).map((entry) => JSON.stringify(entry).slice(0, 200));
        throw new Error([...lastEvents, cause.message].join('\n'), { cause });
      }
      for (const { type } of world.entries) seen.add(type);
      expectReplayToAgree(world);
    }),
    {
      numRuns: RUNS,
      seed: 1,
      endOnFailure: true,
      asyncReporter: async ({ errorInstance }) => assert.ifError(errorInstance),
    },
  );
  // A simulation that never got this far would prove nothing.
  const reached =
    'finished blocked waiting feature_landed work_rebased feature_split undo_landing fixes_added review_voided work_proved proof_retry_dropped comments_delivered';
  expect([...seen]).toEqual(expect.arrayContaining(reached.split(' ')));
});
