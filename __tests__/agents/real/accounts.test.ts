// How an agent is logged in, and who pays.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { billingOf } from '../../../source/agents/billing.ts';
import { resolveRoute } from '../../../source/config/resolve-route.ts';
import { configSchema } from '../../../source/config/schema.ts';
import { repository, scratch } from '../../support/scratch.ts';
import { DONE } from '../streams/turn.ts';
import { administered, DUMMY_TOKEN, OWN_LOGIN, realAgent, SUBSCRIBED, standInForVendors } from './agents.ts';
import { installed, KEY, QUIET } from './offline.mjs';
import { project } from './project.ts';
import { team } from './team.mjs';

const REPLIED = { kind: 'replied', reply: DONE };
const RESET = Math.floor(Date.now() / 1000) + 3600;

const prefixed = (prefix) => (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [prefix + name, value]));
const anthropic = prefixed('anthropic-ratelimit-unified-');
const openai = prefixed('x-codex-');
const WINDOW_SPENT = { status: 'rejected', reset: RESET, 'representative-claim': 'five_hour' };
const NO_CREDITS = { status: 'rejected', 'overage-status': 'rejected', 'overage-disabled-reason': 'out_of_credits' };
const PRIMARY_SPENT = { 'primary-used-percent': 100, 'primary-window-minutes': 300, 'primary-reset-at': RESET };
const PAYING = {
  claude: anthropic({ ...WINDOW_SPENT, 'overage-status': 'allowed' }),
  codex: openai({ ...PRIMARY_SPENT, 'credits-has-credits': true, 'credits-unlimited': false }),
};

async function onOwnLogin(name, files, script, options = {}) {
  const place = repository(files);
  const { server, turn } = await realAgent(name, place, script, options);
  standInForVendors(place, server);
  return { place, server, turn: ({ route, ...rest } = {}) => turn({ ...rest, route: { ...OWN_LOGIN, ...route } }) };
}

describe.each(['claude', 'codex'])('%s on a subscription', (name) => {
  test('stops at the first paid request, as at a limit, and goes on if overage is allowed', async () => {
    const work = { shell: 'sleep 1', headers: PAYING[name] };
    const { server, turn } = await onOwnLogin(name, SUBSCRIBED[name], [work, work, { reply: DONE }]);
    const { outcome, usage, session } = await turn();
    expect(outcome).toMatchObject({ failure: 'limit', resetsAt: RESET * 1000 });
    expect([server.requests.length, usage]).toEqual([1, server.usage()]);

    const allowed = await turn({ overage: true, session });
    expect([allowed.outcome, allowed.notices]).toEqual([REPLIED, [expect.stringContaining('paid usage')]]);
  });
});

const refusal = (message, more = {}) => ({ type: 'rate_limit_error', message, ...more });
const reached = (type) => ({
  fault: 429,
  error: { type: 'usage_limit_reached' },
  headers: openai({ ...PRIMARY_SPENT, 'rate-limit-reached-type': type }),
});

test.each([
  [
    'claude',
    'a long context that needs credits',
    'credit',
    { fault: 429, error: refusal('Usage credits are required for long context requests.') },
  ],
  [
    'claude',
    'a model that needs credits',
    'credit',
    { fault: 429, error: refusal('No.', { details: { error_code: 'credits_required' } }) },
  ],
  [
    'claude',
    'a model that is paid from credits',
    'credit',
    { shell: 'sleep 1', headers: anthropic({ status: 'allowed', reset: RESET, 'overage-in-use': true }) },
  ],
  ['claude', 'no credits', 'credit', { fault: 429, headers: anthropic(NO_CREDITS) }],
  [
    'claude',
    'no credits until the window resets',
    'limit',
    { fault: 429, headers: anthropic({ ...NO_CREDITS, ...WINDOW_SPENT }) },
  ],
  ['codex', 'no credits', 'credit', reached('workspace_member_credits_depleted')],
  ['codex', 'a spend cap', 'credit', reached('workspace_owner_usage_limit_reached')],
  ['codex', 'a plan without Codex', 'credit', { fault: 429, error: { type: 'usage_not_included' } }],
  ['codex', 'a spent window', 'limit', reached('rate_limit_reached')],
])('%s: %s is a failure of the kind %s', async (name, _what, failure, step) => {
  const { turn } = await onOwnLogin(name, SUBSCRIBED[name], [step]);
  expect((await turn()).outcome).toMatchObject({ failure, resetsAt: failure === 'limit' ? RESET * 1000 : null });
});

