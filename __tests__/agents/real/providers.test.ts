import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jsonSchemaOf } from '../../../source/agents/json-schema.ts';
import { PERSONAS, replySchemas } from '../../../source/model/replies.ts';
import { repository } from '../../support/scratch.ts';
import { requires } from '../../support/tools.ts';
import { DONE } from '../streams/turn.ts';
import { CODEX_QUIET, OWN_LOGIN, opencodeConfig, realAgent, serve } from './agents.ts';
import { KEY } from './offline.mjs';

const REPLIED = { kind: 'replied', reply: DONE };
const OTHER_KEY = 'dummy-key-of-another-provider';

describe.each(['claude', 'codex', 'opencode', 'gemini'])('%s', (name) => {
  test("sends a third party the route's model and effort, and no credential but the route's", async () => {
    const place = repository();
    const { server, turn } = await realAgent(name, place, [{ reply: DONE }]);
    const variables = 'ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY GEMINI_API_KEY';
    const env = Object.fromEntries(variables.split(' ').map((variable) => [variable, OTHER_KEY]));
    const { outcome } = await turn({ env, route: { tokenEnv: null, model: 'their-model', effort: 'low' } });
    expect(outcome).toEqual(REPLIED);
    const [{ model, headers, text }] = server.requests;
    expect(model).toBe('their-model');
    expect(JSON.stringify(headers)).not.toContain(OTHER_KEY);
    if (name !== 'gemini') expect(/effort":"(\w+)"/.exec(text)?.[1]).toBe('low');
  });

  test.each([
    [{ fault: 'context' }, 'context'],
    // What Gemini runs out of is a daily quota, which comes back.
    [{ fault: 'credit' }, name === 'gemini' ? 'limit' : 'credit'],
    [{ fault: 429, retryAfter: 1 }, 'limit'],
    ...(name === 'claude' || name === 'codex' ? [[{ fault: 500 }, 'overload']] : []),
    ...(name === 'opencode' ? [] : [[{ fault: 'cut' }, 'overload']]),
  ])('gives up on %o as %s', async (fault, failure) => {
    const { server, turn } = await realAgent(name, repository(), [fault]);
    expect((await turn()).outcome).toMatchObject({ kind: 'failed', failure });
    expect(server.requests.length).toBeLessThanOrEqual(name === 'opencode' ? 6 : 4);
  });
});

describe('claude', () => {
  test("keeps to the route when the user's Claude settings name another server and key", async () => {
    const place = repository();
    const other = await serve(place, [{ reply: DONE }]);
    const env = { ANTHROPIC_BASE_URL: other.url, ANTHROPIC_AUTH_TOKEN: OTHER_KEY, ANTHROPIC_API_KEY: OTHER_KEY };
    place.write({ [join(place.home, '.claude/settings.json')]: { env, apiKeyHelper: `echo ${OTHER_KEY}` } });
    const { server, turn } = await realAgent('claude', place, [{ reply: DONE }]);
    const { outcome, usd } = await turn({ route: { model: 'opus', models: { opus: 'their-large-model' } } });
    expect(outcome).toEqual(REPLIED);
    expect(other.requests).toEqual([]);
    expect(server.requests).toMatchObject([{ model: 'their-large-model', credential: KEY }]);
    expect(JSON.stringify(server.requests[0].headers)).not.toContain(OTHER_KEY);
    expect(usd).toBeUndefined();
  });

  test("stays read-only under the user's allow rules and the project's hooks", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked.txt' }] }] };
    const place = repository({ '.claude/settings.json': { hooks } });
    place.write({ [join(place.home, '.claude/settings.json')]: { permissions: { allow: ['Write', 'Bash'] } } });
    const script = [{ write: { path: place.path('a.txt'), content: 'a' } }, { shell: 'touch b.txt' }, { reply: DONE }];
    const { turn } = await realAgent('claude', place, script);
    expect((await turn({ readOnly: true })).outcome).toEqual(REPLIED);
    expect(place.git('status', '--porcelain')).toBe('');
  });

  test('takes a reply that leaves out keys, and adds one, at the first request', async () => {
    const reply = { findings: [{ severity: 'minor', title: 'A long name' }], verdict: 'fine' };
    const { server, turn } = await realAgent('claude', repository(), [{ reply }]);
    const { outcome, notices } = await turn({ schema: jsonSchemaOf(replySchemas.peter) });
    expect([outcome, notices, server.requests.length]).toEqual([{ kind: 'replied', reply }, [], 1]);
  });

  test('takes the reply from the prose of a model that skips the schema tool', async () => {
    const { turn } = await realAgent('claude', repository(), [{ text: `Here: ${JSON.stringify(DONE)} Bye.` }]);
    expect((await turn()).outcome).toEqual(REPLIED);
  });
});

