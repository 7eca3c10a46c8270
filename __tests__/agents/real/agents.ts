import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startModelServer } from '../../support/model-server/server.mjs';
import { requires, skipUnless } from '../../support/tools.ts';
import { runConfined } from './confined.ts';
import { installed, KEY, QUIET } from './offline.mjs';

export const CODEX_QUIET = 'check_for_update_on_startup = false\nanalytics.enabled = false\n';

const routed = (agent, path, model) => (url) => ({
  route: { agent, command: [installed(agent)], baseUrl: url + path, tokenEnv: 'SCRIPTED_KEY', model },
  env: { SCRIPTED_KEY: KEY },
});

/** How each agent is pointed at the server: by the route where one can say it, else as its user would. */
export const AGENTS = {
  claude: routed('claude', '', null),
  codex: routed('codex', '/v1', null),
  opencode: routed('opencode', '/v1', 'scripted'),
  gemini: routed('gemini', '', 'gemini-2.5-pro'),
  'gemini-acp': (url) => ({
    route: { agent: 'acp', command: [installed('gemini'), '--acp'], model: 'gemini-2.5-pro' },
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url },
  }),
  'opencode-acp': (url) => ({
    route: { agent: 'acp', command: [installed('opencode'), 'acp'], model: 'own/scripted' },
    env: { OPENCODE_CONFIG_CONTENT: opencodeConfig(url) },
  }),
};

export function opencodeConfig(url) {
  const options = { baseURL: `${url}/v1`, apiKey: KEY };
  const own = { npm: '@ai-sdk/openai-compatible', options, models: { scripted: { cost: { input: 1, output: 5 } } } };
  return JSON.stringify({ model: 'own/scripted', enabled_providers: ['own'], provider: { own } });
}

/** Starts the server for a scratch project, and turns off each CLI's telemetry in that project's HOME. */
export async function serve(place, script, options = {}) {
  const server = await startModelServer(script, options);
  onTestFinished(() => server.close());
  Object.assign(place.env, QUIET);
  place.write({
    [join(place.home, '.codex/config.toml')]: CODEX_QUIET,
    [join(place.home, '.gemini/settings.json')]: {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
    },
  });
  return server;
}

export async function realAgent(name, place, script, options = {}) {
  const server = await serve(place, script, options);
  const { route, env } = AGENTS[name](server.url);
  const turn = (settings = {}) =>
    runConfined(place, { ...settings, route: { ...route, ...settings.route }, env: { ...env, ...settings.env } });
  return { server, turn };
}

/** What to start a program with, so that it alone has an administrator's files, as the /etc of its own mount namespace. */
export function administered(place, files) {
  skipUnless(process.platform === 'linux', 'it takes a mount namespace');
  const etc = join(place.base, 'etc');
  place.write(Object.fromEntries(Object.entries(files).map(([file, content]) => [join(etc, file), content])));
  return [requires('bwrap'), '--dev-bind', '/', '/', '--bind', etc, '/etc'];
}

const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const claims = { exp: 4e9, 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'dummy' } };
export const DUMMY_TOKEN = `${base64({ alg: 'none' })}.${base64(claims)}.dummy`;

/** What each CLI stores under HOME for a subscriber, with tokens that are made up. */
export const SUBSCRIBED = {
  claude: {
    '../home/.claude/.credentials.json': {
      claudeAiOauth: { accessToken: DUMMY_TOKEN, expiresAt: 4e12, scopes: ['user:inference'], subscriptionType: 'max' },
    },
  },
  codex: {
    '../home/.codex/auth.json': {
      tokens: { id_token: DUMMY_TOKEN, access_token: DUMMY_TOKEN, refresh_token: 'dummy', account_id: 'dummy' },
      last_refresh: new Date().toISOString(),
    },
  },
};

/** The route of a CLI that uses its own login, once `standInForVendors` has made the server its vendor. */
export const OWN_LOGIN = { baseUrl: null, tokenEnv: null };

export function standInForVendors(place, { url }) {
  place.env.ANTHROPIC_BASE_URL = url;
  const addresses = `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}/chatgpt"\n`;
  place.write({
    '../home/.codex/config.toml': `${CODEX_QUIET}${addresses}features.enable_request_compression = false\n`,
  });
}
