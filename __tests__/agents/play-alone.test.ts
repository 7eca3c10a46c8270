import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { playAlone } from '../../source/agents/play-alone.ts';
import { resolveRoute } from '../../source/config/resolve-route.ts';
import { startSupervisor } from '../../source/processes/supervisor.ts';
import { AGENT_CONFIG, configured, installAgent } from '../support/configured.ts';

const SPEND = `say({ type: 'usage', input: 1000, cache_read: 50000 });`;
const HANG = 'setInterval(() => {}, 1000);';
const replying = (reply) => `say({ type: 'reply', reply: ${reply} });`;

function asking(script, { env = {}, model = null, ...options } = {}) {
  const place = configured({ 'harness.yaml': AGENT_CONFIG });
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...place.env, ...env })) vi.stubEnv(name, value);
  const requests = installAgent(place, script);
  const config = place.load(env);
  const ask = () =>
    playAlone({
      project: place.project,
      config,
      persona: 'scout',
      route: { ...resolveRoute(config, 'scout', 'mine'), model },
      instructions: 'Be brief.',
      prompt: 'Name a word.',
      schema: z.object({ word: z.string() }),
      cwd: place.root,
      ...options,
    });
  return { ask, requests, place };
}

test('an unusable reply is asked for again with the fault, and both tries count', async () => {
  const { ask, requests } = asking(SPEND + replying(`{ word: calls ? 'yes' : 1 }`), {
    model: 'claude-sonnet-4-20250514',
  });
  expect(await ask()).toEqual({
    reply: { word: 'yes' },
    usage: { input: 2000, cache_write: 0, cache_read: 100_000, output: 0 },
    usd: expect.closeTo(0.036, 9),
  });
  expect(requests()[1].prompt).toMatch(/Name a word\.[\s\S]*expected string[\s\S]*word/);
});

test('it is asked for again only once', async () => {
  const { ask, requests } = asking('');
  await expect(ask()).rejects.toThrow(/twice .*\nThere was no reply/);
  expect(requests()).toHaveLength(2);
});

test.each([
  [{ budget: { tokens: 900 } }, /1k tokens and was stopped at the cap of 900 tokens/],
  [{ env: { HARNESS__BUDGET__FEATURE_TOKENS: '900' } }, /cap of 900 tokens/],
  [{ budget: { usd: 0.01 }, model: 'claude-sonnet-4-20250514' }, /cap of \$0\.01/],
  [{ env: { HARNESS__BUDGET__IDLE_MINUTES: '0.01' } }, /idle_minutes/],
])('%j stops the agent', async (options, message) => {
  const { ask, requests } = asking(SPEND + HANG, options);
  await expect(ask()).rejects.toThrow(message);
  for (const { pid } of requests()) expect(() => process.kill(pid, 0)).toThrow();
});

test('a dollar cap with no known price starts nothing', async () => {
  const { ask, requests } = asking(replying(`{ word: 'yes' }`), { budget: { usd: 1 } });
  await expect(ask()).rejects.toThrow(/needs a price/);
  expect(requests()).toEqual([]);
});

test('another provider’s key is withheld, and a secret is redacted from events and reply', async () => {
  const events = [];
  const { ask, requests } = asking(`console.log(process.env.MY_TOKEN); ${replying('{ word: process.env.MY_TOKEN }')}`, {
    env: { MY_TOKEN: 'hush-0123456789', OPENAI_API_KEY: 'other-0123456789' },
    onEvent: (event) => events.push(event),
  });
  expect(await ask()).toMatchObject({ reply: { word: '[redacted]' }, usd: null });
  expect(events).toEqual([{ type: 'text', text: '[redacted]\n' }]);
  expect(requests()[0].env).not.toHaveProperty('OPENAI_API_KEY');
});

test('the processes of a live runner are left alone', async () => {
  const { ask, place } = asking(replying(`{ word: 'yes' }`));
  const runner = await startSupervisor(place.project.home);
  onTestFinished(() => runner.close());
  const agent = execa('cat', { env: runner.mark(place.env), extendEnv: false, reject: false });
  await ask();
  agent.stdin.end('alive');
  expect((await agent).stdout).toBe('alive');
});