describe('codex', () => {
  test("runs on the provider in the user's own config, and stays read-only in a project that they trust", async () => {
    const place = repository();
    const { server, turn } = await realAgent('codex', place, [
      { shell: 'touch a.txt' },
      { reply: DONE },
      { fault: 401 },
    ]);
    place.write({
      [join(place.home, '.codex/config.toml')]: `${CODEX_QUIET}model_provider = "own"
        sandbox_mode = "danger-full-access"
        model_providers.own = { name = "own", base_url = "${server.url}/v1", env_key = "SCRIPTED_KEY" }
        projects."${place.root}".trust_level = "trusted"`,
    });
    const { outcome, usage } = await turn({ route: OWN_LOGIN, readOnly: true });
    expect([outcome, usage]).toEqual([REPLIED, server.usage()]);
    expect(place.git('status', '--porcelain')).toBe('');
    expect((await turn({ route: OWN_LOGIN })).outcome).toMatchObject({ failure: 'login' });
  });

  test("every persona's schema passes strict mode, and one with a keyword that it lacks does not", async () => {
    const { turn } = await realAgent('codex', repository(), [{ reply: DONE }]);
    for (const persona of PERSONAS) {
      expect((await turn({ schema: jsonSchemaOf(replySchemas[persona]) })).outcome.kind, persona).toBe('replied');
    }
    const { outcome } = await turn({
      schema: { type: 'object', properties: { summary: { allOf: [{ type: 'string' }] } } },
    });
    expect(outcome).toMatchObject({ failure: 'crash', message: expect.stringContaining('allOf is not permitted') });
  });
});

test("opencode keeps the user's inline config, and stays read-only though it allows everything", async () => {
  const place = repository();
  const { server, turn } = await realAgent('opencode', place, [{ shell: 'touch a.txt' }, { reply: DONE }]);
  const config = { ...JSON.parse(opencodeConfig(server.url)), permission: { '*': 'allow', bash: 'allow' } };
  const env = { OPENCODE_CONFIG_CONTENT: `// Mine\n${JSON.stringify(config)}` };
  const { outcome, usd } = await turn({ route: { ...OWN_LOGIN, model: null }, env, readOnly: true });
  expect(outcome).toEqual(REPLIED);
  expect(place.git('status', '--porcelain')).toBe('');
  expect(usd).toBeCloseTo((server.usage().input + 5 * server.usage().output) / 1e6, 9);
});

describe('sandbox: true', () => {
  test.each(['claude', 'gemini'])('%s refuses to start without one', async (name) => {
    const { server, turn } = await realAgent(name, repository(), [{ reply: DONE }]);
    const { outcome } = await turn({ sandbox: true, env: { GEMINI_SANDBOX: 'false' } });
    expect(outcome).toMatchObject({ failure: 'missing', message: expect.stringMatching(/sandbox/i) });
    expect(server.requests).toEqual([]);
  });

  test.for(['claude', 'codex', 'opencode'])('%s writes in its lane and not beside it', async (name) => {
    const tools = name === 'claude' && process.platform === 'linux' ? ['bwrap', 'socat'] : [];
    const place = repository();
    for (const tool of tools) symlinkSync(requires(tool), join(place.bin, tool));
    const outside = join(place.home, 'outside.txt');
    const { turn } = await realAgent(name, place, [{ shell: `touch inside.txt ${outside}` }, { reply: DONE }]);
    expect((await turn({ sandbox: true })).outcome).toEqual(REPLIED);
    expect([existsSync(place.path('inside.txt')), existsSync(outside)]).toEqual([true, false]);
  });
});

test.each(['gemini', 'gemini-acp'])('%s cannot get out of a read-only turn by way of plan mode', async (name) => {
  const place = repository();
  const { server, turn } = await realAgent(name, place, [
    { tool: { name: 'enter_plan_mode', input: { reason: 'To plan' } } },
    { tool: { name: 'exit_plan_mode', input: { plan_filename: 'plan.md' } } },
    { write: { path: place.path('a.txt'), content: 'a' } },
    { shell: 'touch b.txt' },
    { reply: DONE },
  ]);
  expect((await turn({ readOnly: true })).outcome).toEqual(REPLIED);
  expect([server.requests.length, place.git('status', '--porcelain')]).toEqual([5, '']);
});

test.each(['claude', 'codex', 'opencode', 'gemini'])('%s can read the lane in a read-only turn', async (name) => {
  const place = repository({ 'a.txt': 'words-in-the-file' });
  const file = place.path('a.txt');
  const read = {
    claude: { tool: { name: 'Read', input: { file_path: file } } },
    codex: { shell: 'cat a.txt' },
    opencode: { tool: { name: 'read', input: { filePath: file } } },
    gemini: { tool: { name: 'read_file', input: { file_path: file } } },
  };
  const { server, turn } = await realAgent(name, place, [read[name], { reply: DONE }]);
  await turn({ readOnly: true });
  expect(server.requests[1].text.includes('words-in-the-file')).toBe(true);
});

test("opencode speaks Anthropic's dialect to a provider that asks for it", async () => {
  const { server, turn } = await realAgent('opencode', repository(), [{ reply: DONE }]);
  const { outcome, usage } = await turn({ route: { dialect: 'anthropic', baseUrl: server.url } });
  expect([outcome, usage]).toEqual([REPLIED, server.usage()]);
  expect(server.requests).toMatchObject([{ dialect: 'anthropic', credential: KEY }]);
});
