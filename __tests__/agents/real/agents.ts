import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startModelServer } from '../../support/model-server/server.mjs';
import { runTurn } from '../streams/turn.ts';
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
export async function serve(place, script) {
  const server = await startModelServer(script);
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

export async function realAgent(name, place, script) {
  const server = await serve(place, script);
  const { route, env } = AGENTS[name](server.url);
  const turn = (settings = {}) =>
    runTurn(place, { ...settings, route: { ...route, ...settings.route }, env: { ...env, ...settings.env } });
  return { server, turn };
}
