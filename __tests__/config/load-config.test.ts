import { describe, expect, test } from 'vitest';
import { checksOf } from '../../source/config/checks.ts';
import { loadConfig } from '../../source/config/load-config.ts';
import { FileError } from '../../source/errors.ts';
import { configured, installProgram } from '../support/configured.ts';
import { skipUnless } from '../support/tools.ts';

function problemsOf(text, env = {}) {
  try {
    configured({ 'harness.yaml': text }).load(env);
  } catch (error) {
    expect(error).toBeInstanceOf(FileError);
    return error.problems;
  }
  throw new Error('The config was accepted.');
}

describe('layers', () => {
  test('each wins over the one before, key by key, and lists are replaced', () => {
    skipUnless(process.platform === 'linux', "on macOS, this process cannot move the user's config folder");
    const place = configured({
      '../home/.config/harness/config.yaml': 'rounds: { plan: 1, code: 1, test: 1 }\nparallel: 7\ncopy: [a, b]',
      'harness.yaml': 'rounds: { code: 2, test: 2 }\ncopy: [c]\nbudget: { tokens: 1M, usd: 3 }',
      '.agent-harness/config.yaml': 'rounds: { test: 3 }\nbudget: { tokens: 2M }',
    });
    expect(place.load({ HARNESS__BUDGET__TOKENS: '500k' })).toMatchObject({
      rounds: { plan: 1, code: 2, test: 3 },
      parallel: 7,
      copy: ['c'],
      budget: { tokens: 500_000, feature_tokens: 1_000_000, usd: 3 },
    });
  });

  test('variables are typed by their key', () => {
    const config = configured().load({
      HARNESS__COMMIT_MESSAGE: 'fix: {title} #1',
      HARNESS__SANDBOX: 'true',
      HARNESS__PERSONAS__PETER__MODEL: '4.10',
      HARNESS__COPY: '[.env, .npmrc]',
      HARNESS__PARALLEL: '',
    });
    expect(config).toMatchObject({
      commit_message: 'fix: {title} #1',
      sandbox: true,
      personas: { peter: { model: '4.10' } },
      copy: ['.env', '.npmrc'],
      parallel: 1,
    });
  });

  test('--config stands in for harness.yaml, and must exist', () => {
    const place = configured({ 'harness.yaml': 'parallel: 2\ntheme: dark', 'ci.yaml': 'parallel: 3' });
    const load = (name) => loadConfig(place.project, { file: place.path(name), env: place.env });
    expect(load('ci.yaml')).toMatchObject({ parallel: 3, theme: 'default' });
    expect(() => load('absent.yaml')).toThrow(/absent\.yaml: there is no such file/);
  });

  test('a later layer that changes the provider leaves the earlier model behind', () => {
    const place = configured({ 'harness.yaml': 'personas: { peter: { provider: codex, model: big, prompt: p.md } }' });
    expect(place.load({ HARNESS__PERSONAS__PETER__PROVIDER: 'claude' }).personas.peter).toEqual({
      provider: 'claude',
      prompt: 'p.md',
    });
  });

  test('harness.yml is not passed over in silence', () => {
    expect(() => configured({ 'harness.yml': 'budget: { usd: 1 }' }).load()).toThrow(/harness\.yml.*Rename/);
  });
});

describe('a file as users save it', () => {
  const clean = 'parallel: 2\ngates:\n  - name: test\n    run: |\n      make\n      make check\n';
  test.each(
    Object.entries({
      BOM: `\uFEFF${clean}`,
      CRLF: clean.replaceAll('\n', '\r\n'),
      'comments and a document marker': `# ours\n---\n${clean}# end`,
      'null keys': `${clean}    when: null\nbudget:\nnotify: { command: null }\npersonas:\n  peter:\n`,
      'JSON with trailing commas': '{ "parallel": 2, "gates": [{ "name": "test", "run": "make\\nmake check\\n", },], }',
    }),
  )('%s', (_name, text) => {
    expect(configured({ 'harness.yaml': text }).load()).toEqual(configured({ 'harness.yaml': clean }).load());
  });

  test.each(['', '# nothing yet\n'])('%j gives the defaults', (text) => {
    expect(configured({ 'harness.yaml': text }).load().budget.tokens).toBe(5_000_000);
  });
});

