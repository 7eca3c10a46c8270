import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

/** Spends 1,000 tokens in one request, and would never end by itself. */
const spendthrift = async ({ feature, prompt }, { emit, write, until }) => {
  if (feature !== 'a' || prompt.includes('cut short')) return;
  write('begun.txt', 'begun\n');
  emit({ type: 'usage', input: 1000, model: 'claude-sonnet-4-5' });
  await until('never');
};
const priced = { default: { provider: 'scripted', model: 'claude-sonnet-4-5' } };

test("a feature's cap holds that feature alone, and skip blocks it", async () => {
  const place = simulate({
    features: ['a', 'b'],
    config: { budget: { feature_tokens: 500 } },
    script: { lucy: spendthrift },
  });
  await place.expectExit(3, 'code');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'budget', feature: 'a' });
  await place.expectExit(0, 'skip');
  expect(place.statuses()).toEqual({ a: 'blocked', b: 'completed' });
});

test('a dollar cap stops the turn', async () => {
  const place = simulate({ config: priced, script: { lucy: spendthrift } });
  await place.expectExit(3, 'code', '--budget-usd', '0.002');
  const { checkpoint, usage } = await place.status();
  expect(checkpoint.title).toContain('dollar cap');
  expect(usage.usd).toBeGreaterThan(0.003);
  await place.expectExit(0, 'approve', '--answer', '1');
  await place.expectExit(0, 'resume');
});

test('a dollar cap with an unknown price refuses to start', async () => {
  const place = simulate();
  expect((await place.expectExit(2, 'code', '--budget-usd', '5')).stderr).toMatch(/price/);
  expect(place.turns()).toEqual([]);
});

test('under a dollar cap, a model whose price turns out to be unknown is stopped', async () => {
  const place = simulate({
    config: priced,
    script: {
      lucy: async ({ prompt }, { emit, until }) => {
        if (prompt.includes('cut short')) return;
        emit({ type: 'usage', input: 1000, model: 'a-model-of-no-known-price' });
        await until('never');
      },
    },
  });
  await place.expectExit(3, 'code', '--budget-usd', '5', '--no-checkpoint');
  expect(await place.status()).toMatchObject({ checkpoint: { kind: 'budget' }, usage: { usd: null } });
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
});

test('it warns at 80%', async () => {
  const { stderr } = await simulate().expectExit(0, 'code', '--budget', '300');
  expect(stderr).toContain('80% of the budget is spent');
});

test('a turn that runs past turn_minutes stops at a checkpoint', async () => {
  const place = simulate({ config: { budget: { turn_minutes: 0.005 } }, script: { lucy: spendthrift } });
  await place.expectExit(3, 'code');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'budget', title: "Lucy's turn ran out of time" });
});

test('silence past idle_minutes is stopped and tried once more', async () => {
  const place = simulate({
    config: { budget: { idle_minutes: 0.005 } },
    script: { lucy: (_, { until }) => until('never') },
  });
  await place.expectExit(3, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 1']);
  expect((await place.status()).checkpoint.title).toContain('went silent');
});

test('an agent that reports no tokens is shown with an estimate and an unknown cost, not as free', async () => {
  const place = simulate({
    files: { 'mute.sh': `cat >/dev/null; echo '{"type":"reply","reply":{"outcome":"blocked"}}'` },
  });
  place.write({
    'harness.yaml': {
      providers: { mute: { agent: 'command', command: ['sh', 'mute.sh'] } },
      default: { provider: 'mute' },
    },
  });
  expect((await place.expectExit(3, 'code')).stderr).toMatch(/Spend: ~\S+ of 5M tokens · \S+ estimated · cost unknown/);
  const { usage } = await place.status();
  expect(usage).toMatchObject({ estimated: usage.counted, usd: null });
  expect(usage.counted).toBeGreaterThan(0);
  expect((await place.receipt('a')).measured.usage).toEqual(usage);
});

test('the default caps stop such an agent in the middle of its turn, and raising the cap goes on', async () => {
  const script = `import { existsSync, writeFileSync } from 'node:fs';
const isFirst = !existsSync('a.txt');
writeFileSync('a.txt', '');
if (isFirst) setInterval(() => console.log('word '.repeat(20_000)), 10);
else console.log(JSON.stringify({ type: 'reply', reply: { outcome: 'done', criteria: [{ index: 1, met: true }] } }));`;
  const place = simulate({
    files: { 'mute.mjs': script },
    config: { providers: { mute: { agent: 'command', command: ['node', 'mute.mjs'] } }, default: { provider: 'mute' } },
  });
  await place.expectExit(3, 'code');
  const { checkpoint } = await place.status();
  expect(checkpoint).toMatchObject({ kind: 'budget', title: 'a has reached its token cap' });
  expect(checkpoint.detail).toContain('is an estimate');
  await place.expectExit(0, 'approve', '--answer', '3M');
  await place.expectExit(0, 'resume');
  expect((await place.harness('report', 'a')).stdout).toMatch(/Spend: ~\S+ tokens · \S+ estimated/);
});

test('raising one cap, with another reached too, asks about the other alone', async () => {
  const place = simulate({ script: { lucy: spendthrift }, config: priced });
  await place.expectExit(3, 'code', '--budget', '1k');
  await place.expectExit(3, 'resume', '--budget', '1M', '--budget-usd', '0.001');
  expect((await place.status()).checkpoints).toMatchObject([{ title: 'The run has reached its dollar cap' }]);
});

/** Claude on a model that the price table lacks. Some seconds after its one request, or at SIGINT, it gives `share` as the cost. */
function onNewModel(share, seconds = 0.5) {
  const model = 'claude-opus-9-9';
  const reply = { outcome: 'done', criteria: [{ index: 1, met: true }] };
  const request = { type: 'assistant', message: { id: 'one', model, usage: { input_tokens: 100_000 } } };
  const byModel = { [model]: { inputTokens: 100_000, ...share } };
  const result = { type: 'result', structured_output: reply, model_usage_since_last_result: byModel };
  return simulate({
    files: {
      'claude.sh': `[ $1 = auth ] && exit; trap : INT; echo '${JSON.stringify(request)}'; sleep ${seconds}; echo '${JSON.stringify(result)}'`,
    },
    config: { providers: { claude: { command: ['sh', 'claude.sh'] } }, default: { provider: 'claude' } },
  });
}

test("a dollar cap goes by the agent's own figure for a model that is newer than the price table", async () => {
  const place = onNewModel({ costUSD: 0.25 });
  await place.expectExit(0, 'code', '--budget-usd', '50');
  expect((await place.status()).usage).toMatchObject({ counted: 200_000, usd: 0.5 });
});

test('until that figure comes, an estimate holds the cap', async () => {
  const place = onNewModel({ costUSD: 0.25 }, 600);
  await place.expectExit(3, 'code', '--budget-usd', '0.01');
  expect((await place.status()).checkpoint.title).toBe('The run has reached its dollar cap');
});

test('if no figure comes, the cost is unknown and the run asks', async () => {
  const place = onNewModel({ costUSD: 0.25, costBasis: 'unknown' });
  await place.expectExit(3, 'code', '--budget-usd', '50');
  expect(await place.status()).toMatchObject({
    usage: { usd: null },
    checkpoint: { title: 'The dollar cap cannot be kept' },
  });
});
