import { expect, test } from 'vitest';
import { resolveRoute } from '../../source/config/resolve-route.ts';
import { configSchema } from '../../source/config/schema.ts';
import { agentEnvironment } from '../../source/sandbox/environment.ts';

const config = configSchema.parse({
  providers: {
    kimi: { token_env: 'KIMI_TOKEN' },
    work: { agent: 'claude', token_env: 'WORK_LOGIN' },
    gateway: { agent: 'claude', base_url: 'http://localhost:1' },
    mine: { agent: 'command', command: ['mine'] },
    geminiAcp: { agent: 'acp', command: ['/opt/bin/gemini', '--acp'] },
    direct: { agent: 'api', dialect: 'openai' },
  },
  default: { provider: 'claude' },
  personas: { neo: { provider: 'opencode', model: 'openai/big' } },
});
const setting = (names) => Object.fromEntries(names.split(' ').map((name) => [name, '1']));
const seenBy = (provider, env, persona = 'lucy') =>
  Object.keys(agentEnvironment(config, provider && resolveRoute(config, persona, provider), env));

const CREDENTIALS = setting(
  'ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY GEMINI_API_KEY OPENROUTER_API_KEY KIMI_TOKEN WORK_LOGIN',
);

test.each([
  [null, []],
  ['claude', ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN']],
  ['codex', ['OPENAI_API_KEY']],
  ['gemini', ['GEMINI_API_KEY']],
  ['geminiAcp', ['GEMINI_API_KEY']],
  ['kimi', ['KIMI_TOKEN']],
  ['work', ['WORK_LOGIN']],
  ['gateway', []],
  ['mine', []],
  ['direct', ['OPENAI_API_KEY']],
])('%s sees only %j', (provider, names) => {
  expect(seenBy(provider, CREDENTIALS)).toEqual(names);
});

test('OpenCode sees the key of its model’s vendor, and with no model its adapter is left to choose a key', () => {
  expect(seenBy('opencode', CREDENTIALS, 'neo')).toEqual(['OPENAI_API_KEY']);
  expect(seenBy('opencode', CREDENTIALS)).toEqual([
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
    'GEMINI_API_KEY',
    'OPENROUTER_API_KEY',
  ]);
});

test('OpenCode never gets the key that another route sends to a gateway', () => {
  const gateway = { agent: 'claude', base_url: 'http://localhost:1', token_env: 'ANTHROPIC_API_KEY' };
  const own = configSchema.parse({ providers: { gateway }, default: { provider: 'gateway' } });
  expect(agentEnvironment(own, resolveRoute(own, 'peter', 'opencode'), setting('ANTHROPIC_API_KEY'))).toEqual({});
});

test('the markers of an enclosing agent go, and the user’s settings stay', () => {
  const settings = setting(
    'PATH DATABASE_URL CODEX_HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_OAUTH_TOKEN DISABLE_TELEMETRY CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
  );
  const markers = setting(
    'CLAUDECODE CLAUDE_PID CLAUDE_CODE_SESSION_ID CLAUDE_CODE_NOVEL_SOCKET CODEX_THREAD_ID CODEX_SANDBOX_NETWORK_DISABLED GEMINI_CLI HARNESS_FEATURE',
  );
  expect(seenBy('claude', { ...settings, ...markers })).toEqual(Object.keys(settings));
});

test('outside Claude Code, a setting that we do not know stays', () => {
  expect(seenBy('claude', setting('CLAUDE_CODE_NOVEL_SETTING'))).toEqual(['CLAUDE_CODE_NOVEL_SETTING']);
});

test('a route with its own address is not sent to the user’s cloud', () => {
  expect(seenBy('kimi', setting('CLAUDE_CODE_USE_BEDROCK'))).toEqual([]);
});