test('a run waits out paid usage until budget.overage is set, and then calls its dollars real', async () => {
  const place = await project(['claude'], team({ steps: 2, headers: PAYING.claude }));
  place.write({
    ...SUBSCRIBED.claude,
    'harness.yaml': {
      ...JSON.parse(place.read('harness.yaml')),
      providers: { claude: { command: [installed('claude')] } },
    },
  });
  place.commit('Use the subscription');
  standInForVendors(place, place.server);
  const run = place.exits(0, 'code');
  await expect.poll(() => place.exits(0, 'status'), { timeout: 60_000, interval: 500 }).toMatch(/reached its limit/);
  expect(await place.exits(0, 'status')).toContain('API-equivalent');

  await place.exits(0, 'config', 'set', 'budget.overage', 'true');
  expect(await run).toMatch(/billed to your subscription.*budget\.overage true/s);
  expect(place.landed()).toEqual(['s1-feat-001']);
  expect(await place.exits(0, 'status')).not.toContain('API-equivalent');
});

const CODEX_ON_KEY = { '../home/.codex/auth.json': { OPENAI_API_KEY: KEY } };
const CODEX_ELSEWHERE = {
  '../home/.codex/config.toml': '\uFEFFmodel_provider = "own"\r\n[model_providers.own]\r\nname = "own"\r\n',
};

test.each([
  ['claude', 'no login', 'not logged in', {}, {}],
  ['claude', 'a login', 'subscription', SUBSCRIBED.claude, {}],
  ['claude', "a subscriber's token", 'subscription', {}, { CLAUDE_CODE_OAUTH_TOKEN: KEY }],
  ['claude', 'a login and a key', 'api key', SUBSCRIBED.claude, { ANTHROPIC_API_KEY: KEY }],
  ['claude', "a login and a gateway's token", 'api key', SUBSCRIBED.claude, { ANTHROPIC_AUTH_TOKEN: KEY }],
  ['claude', 'a Console login', 'api key', { '../home/.claude.json': { primaryApiKey: KEY } }, {}],
  ['claude', "the project's key helper", 'api key', { '.claude/settings.json': { apiKeyHelper: `echo ${KEY}` } }, {}],
  ['codex', 'no login', 'not logged in', {}, {}],
  ['codex', 'a login and a key', 'subscription', SUBSCRIBED.codex, { OPENAI_API_KEY: KEY }],
  ['codex', 'a key', 'api key', {}, { OPENAI_API_KEY: KEY }],
  ['codex', 'a stored key', 'api key', CODEX_ON_KEY, {}],
  ['codex', 'a login and another provider', 'unknown', { ...SUBSCRIBED.codex, ...CODEX_ELSEWHERE }, {}],
])('%s with %s is billed as: %s', (name, _what, billing, files, variables) => {
  const { root, env } = scratch(files);
  const config = configSchema.parse({ providers: { [name]: { command: [installed(name)] } } });
  expect(billingOf({ root }, config, resolveRoute(config, 'lucy', name), { ...env, ...QUIET, ...variables })).toBe(
    billing,
  );
});

describe('codex', () => {
  test('works on a key in the environment, stores it nowhere, and prefers a login', async () => {
    const { place, server, turn } = await onOwnLogin('codex', {}, [{ reply: DONE }]);
    for (const name of ['OPENAI_API_KEY', 'CODEX_API_KEY']) {
      expect((await turn({ env: { [name]: KEY } })).outcome).toEqual(REPLIED);
    }
    const within = administered(place, { 'codex/requirements.toml': 'cli_auth_credentials_store = "file"' });
    expect((await turn({ env: { OPENAI_API_KEY: KEY }, within })).outcome).toMatchObject({
      failure: 'login',
    });
    expect(existsSync(place.path('../home/.codex/auth.json'))).toBe(false);
    expect(place.read('../home/.codex/config.toml')).toContain(`[projects."${place.root}"]\ntrust_level = "trusted"`);

    place.write(SUBSCRIBED.codex);
    await turn({ env: { OPENAI_API_KEY: KEY } });
    expect(server.requests.map(({ credential }) => credential)).toEqual([KEY, KEY, DUMMY_TOKEN]);
  });

  test('is given time to turn to HTTPS where a proxy forbids WebSockets', async () => {
    const { turn } = await onOwnLogin('codex', CODEX_ON_KEY, [{ reply: DONE }], { upgradeStatus: 403 });
    const { outcome, notices } = await turn();
    expect([outcome, notices.at(-1)]).toEqual([REPLIED, expect.stringContaining('Falling back')]);
  });

  test('keeps a dollar cap on its default model once that has a price', async () => {
    const place = await project(['codex'], team({ steps: 5, usage: { input: 9000, cache_read: 10_000, output: 100 } }));
    expect(await place.exits(2, 'code', '--budget-usd', '0.25')).toContain('providers.codex.price');
    await place.exits(0, 'config', 'set', 'providers.codex.price', '{ input: 10, cache_read: 0.5, output: 50 }');
    await place.exits(3, 'code', '--budget-usd', '0.25');
    expect(place.server.requests).toHaveLength(3);
    expect((await place.status()).checkpoint.detail).toBe('$0.30 spent of $0.25');
  });
});