describe('a bad file names the line, the cause and the fix', () => {
  test.each([
    ['theme: a\nbudgte: {}', 2, /unknown key "budgte"/, /"budget"/],
    ['budget:\n  usd: 1\n  token: 5M', 3, /unknown key "budget.token"/, /"tokens"/],
    ['personas:\n  petr: { model: a }', 2, /unknown key "personas.petr"/, /"peter"/],
    ['gates:\n  - name: a\n    run: b\n    timeout: 5', 4, /gates.0.timeout/, /"timeout_seconds"/],
    ['gates:\n  - { name: a, run: b }\n  - name: c', 3, /gates.1.run is missing/, /Add/],
    ['gates:\n  - { name: a, run: b }\n  - { name: a, run: c }', 3, /two gates are named "a"/, /Rename/],
    ['gates:\n  - npm test', 2, /must be a section, not "npm test"/, /name, run/],
    ['default:\n  provider: claud', 2, /unknown provider "claud"/, /"claude"/],
    ['personas:\n  amy:\n    fallback: [codex, constructor]', 3, /unknown provider "constructor"/, /providers/],
    ['providers:\n  mine: { command: [a] }', 2, /"mine" has no "agent"/, /acp/],
    ['providers:\n  mine: { agent: command }', 2, /"mine" has no "command"/, /program/],
    ['providers:\n  kimi: { api_key: abc }', 2, /unknown key/, /token_env/],
    ['providers:\n  kimi: { base_url: "localhost:80" }', 2, /http or https/, /https:/],
    ['checkpoints: Phase', 1, /none or phase or feature, not "Phase"/, /"phase"/],
    ['budget: { tokens: lots }', 1, /a number of tokens, not "lots"/, /500k/],
    ['budget: { turn_minutes: 999999 }', 1, /at most 30000/, /Lower/],
    ['parallel: 0', 1, /above 0, not 0/, /Change/],
    ['keep: { days: -1 }', 1, /0 or more, not -1/, /Change/],
    ['proof: { services: yes }', 1, /true or false, not "yes"/, /one of the two/],
    ['sandbox: yes', 1, /auto or true or false, not "yes"/, /auto/],
    ['theme: a\nversion: 2\nnovel: true', 2, /version 2 .* reads version 1/, /Upgrade/],
    ['budget:\n\ttokens: 5M', 2, /not valid YAML/, /spaces/],
    ['theme: a\ntheme: b', 2, /not valid YAML/, /Keep one/],
    ['theme: a\ncommit_message: feat: {title}', 2, /not valid YAML/, /quotes/],
    ['theme: a\ncopy: [a, b\n', 2, /not valid YAML/, /brackets/],
    ['gates:\n  - name: a\n    run: ! grep -r TODO src', 3, /not valid YAML/, /quotes/],
    ['```yaml\ntheme: a\n```', 1, /not valid YAML/, /Remove the ``` lines/],
    ['parallel:\u00A02\ntheme: a', 1, /not valid YAML/, /no-break spaces/],
    ['- a\n- b', 1, /expected settings/, /key: value/],
    ['__proto__: { parallel: 9 }', 1, /unknown key "__proto__"/, /Use one of/],
  ])('%j', (text, line, message, fix) => {
    const [problem, ...others] = problemsOf(text);
    expect(others).toEqual([]);
    expect(problem).toEqual({
      file: expect.stringMatching(/harness\.yaml$/),
      line,
      message: expect.stringMatching(message),
      fix: expect.stringMatching(fix),
    });
  });

  test('a bad variable is named in place of a file', () => {
    expect(problemsOf('', { HARNESS__BUDGET__TOKNS: '1' })).toMatchObject([
      { file: 'HARNESS__BUDGET__TOKNS', line: null },
    ]);
  });

  test('a credential pasted in place of its variable is not echoed', () => {
    expect(JSON.stringify(problemsOf('providers: { kimi: { token_env: sk-live-123456 } }'))).not.toContain('sk-live');
  });
});

describe('limits', () => {
  const level = (n) => `k${n}: &k${n} [${Array(9).fill(n === 0 ? 'x' : `*k${n - 1}`)}]`;
  test.each([
    ['size', `# ${'x'.repeat(200_000)}`, /larger than the limit/],
    ['nesting', `copy: ${'['.repeat(50)}${']'.repeat(50)}`, /nested/],
    ['nesting past the stack', `copy: ${'['.repeat(40_000)}${']'.repeat(40_000)}`, /not valid YAML|nested/],
    ['an alias of itself', 'copy: &a [*a]', /nested|alias/],
    ['aliases that multiply', Array.from({ length: 12 }, (_, n) => level(n)).join('\n'), /alias/],
  ])('%s', (_name, text, message) => {
    expect(problemsOf(text)[0].message).toMatch(message);
  });
});

describe('the default provider', () => {
  test('is the first installed agent, if any', () => {
    const place = configured();
    expect(place.load().default.provider).toBeUndefined();
    installProgram(place, 'gemini');
    expect(place.load().default.provider).toBe('gemini');
    installProgram(place, 'codex');
    expect(place.load().default.provider).toBe('codex');
  });

  test('may be an agent whose executable is configured', () => {
    const place = configured({ 'harness.yaml': 'providers: { opencode: { command: [/opt/opencode] } }' });
    expect(place.load().default.provider).toBe('opencode');
  });
});

test('a relative program or script is anchored to the project, and other arguments are not', () => {
  const place = configured({
    'tools/agent.mjs': '',
    'a.js': '',
    'tools/agent': '',
    'harness.yaml': `providers:
      one: { agent: command, command: [./my-agent] }
      two: { agent: command, command: [node, --no-warnings, tools/agent.mjs, a.js] }
      three: { agent: command, command: [sh, tools/agent] }`,
  });
  const { one, two, three } = place.load().providers;
  expect(three.command).toEqual(['sh', place.path('tools/agent')]);
  expect(one.command).toEqual([place.path('my-agent')]);
  expect(two.command).toEqual(['node', '--no-warnings', place.path('tools/agent.mjs'), 'a.js']);
});

test('setup and gates are each detected unless configured', () => {
  const checks = (text) => {
    const manifest = { scripts: { test: 'node --test' }, dependencies: { left: '1' } };
    const place = configured({ 'harness.yaml': text, 'package.json': manifest, 'package-lock.json': {} });
    const { setup, gates } = checksOf(place.project, place.load());
    return [setup, gates.map((gate) => gate.run)];
  };
  expect(checks('')).toEqual(['npm ci', ['npm test']]);
  expect(checks('gates: [{ name: a, run: make }]')).toEqual(['npm ci', ['make']]);
  expect(checks('setup: ""')).toEqual([null, ['npm test']]);
  expect(checks('setup: make deps\ngates: []')).toEqual(['make deps', []]);
});

test.each([
  ['budget.tokens: 2M', 'budget: { tokens: 2M }'],
  ['personas:\n  lucy.model: opus', 'lucy: { model: opus }'],
  ['budget.token: 2M', 'Change it to "tokens"'],
  ['forge.token_env: a-long-secret-value', 'forge: { token_env: … }'],
])('for the path in %j, the nested form is shown', (text, advice) => {
  expect(problemsOf(text)).toMatchObject([{ fix: expect.stringContaining(advice) }]);
});
