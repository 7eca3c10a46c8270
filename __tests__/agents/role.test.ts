import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { roleOfTurn } from '../../source/agents/role.ts';
import { configSchema } from '../../source/config/schema.ts';
import { environmentFor } from '../../source/sandbox/environment.ts';
import { loginsOf } from '../../source/sandbox/logins.ts';
import { scratch } from '../support/scratch.ts';
import { turnRequest } from './streams/turn.ts';

const CLAUDE = '../home/.claude/settings.json';
const CODEX = '../home/.codex/config.toml';
const GEMINI = '../home/.gemini/settings.json';
const OPENCODE = '../home/.config/opencode/opencode.json';
const TOKENS = ['AWS_SECRET_ACCESS_KEY', 'GOOGLE_APPLICATION_CREDENTIALS', 'GITHUB_TOKEN', 'OPENROUTER_API_KEY'];
const CLOUD_FILES = { '../home/.aws/sso/cache/token': '', '../home/.config/gcloud/login': '' };
const ON = { sandbox: { enabled: true } };

function standing(route, files = {}, variables = {}, sandbox = 'auto') {
  const place = scratch({ ...CLOUD_FILES, ...files });
  const config = configSchema.parse({ sandbox });
  const env = { ...place.env, ...Object.fromEntries(TOKENS.map((name) => [name, 'dummy'])), ...variables };
  const turn = turnRequest({
    route: { command: [route.agent], ...route },
    cwd: place.path('../lane'),
    checkout: place.root,
  });
  const { role, ...rest } = roleOfTurn(config, turn, env);
  const [read, write] = [role.access.read, role.access.write].map((paths) =>
    paths.map((path) => relative(place.home, path)),
  );
  return { ...rest, read, write, tokens: TOKENS.filter((name) => name in environmentFor(role, config, null, env)) };
}

const AWS = [['AWS_SECRET_ACCESS_KEY'], ['.aws', '.aws/sso/cache']];
const GOOGLE = [['GOOGLE_APPLICATION_CREDENTIALS'], ['.config/gcloud']];
const NOTHING = [[], []];
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };

test.each([
  [{ agent: 'claude' }, {}, {}, NOTHING],
  [{ agent: 'claude' }, {}, BEDROCK, AWS],
  [{ agent: 'claude' }, { [CLAUDE]: { env: { CLAUDE_CODE_USE_BEDROCK: 0 } } }, BEDROCK, NOTHING],
  [{ agent: 'claude' }, { '.claude/settings.local.json': { env: { CLAUDE_CODE_USE_VERTEX: 'true' } } }, {}, GOOGLE],
  [{ agent: 'claude' }, { '../lane/.claude/settings.json': { env: BEDROCK } }, {}, NOTHING],
  [{ agent: 'claude', baseUrl: 'http://localhost:1' }, {}, BEDROCK, NOTHING],
  [{ agent: 'acp', command: ['npx', 'claude-agent-acp'] }, {}, BEDROCK, AWS],
  [{ agent: 'codex' }, {}, BEDROCK, NOTHING],
  [{ agent: 'codex', args: ['-c', 'model_provider=amazon-bedrock'] }, {}, {}, AWS],
  [
    { agent: 'codex' },
    {
      [CODEX]:
        'model_provider = "a"\nmodel_providers.a.env_key = "OPENROUTER_API_KEY"\nmodel_providers.b.env_key = "GITHUB_TOKEN"',
    },
    {},
    [['OPENROUTER_API_KEY'], []],
  ],
  [{ agent: 'gemini' }, { [GEMINI]: { security: { auth: { selectedType: 'vertex-ai' } } } }, {}, GOOGLE],
  [{ agent: 'gemini' }, { '../home/.gemini/.env': 'GOOGLE_GENAI_USE_VERTEXAI="true"\n' }, {}, GOOGLE],
  [{ agent: 'opencode', model: 'amazon-bedrock/big' }, {}, {}, AWS],
  [{ agent: 'opencode', model: 'google-vertex-anthropic/big' }, {}, {}, GOOGLE],
  [{ agent: 'opencode', model: 'github-copilot/big' }, {}, {}, [['GITHUB_TOKEN'], []]],
  [
    { agent: 'opencode', model: 'work/big' },
    { [OPENCODE]: { provider: { work: { npm: '@ai-sdk/amazon-bedrock' } } } },
    {},
    AWS,
  ],
  [{ agent: 'opencode', model: 'openai/big' }, { [OPENCODE]: { mcp: { forge: '{env:GITHUB_TOKEN}' } } }, {}, NOTHING],
])('%j with %j and %j gets these cloud logins: %j', (route, files, variables, expected) => {
  const { tokens, read, write } = standing(route, files, variables);
  expect([tokens, [...read, ...write].filter((path) => /^\.aws|gcloud/.test(path))]).toEqual(expected);
});

