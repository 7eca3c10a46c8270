import { expect, test } from 'vitest';
import { estimateTokens } from '../../source/agents/token-estimate.ts';
import { trackCost } from '../../source/agents/turn-cost.ts';
import { addUsage, counted, estimated, NO_USAGE } from '../../source/model/usage.ts';

const REQUEST = { instructions: 'i'.repeat(1998), prompt: 'p'.repeat(2000), schema: {} };
const REPLIED = { kind: 'replied', reply: 'ok' };
const said = (characters) => ({ type: 'text', text: 'x'.repeat(characters) });
const reported = (input) => ({ type: 'usage', usage: { ...NO_USAGE, input }, model: null });
const failed = (failure) => ({ kind: 'failed', failure, message: '', resetsAt: null });

/** A number among the events lets that many minutes pass. With no outcome, the turn is still running. */
async function spendOf(events, outcome) {
  let [now, total] = [0, NO_USAGE];
  const estimate = estimateTokens(REQUEST, () => now);
  const cost = await trackCost({ agent: 'command', model: null, baseUrl: null }, estimate, ({ usage }) => {
    total = addUsage(total, usage);
  });
  for (const event of events) {
    if (typeof event === 'number') now += event * 60_000;
    else cost.onEvent(event);
  }
  if (outcome) cost.finish(outcome);
  return [counted(total), estimated(total)];
}

test.each([
  ['the prompt and all that it showed', [said(400), { type: 'tool_result', output: 'x'.repeat(800) }], REPLIED, 1301],
  ['its time at work, if that is more', [3], REPLIED, 30_000],
  ['a report of nothing', [reported(0)], REPLIED, 1001],
  ['a long turn as it runs', [said(80_000), said(4)], null, 21_000],
  ['no step of a short turn as it runs', [1, said(400)], null, 0],
  ['a stopped turn, up to its last sign of work', [1, said(4), 10], { kind: 'stopped' }, 10_000],
  ['a turn that crashed', [said(400)], failed('crash'), 1100],
  ['nothing for a turn that showed no work', [10, { type: 'alive' }], { kind: 'stopped' }, 0],
  ['nothing for a turn that was turned away', [said(40)], failed('login'), 0],
])('the estimate counts %s', async (_, events, outcome, tokens) => {
  expect(await spendOf(events, outcome)).toEqual([tokens, tokens]);
});

test("the agent's own count replaces the estimate, however late it comes", async () => {
  expect(await spendOf([said(400_000), 5, reported(700), said(400_000), reported(300)], REPLIED)).toEqual([1000, 0]);
});
