import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { AGENT_CONFIG, installAgent } from '../support/configured.ts';
import { repository, scratch, USER_CONFIG } from '../support/scratch.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const NPM_PROJECT = {
  'package.json': { scripts: { test: 'node --test' }, dependencies: { left: '1' } },
  'package-lock.json': {},
};
const SCOUT = `say({ type: 'reply', reply: { guide: 'Guide ' + calls, setup: 'make deps', gates: [{ name: 'check', run: 'make check' }] } });`;

/** A repository whose Scout is configured in the user's layer, so that harness.yaml is left to `init`. */
function surveyed(files, script = SCOUT) {
  const place = repository({ 'main.c': '', [USER_CONFIG]: AGENT_CONFIG, ...files });
  return { ...place, requests: installAgent(place, script) };
}

describe('files', () => {
  test('each gate has its origin, other steps of CI are comments, and a lack of tests is said', async () => {
    const steps = [{ run: 'npx eslint .' }, { run: 'frobnicate "a\ngates: []"' }];
    const place = repository({ '.github/workflows/ci.yml': { on: 'push', jobs: { lint: { steps } } } });
    const { stderr } = await place.harness('init', '--no-agent');
    const { stdout } = await place.harness('doctor', '--no-call');
    for (const output of [stderr, stdout]) {
      expect(output).toContain('gate eslint: npx eslint .  (from .github/workflows/ci.yml, job lint; optional)');
      expect(output).toContain('NO GATE RUNS TESTS');
    }
    expect(stdout).toMatch(/^warn +gates [\s\S]*frobnicate .*no known tool/m);
    expect(place.read('harness.yaml')).toMatch(/^# +frobnicate/m);
    expect(parse(place.read('harness.yaml')).gates).toEqual([{ name: 'eslint', run: 'npx eslint .', optional: true }]);
  });

  test('a board, progress notes and a config with the detected checks, all valid', async () => {
    const place = repository(NPM_PROJECT);
    expect((await place.harness('init', 'shop', '-d', 'Sells seeds', '--no-agent')).exitCode).toBe(0);
    expect(JSON.parse(place.read('features.json')).project).toMatchObject({ name: 'shop', description: 'Sells seeds' });
    expect(parse(place.read('harness.yaml'))).toEqual({
      version: 1,
      setup: 'npm ci',
      gates: [{ name: 'test', run: 'npm test' }],
    });
    expect(place.git('status', '--porcelain')).toBe('?? features.json\n?? harness.yaml\n?? progress.md');
    expect((await place.harness('validate')).exitCode).toBe(0);
  });

  test('nothing of the user’s is overwritten, and a board of another format counts', async () => {
    const files = {
      'tasks.md': '- [ ] Cart\n',
      'progress.md': 'Mine\n',
      'harness.yaml': '# mine\n',
      'AGENTS.md': 'Mine\n',
      'CLAUDE.md': 'Mine\n',
    };
    const place = repository({ ...NPM_PROJECT, ...files });
    await place.harness('init', '--no-agent');
    expect(place.git('status', '--porcelain')).toBe('');
  });

  test('a broken config stops it before anything is written', async () => {
    const place = scratch({ 'harness.yaml': 'gates: [\n' });
    expect(await place.harness('init')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/^harness: .*harness\.yaml:1: [^\n]*$/),
    });
    expect(readdirSync(place.root)).toEqual(['harness.yaml']);
  });

  test('--private keeps all that it wrote out of git', async () => {
    const place = surveyed();
    await place.harness('init', '--private');
    expect(existsSync(place.path('CLAUDE.md'))).toBe(true);
    expect(place.git('status', '--porcelain')).toBe('');
  });

  test('--no-gitignore leaves the data folder for git to see', async () => {
    const place = repository();
    await place.harness('init', '--no-gitignore');
    expect(existsSync(place.path('.agent-harness/.gitignore'))).toBe(false);
  });
});