test.each([
  [{ agent: 'claude' }, 'auto', {}, {}, 'ours'],
  [{ agent: 'claude' }, 'auto', { [CLAUDE]: ON }, {}, 'own'],
  [{ agent: 'claude' }, false, { [CLAUDE]: ON }, {}, 'none'],
  [{ agent: 'claude' }, 'auto', { [CLAUDE]: ON, '.claude/settings.json': { sandbox: { enabled: false } } }, {}, 'ours'],
  [{ agent: 'claude' }, 'auto', { '../lane/.claude/settings.json': ON }, {}, 'ours'],
  [{ agent: 'claude', args: ['--settings', JSON.stringify(ON)] }, 'auto', {}, {}, 'own'],
  [{ agent: 'gemini' }, 'auto', {}, { GEMINI_SANDBOX: 'podman' }, 'own'],
  [{ agent: 'gemini' }, 'auto', {}, { GEMINI_SANDBOX: 'false' }, 'ours'],
  [{ agent: 'gemini' }, 'auto', { [GEMINI]: { tools: ON } }, {}, 'own'],
  [{ agent: 'gemini' }, 'auto', { [GEMINI]: { security: { toolSandboxing: true } } }, {}, 'own'],
  [{ agent: 'acp', command: ['gemini', '--acp'] }, 'auto', { [GEMINI]: { tools: ON } }, {}, 'own'],
  [{ agent: 'acp', command: ['claude-agent-acp'] }, 'auto', { [CLAUDE]: ON }, {}, 'ours'],
  [{ agent: 'opencode' }, true, {}, {}, 'ours'],
  [{ agent: 'command' }, true, {}, {}, 'ours'],
])('%j under sandbox: %s, with %j and %j, runs in: %s', (route, setting, files, variables, expected) => {
  const { sandbox, notice } = standing(route, files, variables, setting);
  expect([sandbox, notice !== null]).toEqual([expected, expected === 'own']);
});

test("only a turn in the checkout itself may read the checkout's ignored settings", () => {
  const { root, env } = scratch();
  const mayRead = (cwd) => {
    const turn = turnRequest({ route: { agent: 'claude', command: [] }, cwd, checkout: root });
    return roleOfTurn(configSchema.parse({}), turn, env).role.access.read.includes(
      join(root, '.claude/settings.local.json'),
    );
  };
  expect([mayRead(root), mayRead(join(root, '../lane'))]).toEqual([true, false]);
});

test('an ACP agent that we do not know writes to the folders of its name, unless one holds a login', () => {
  const files = { '../home/.config/goose/config': '', '../home/.qwen/settings': '', '../home/.ssh/key': '' };
  const writes = (...command) => standing({ agent: 'acp', command }, files).write;
  expect(writes('/opt/bin/goose', 'acp')).toEqual(['.config/goose']);
  expect(writes('npx', '-y', '@qwen-code/qwen-code@1', '--acp')).toEqual(['.qwen']);
  expect(writes('ssh', 'host', 'goose')).toEqual([]);
});

test("all that may hold an agent's key is hidden, also where it lay before a variable moved it", () => {
  const secret = ['.claude.json', '.claude/backups', '.claude/settings.json', '.codex/auth.json', 'moved/auth.json'];
  const open = ['.claude/CLAUDE.md', '.codex/worktrees'];
  const place = scratch(Object.fromEntries([...secret, ...open].map((file) => [`../home/${file}`, ''])));
  symlinkSync(place.root, join(place.home, '.claude/project'));
  const hidden = loginsOf({ ...place.env, CODEX_HOME: join(place.home, 'moved') });
  expect([...secret, ...open, '.claude/project'].filter((file) => hidden.includes(join(place.home, file)))).toEqual(
    secret,
  );
});
