import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { repository, scratch, USER_CONFIG } from '../support/scratch.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

describe('config', () => {
  test('show gives each value’s origin', async () => {
    const place = scratch({
      'harness.yaml': '# ours\nparallel: 2\n',
      [USER_CONFIG]: 'theme: light',
      '.agent-harness/config.yaml': 'sandbox: true',
      Makefile: 'test:\n\ttrue\n',
    });
    place.env.HARNESS__ROUNDS__CODE = '9';
    const { stdout } = await place.harness('config', 'show');
    expect(stdout).toMatch(/^parallel: 2 +# harness\.yaml:2$/m);
    expect(stdout).toMatch(/^theme: light +# \/.*\/\.config\/harness\/config\.yaml:1$/m);
    expect(stdout).toMatch(/^sandbox: true +# \.agent-harness\/config\.yaml:1$/m);
    expect(stdout).toMatch(/^rounds\.code: 9 +# HARNESS__ROUNDS__CODE$/m);
    expect(stdout).toMatch(/^rounds\.plan: 5 +# default$/m);
    expect(stdout).toMatch(/^gates\.0: .*make test.* # detected$/m);
  });

  test.each([[['show']], [['show', '--json']], [['get', 'providers']]])('%j prints no credential', async (words) => {
    const place = scratch({
      'harness.yaml': `providers:
        kimi: { token_env: KIMI_TOKEN, base_url: "https://me:hush1@kimi.example/v1?key=hush2" }
        mine: { agent: command, command: [mine, --api-key, hush3, --token=hush4, hush5-0123456] }`,
    });
    place.env.KIMI_TOKEN = 'hush5-0123456';
    const { stdout } = await place.harness('config', ...words);
    expect(stdout).toContain('KIMI_TOKEN');
    expect(stdout).not.toContain('hush');
  });

  test('set, get and unset', async () => {
    const place = scratch({ 'harness.yaml': '# ours\n' });
    await place.harness('config', 'set', 'budget.tokens', '2M');
    await place.harness('config', 'set', 'commit_message', 'fix: {title}');
    await place.harness('config', 'set', 'copy', '[.env]');
    expect(parse(place.read('harness.yaml'))).toEqual({
      budget: { tokens: '2M' },
      commit_message: 'fix: {title}',
      copy: ['.env'],
    });
    expect((await place.harness('config', 'get', 'budget.tokens')).stdout).toBe('2000000');
    await place.harness('config', 'unset', 'commit_message');
    expect((await place.harness('config', 'get', 'commit_message')).stdout).toBe('feat: {title}');
    expect(await place.harness('config', 'get', 'budget.usd')).toMatchObject({ exitCode: 1, stdout: '' });
    expect(place.read('harness.yaml')).toMatch(/^# ours\n/);
  });

  test.each([
    [['set', 'budget.tokns', '2M'], /"tokens"/],
    [['set', 'parallel', 'many'], /must be a number/],
    [['set', 'personas.peter.provider', 'codx'], /"codex"/],
    [['unset', 'paralel'], /"parallel"/],
    [['get', 'theme.colour'], /"theme"/],
  ])('%j is refused, and writes nothing', async (words, message) => {
    const place = scratch();
    expect(await place.harness('config', ...words)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
    expect(existsSync(place.path('harness.yaml'))).toBe(false);
  });

  test('set and unset can fix a file that does not load', async () => {
    const place = scratch({ 'harness.yaml': 'parallel: many\n' });
    expect((await place.harness('config', 'set', 'parallel', '2')).exitCode).toBe(0);
    place.write({ 'harness.yaml': 'paralel: 2\ntheme: dark\n' });
    await place.harness('config', 'unset', 'paralel');
    expect(place.read('harness.yaml')).toBe('theme: dark\n');
  });

  test('--private stays out of git, and a value that it overrides is pointed out', async () => {
    const place = repository();
    await place.harness('config', 'set', 'parallel', '3', '--private');
    const { stderr } = await place.harness('config', 'set', 'parallel', '2', '--user');
    expect(stderr).toMatch(/in use comes from .*\.agent-harness\/config\.yaml/);
    expect(place.read(USER_CONFIG)).toBe('parallel: 2\n');
    expect(place.git('status', '--porcelain')).toBe('');
  });
});

describe('configure', () => {
  const configure = (place, line) => place.harness('configure', ...line.split(' '));

  test('by flags', async () => {
    const place = scratch();
    await configure(place, '--provider kimi --token-env KIMI_TOKEN --alias opus=k2');
    await configure(place, '--persona neo --provider kimi --model opus');
    await configure(place, '--persona neo --provider codex --effort high --fallback claude,kimi');
    await place.harness('configure', '--provider', 'mine', '--agent', 'acp', '--command', 'mine --acp');
    await configure(place, '--provider mine');
    expect(parse(place.read('harness.yaml'))).toEqual({
      providers: {
        kimi: { token_env: 'KIMI_TOKEN', models: { opus: 'k2' } },
        mine: { agent: 'acp', command: ['mine', '--acp'] },
      },
      personas: { neo: { provider: 'codex', effort: 'high', fallback: ['claude', 'kimi'] } },
      default: { provider: 'mine' },
    });
  });

  test('a provider that is defined and not used comes with the command that would use it', async () => {
    const place = scratch();
    const define = async () => (await configure(place, '--provider mine --agent command --command ./mine')).stderr;
    const [, advice] = /No persona uses it yet.*harness configure (.*)/.exec(await define());
    await configure(place, advice);
    expect(parse(place.read('harness.yaml')).default).toEqual({ provider: 'mine' });
    expect(await define()).not.toContain('No persona');
  });

  test('with neither flags nor a terminal it says what to pass', async () => {
    expect(await scratch().harness('configure')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--persona'),
    });
  });

  test('by menu', async () => {
    const place = scratch();
    const terminal = openTerminal(place, ['configure']);
    for (const [question, answer] of [
      [/add a provider\n> /, '2'],
      [/Name of the provider: /, 'mine'],
      [/command\n> /, 'command'],
      [/Command to start: /, './my-agent'],
      [/its credential \(Enter skips\): /, ''],
      [/add a provider\n> /, '9'],
      [/from 1 to 2\.\n> /, '1'],
      [/amy\n> /, 'peter'],
      [/mine\n> /, 'mine'],
      [/Model \(Enter skips\): /, 'big'],
      [/high \(Enter skips\): /, ''],
      [/limit \(Enter skips\): /, ''],
      [/peter +mine \(command\), model big[\s\S]*add a provider\n> /, ''],
    ]) {
      await terminal.waitFor(new RegExp(`${question.source.trimEnd()}\\s*$`));
      terminal.press(answer + KEY.enter);
    }
    expect(await terminal.exited).toBe(0);
    expect(parse(place.read('harness.yaml'))).toEqual({
      providers: { mine: { agent: 'command', command: ['./my-agent'] } },
      personas: { peter: { provider: 'mine', model: 'big' } },
    });
  });
});

test.each(['init', 'configure', 'config', 'config set', 'doctor', 'validate', 'skills install'])(
  '%s --help has an example',
  async (command) => {
    const { stdout } = await scratch().harness(...command.split(' '), '--help');
    expect(stdout).toContain(`Example:\n  $ harness ${command}`);
  },
);

test('a provider that needs two keys can be set one key at a time', async () => {
  const place = scratch();
  const first = await place.harness('config', 'set', 'providers.mine.agent', 'command');
  expect([first.exitCode, first.stderr]).toEqual([0, expect.stringContaining('has no "command"')]);
  await place.harness('config', 'set', 'providers.mine.command', '[my-agent]');
  const { stdout } = await place.harness('config', 'get', 'providers.mine');
  expect(JSON.parse(stdout)).toEqual({ agent: 'command', command: ['my-agent'] });
});