describe('git', () => {
  test('an empty folder gets a first commit, and no gates, so that Robin’s can be adopted', async () => {
    const place = scratch();
    expect((await place.harness('init')).exitCode).toBe(0);
    expect(place.git('ls-tree', '--name-only', 'HEAD')).toBe('features.json\nharness.yaml\nprogress.md');
    expect(parse(place.read('harness.yaml'))).toEqual({ version: 1 });
  });

  test('on a terminal the offer can be declined', async () => {
    const place = scratch();
    const terminal = openTerminal(place, ['init']);
    await terminal.waitFor('[Y/n]');
    terminal.press(`n${KEY.enter}`);
    expect(await terminal.exited).toBe(0);
    expect([existsSync(place.path('features.json')), existsSync(place.path('.git'))]).toEqual([true, false]);
  });

  test('a folder with files and no git is left without it', async () => {
    const place = scratch({ 'main.c': '' });
    expect((await place.harness('init', '--no-agent')).exitCode).toBe(0);
    expect(existsSync(place.path('.git'))).toBe(false);
  });

  test('with no identity it says how to set one, and goes on once that is done', async () => {
    const place = scratch({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' });
    expect(await place.harness('init')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('user.email') });
    place.write({ '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
    await place.harness('init');
    expect(place.git('rev-list', '--count', 'HEAD')).toBe('1');
  });
});

describe('ignored local files', () => {
  const files = { '.gitignore': '.env\n', '.env': 'A=1\n', 'main.c': '' };

  test.each([
    ['y', ['.env']],
    ['n', []],
  ])('are asked about once: %s', async (answer, copy) => {
    const place = repository(files);
    const terminal = openTerminal(place, ['init', '--no-agent']);
    await terminal.waitFor('Git ignores .env');
    terminal.press(answer + KEY.enter);
    await terminal.exited;
    expect(parse(place.read('harness.yaml')).copy).toEqual(copy);
    expect((await place.harness('init', '--no-agent')).stderr).not.toContain('.env');
  });

  test('are named, and not copied, when nobody can be asked', async () => {
    const place = repository(files);
    expect((await place.harness('init', '--no-agent')).stderr).toContain('Git ignores .env');
    expect(parse(place.read('harness.yaml')).copy).toBeUndefined();
  });

  test('come with a warning if one names a database, and its address is not shown', async () => {
    const place = repository(files);
    place.write({ '.env': 'PORT=3000\nexport DATABASE_URL="postgres://ann:hunter2@db.invalid/shop"\n' });
    const { stdout, stderr } = await place.harness('init', '--no-agent');
    expect(stderr).toContain('DATABASE_URL in .env names a database');
    expect(stderr).toMatch(/"What a lane has of its own" in \S+docs\/lanes\.md/);
    expect(stdout + stderr).not.toMatch(/hunter2|db\.invalid/);
  });
});

describe('Scout', () => {
  test('writes the guide and its import, and proposes checks where there are none', async () => {
    const place = surveyed();
    expect((await place.harness('init')).exitCode).toBe(0);
    expect(place.requests()).toMatchObject([
      { persona: 'scout', read_only: true, cwd: place.root, env: { HARNESS_PERSONA: 'scout' } },
    ]);
    expect(place.read('AGENTS.md')).toContain('Guide 0');
    expect(place.read('CLAUDE.md')).toBe('@AGENTS.md\n');
    expect(parse(place.read('harness.yaml'))).toMatchObject({
      setup: 'make deps',
      gates: [{ name: 'check', run: 'make check' }],
    });
  });

  test.each([
    ['y', { setup: 'make deps', gates: [{ name: 'check', run: 'make check' }] }],
    ['n', { setup: 'npm ci', gates: [{ name: 'test', run: 'npm test' }] }],
  ])('its corrections are answered with one key: %s', async (key, saved) => {
    const place = surveyed(NPM_PROJECT);
    const terminal = openTerminal(place, ['init']);
    await terminal.waitFor(/- gate test: npm test\s+\+ gate check: make check\s+Press y/);
    terminal.press(key);
    expect(await terminal.exited).toBe(0);
    expect(parse(place.read('harness.yaml'))).toMatchObject(saved);
  });

  test('is not paid for twice, and --refresh rewrites only the marked section', async () => {
    const place = surveyed(NPM_PROJECT);
    await place.harness('init');
    const guide = `Above\n${place.read('AGENTS.md')}Below\n`;
    place.write({ 'AGENTS.md': guide });
    await place.harness('init');
    expect(place.requests()).toHaveLength(1);
    expect((await place.harness('init', '--refresh')).stderr).toMatch(/also proposes.*\n.*make deps\n.*make check/);
    expect(place.read('AGENTS.md')).toBe(guide.replace('Guide 0', 'Guide 1'));
    expect(parse(place.read('harness.yaml')).gates).toEqual([{ name: 'test', run: 'npm test' }]);
  });

  test.each([
    ['main.c', `fs.appendFileSync('main.c', 'more');`],
    ['new.txt', `fs.writeFileSync('new.txt', 'more');`],
  ])('a change to %s is reported and left, and the reply rejected', async (file, edit) => {
    const place = surveyed({}, edit + SCOUT);
    expect(await place.harness('init')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`its turn: ${file}.`),
    });
    expect(place.read(file)).toBe('more');
    expect(existsSync(place.path('AGENTS.md'))).toBe(false);
  });

  test('with no agent installed, the rest is written', async () => {
    const place = repository(NPM_PROJECT);
    expect(await place.harness('init')).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('npm install -g'),
    });
    expect(existsSync(place.path('harness.yaml'))).toBe(true);
  });

  test('Ctrl-C ends the agent, and exits 130', async () => {
    const place = surveyed({}, 'setInterval(() => {}, 1000);');
    const init = place.harness('init');
    await expect.poll(place.requests).toHaveLength(1);
    init.kill('SIGINT');
    expect((await init).exitCode).toBe(130);
    expect(() => process.kill(place.requests()[0].pid, 0)).toThrow();
  });
});
