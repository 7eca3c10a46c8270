import { describe, expect, test } from 'vitest';
import { resolveRoute, routeProblems } from '../../source/config/resolve-route.ts';
import { PERSONAS } from '../../source/model/replies.ts';
import { configured, installProgram } from '../support/configured.ts';
import { skipUnless } from '../support/tools.ts';

const configOf = (text) => configured({ 'harness.yaml': text }).load();

describe('resolveRoute', () => {
  test('a model, effort and arguments reach only the provider that they were written for', () => {
    const config = configOf(`
      default: { provider: claude, model: sonnet }
      personas:
        lucy: { effort: low }
        peter: { provider: codex, model: big, effort: high, args: [--search], fallback: [claude, gemini] }
        neo: { provider: codex }`);
    const settings = (persona, provider) => {
      const { model, effort, args } = resolveRoute(config, persona, provider);
      return [model, effort, args];
    };
    expect(settings('lucy', 'claude')).toEqual(['sonnet', 'low', []]);
    expect(settings('peter', 'codex')).toEqual(['big', 'high', ['--search']]);
    expect(settings('peter', 'claude')).toEqual(['sonnet', null, []]);
    expect(settings('peter', 'gemini')).toEqual([null, null, []]);
    expect(settings('neo', 'codex')).toEqual([null, null, []]);
  });

  test.each(['qwen', 'kimi', 'deepseek'])('the preset %s names no model, and starts the configured claude', (name) => {
    const config = configOf('providers: { claude: { command: [/opt/claude] } }');
    expect(resolveRoute(config, 'lucy', name)).toMatchObject({
      agent: 'claude',
      command: ['/opt/claude'],
      model: null,
      models: {},
      baseUrl: expect.stringMatching(/^https:.*anthropic$/),
      tokenEnv: expect.stringMatching(/_API_KEY$/),
    });
  });

  test('a preset can be adjusted, or its name given to another agent', () => {
    const config = configOf(`
      providers:
        kimi: { token_env: KIMI_TOKEN, models: { opus: k2 } }
        qwen: { agent: acp, command: [qwen, --acp] }
      default: { provider: kimi, model: opus }`);
    expect(resolveRoute(config, 'lucy', 'kimi')).toMatchObject({
      agent: 'claude',
      tokenEnv: 'KIMI_TOKEN',
      model: 'k2',
    });
    expect(resolveRoute(config, 'lucy', 'qwen')).toMatchObject({ agent: 'acp', baseUrl: null, tokenEnv: null });
  });
});

describe('routeProblems', () => {
  function problems(text, { programs = [], env = {}, personas = PERSONAS } = {}) {
    const place = configured({ 'harness.yaml': text });
    for (const program of programs) installProgram(place, program);
    return routeProblems(place.load(), personas, { ...place.env, ...env });
  }
  const LOCAL = 'providers: { local: { agent: api, dialect: openai, base_url: "http://localhost:1/v1" } }';

  test.each([
    ['', [], /No coding agent is installed.*npm install -g/],
    ['default: { provider: codex }', [], /codex, which is not on PATH.*@openai\/codex/],
    ['default: { fallback: [gemini] }', ['claude'], /gemini, which is not on PATH/],
    ['providers: { claude: { command: [./harness.yaml] } }', [], /missing or not executable/],
    ['default: { provider: kimi }', ['claude'], /MOONSHOT_API_KEY, which is not set/],
    [`${LOCAL}\npersonas: { lucy: { provider: local, model: m } }`, ['claude'], /Lucy must run commands/],
    [`${LOCAL}\npersonas: { amy: { provider: local, model: m } }`, ['claude'], /Amy must run commands/],
  ])('%j is one problem', (text, programs, message) => {
    expect(problems(text, { programs })).toEqual([expect.stringMatching(message)]);
  });

  test('an agent with no sandbox of its own is no problem, since it gets ours', () => {
    expect(problems('sandbox: true', { programs: ['opencode'] })).toEqual([]);
  });

  test('Claude’s sandbox needs its programs', () => {
    skipUnless(process.platform === 'linux', 'it needs none on macOS');
    expect(problems('sandbox: true', { programs: ['claude', 'bwrap'] })).toEqual([
      expect.stringMatching(/needs socat/),
    ]);
    expect(problems('sandbox: true', { programs: ['claude', 'bwrap', 'socat'] })).toEqual([]);
  });

  test('there are none for sound routes, or for personas that are not asked about', () => {
    const text = `${LOCAL}\ndefault: { provider: kimi }\npersonas: { peter: { provider: local, model: m }, neo: { provider: codex } }`;
    const options = { programs: ['claude'], env: { MOONSHOT_API_KEY: 'k' }, personas: ['lucy', 'peter'] };
    expect(problems(text, options)).toEqual([]);
  });
});
