import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { repository } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';
import { ANYWHERE, environmentOf, hook, open } from './fixture.ts';

const FILES = { 'a.txt': 'a\n', 'src/b.txt': 'b\n', 'features.json': '{}\n', '.gitignore': 'cache/\n.env\nlib/\n' };

describe('save', () => {
  test.each([
    ['her own commits', 'echo 1 > a.txt; git commit -qam one; echo 2 > c.txt; git add .; git commit -qm two'],
    ['another branch', 'git switch -qc mine; echo 1 > a.txt; git commit -qam one; echo 2 > c.txt'],
    ['an orphan branch', 'git checkout -q --orphan fresh; echo 1 > a.txt; echo 2 > c.txt'],
    [
      'an index that hides files',
      'git update-index --assume-unchanged a.txt; git rm -q --cached src/b.txt; echo 1 > a.txt; echo 2 > c.txt',
    ],
    [
      'a merge left open',
      'git switch -qc x; echo x > a.txt; git commit -qam x; git checkout -q HEAD^; echo y > a.txt; git commit -qam y; ! git merge x; echo 1 > a.txt; echo 2 > c.txt',
    ],
    ['a new .git', 'rm -rf .git; git init -q; echo 1 > a.txt; echo 2 > c.txt'],
    [
      'a stale lock',
      'echo 1 > a.txt; echo 2 > c.txt; touch "$(git rev-parse --git-dir)/index.lock" "$HOME"/../state/lane-notes/lane-1/index.lock',
    ],
    [
      'edits to our files',
      'echo 1 > a.txt; echo 2 > c.txt; rm features.json; echo x > harness.yaml; mkdir .agent-harness; echo x > .agent-harness/x',
    ],
    ['an ignored file added by force', 'echo 1 > a.txt; echo 2 > c.txt; echo s > .env; git add -f .env'],
  ])('gives one commit on the base after %s', async (_, script) => {
    const place = repository(FILES);
    const { base, build, paths, lane, shell } = await open(place);
    const commit = await build(script);
    expect(await paths(commit)).toEqual(['a.txt', 'c.txt']);
    expect(place.git('log', '--format=%P|%(trailers:key=Feature,separator=)', '-1', commit)).toBe(
      `${base}|Feature: f1`,
    );
    expect(place.git('show', `${commit}:a.txt`)).toBe('1');
    expect(await lane.isTouched()).toBe(false);
    expect(shell('git status --porcelain; git rev-parse HEAD')).toBe(commit);
  });

  test('gives the base when nothing changed', async () => {
    const { base, build } = await open(repository(FILES));
    expect(await build('echo x > features.json')).toBe(base);
  });

  test('takes odd names, modes and changes of kind', async () => {
    const place = repository(FILES, { folder: '我的 project' });
    const { build, paths } = await open(place);
    const commit = await build(`rm a.txt; mkdir a.txt; touch a.txt/in './-rf' ':(top)*' '文 件' 'new
line'; rm -r src; node -e 'fs.symlinkSync("a.txt", "src")'`);
    expect(await paths(commit)).toEqual([
      '-rf',
      ':(top)*',
      'a.txt',
      'a.txt/in',
      'new\nline',
      'src',
      'src/b.txt',
      '文 件',
    ]);
  });

  test('takes a nested repository as plain files', async () => {
    const { build, paths, lane, base, has } = await open(repository(FILES));
    const commit = await build(
      'git init -q app; touch app/x; git init -q app/deep; touch app/deep/y; git init -q empty',
    );
    expect(await paths(commit)).toEqual(['app/deep/y', 'app/x']);
    await lane.checkOut(base);
    expect(has('app')).toBe(false);
  });

  test('keeps copied files and the output of tools out when .gitignore is emptied', async () => {
    const place = repository(FILES);
    place.write({ '.env': 'SECRET=1\n' });
    const { lane, shell, build, paths, has, read } = await open(place, { copy: ['.env'] });
    shell('mkdir cache; touch cache/one');
    await lane.markSetUp('install');
    const commit = await build(
      ': > .gitignore; mkdir -p node_modules/x; touch node_modules/x/i.js cache/two; git add -A; git commit -qm all',
    );
    expect(await paths(commit)).toEqual(['.gitignore']);
    expect([has('cache/one'), has('node_modules/x/i.js'), read('.env')]).toEqual([true, true, 'SECRET=1\n']);
    expect(await lane.isTouched()).toBe(false);
  });

  test('lets Lucy stop ignoring a file that she wrote in an earlier round', async () => {
    const { build, paths, lane, base, shell } = await open(repository(FILES));
    await lane.checkOut(await build('mkdir lib; touch lib/x.js c.txt'));
    shell('echo cache/ > .gitignore');
    expect(await paths(await lane.save(base, 'again'))).toEqual(['.gitignore', 'c.txt', 'lib/x.js']);
  });

  test('leaves out what setup made or changed, unless Lucy changes it', async () => {
    const { lane, base, shell, paths } = await open(repository(FILES));
    shell('echo 1 > package-lock.json; echo rewritten > a.txt');
    await lane.markSetUp('npm install');
    expect(await lane.isTouched()).toBe(false);
    expect(await lane.save(base, 'x')).toBe(base);
    shell('echo 22 > package-lock.json');
    expect(await paths(await lane.save(base, 'x'))).toEqual(['package-lock.json']);
  });

  test.each([
    ['stays away', '', ['a.txt']],
    ['is written to again', 'mkdir "$lane"; touch "$lane/late.txt"', ['a.txt', 'late.txt']],
  ])('keeps earlier rounds when a lane is deleted mid-turn and %s', async (_, after, expected) => {
    const { build, base, shell, paths, reopen } = await open(repository(FILES));
    await build('echo 1 > a.txt');
    shell(`lane=$PWD; cd /; rm -rf "$lane"; ${after}`);
    const lane = (await reopen()).lane(1);
    expect(await paths(await lane.save(base, 'x'))).toEqual(expected);
    expect(await paths(await lane.save(base, 'x'))).toEqual(expected);
  });
});

describe("setup's edit to a copied file", () => {
  // A gate lane keeps only what a plain install made. `script` stands for what that install does.
  const SETUP = 'npm ci';
  async function setUp(kind, script = 'echo lane >> .env') {
    const place = repository(FILES);
    place.write({ '.env': 'mine\n', 'cache/data': 'old' });
    const { workspace, reopen, base, shell } = await open(place, { copy: ['.env*', 'cache'] });
    const lane = workspace[kind](1);
    const inLane = (command) => shell(command, lane.directory);
    const runSetup = async () => {
      expect(await lane.needsSetup(SETUP)).toBe(true);
      inLane(script);
      await lane.markSetUp(SETUP);
    };
    await lane.checkOut(base);
    await runSetup();
    return { place, lane, reopen, base, inLane, runSetup, settings: () => inLane('cat .env') };
  }

  test.each(['lane', 'gateLane'])('stays in a %s, and is what other edits are put back to', async (kind) => {
    const { place, lane, reopen, base, inLane, settings } = await setUp(kind);
    expect(await lane.isTouched()).toBe(false);
    for (const edit of [':', 'echo other > .env', 'rm .env']) {
      for (const reset of [lane.dropEdits, lane.checkOut, (await reopen())[kind](1).checkOut]) {
        inLane(edit);
        await reset(base);
        expect(settings()).toBe('mine\nlane');
      }
    }
    expect(await lane.needsSetup(SETUP)).toBe(false);
    expect(place.read('.env')).toBe('mine\n');
  });

  test('outlasts a rebase, and stays out of the commit', async () => {
    const { place, lane, base, inLane, settings } = await setUp('lane');
    inLane('touch new.txt');
    const saved = await lane.save(base, 'draft');
    place.commit('Move on');
    const { commit } = await lane.rebase(saved, base, place.git('rev-parse', 'HEAD'));
    expect(place.git('show', '--name-only', '--format=', commit)).toBe('new.txt');
    expect(settings()).toBe('mine\nlane');
  });

  test("gives way to the user's new version only for setup, and comes back if that fails", async () => {
    const { place, lane, base, runSetup, settings } = await setUp('gateLane');
    place.write({ '.env': 'changed\n' });
    await lane.checkOut(base);
    expect(settings()).toBe('mine\nlane');
    expect(await lane.needsSetup(SETUP)).toBe(true);
    expect(settings()).toBe('changed');
    await lane.checkOut(base);
    expect(settings()).toBe('mine\nlane');
    await runSetup();
    await lane.checkOut(base);
    expect(settings()).toBe('changed\nlane');
    expect(await lane.needsSetup(SETUP)).toBe(false);
  });

  test("is made afresh from the user's version when a manifest changes", async () => {
    const { place, lane, runSetup, settings } = await setUp('lane');
    place.write({ 'package.json': '{}' });
    place.commit();
    await lane.checkOut(place.git('rev-parse', 'HEAD'));
    await runSetup();
    expect(settings()).toBe('mine\nlane');
  });

  test('may be to delete it', async () => {
    const { lane, base, inLane } = await setUp('gateLane', 'rm .env');
    await lane.checkOut(base);
    expect(inLane('ls -A')).not.toContain('.env');
    expect(await lane.needsSetup(SETUP)).toBe(false);
  });

  test.each([
    ['.env', true],
    ['.env.local', true],
    ['cache/data', false],
  ])('is not needed for %s to wait until the next check-out. Setup then runs again: %s', async (file, runs) => {
    const { place, lane, base, inLane } = await setUp('gateLane', ':');
    place.write({ [file]: 'news' });
    await lane.dropEdits(base);
    expect(inLane('cat .env* cache/data')).not.toContain('news');
    await lane.checkOut(base);
    expect(inLane(`cat ${file}`)).toBe('news');
    expect(await lane.needsSetup(SETUP)).toBe(runs);
  });
});

describe('checkOut', () => {
  test.each([
    'echo x > a.txt',
    'rm -r src',
    'mkdir -p new/deep; touch new/deep/file',
    'git commit -q --allow-empty -m empty',
    'git switch -qc other',
    'echo leaked > .env',
    'mkdir d; echo hidden > d/.gitignore; touch d/hidden',
    'rm -rf .git',
  ])('undoes `%s`, which isTouched sees', async (script) => {
    const place = repository(FILES);
    place.write({ '.env': 'mine' });
    const { lane, base, shell, read } = await open(place, { copy: ['.env'] });
    shell('mkdir cache; touch cache/kept a.txt');
    expect(await lane.isTouched()).toBe(false);
    shell(script);
    expect(await lane.isTouched()).toBe(true);
    await lane.checkOut(base);
    expect(await lane.isTouched()).toBe(false);
    expect(shell('ls -A; ls cache; git status --porcelain').split('\n').sort()).toEqual(
      '.env .git .gitignore a.txt cache features.json kept src'.split(' '),
    );
    expect([read('a.txt'), read('.env')]).toEqual(['a\n', 'mine']);
  });

  test('brings uncommitted guides and copied folders, fresh each time, and never commits them', async () => {
    const place = repository({ ...FILES, 'AGENTS.md': 'old' });
    place.write({ 'AGENTS.md': 'new', 'CLAUDE.md': '@AGENTS.md', 'cache/k 1.pem': 'key', '.env.local': '1' });
    hook(place, 'pre-commit', 'git add -A');
    const { build, paths, read, lane, base } = await open(place, { copy: ['cache', '.env*', 'missing'] });
    expect(['AGENTS.md', 'CLAUDE.md', 'cache/k 1.pem', '.env.local'].map(read)).toEqual([
      'new',
      '@AGENTS.md',
      'key',
      '1',
    ]);
    expect(await paths(await build('touch c.txt'))).toEqual(['c.txt']);
    place.write({ '.env.local': '22' });
    place.git('checkout', 'AGENTS.md');
    await lane.checkOut(base);
    expect(['AGENTS.md', '.env.local'].map(read)).toEqual(['old', '22']);
    expect(await paths(await build('echo more >> AGENTS.md'))).toEqual(['AGENTS.md']);
  });

  test('recreates a lost lane, which then needs setup', async () => {
    const { lane, base, read, project } = await open(repository(FILES));
    for (const lost of [lane.directory, project.home]) {
      await lane.markSetUp('install');
      rmSync(lost, { recursive: true });
      await lane.checkOut(base);
      expect([read('a.txt'), await lane.needsSetup('install')]).toEqual(['a\n', true]);
    }
  });

  test('takes a file that git always shows as changed for untouched', async () => {
    const place = repository({ 'dos.txt': 'a\r\n' });
    place.write({ '.gitattributes': '* text eol=lf\n' });
    place.git('add', '.gitattributes');
    place.git('commit', '-qm', 'Normalise');
    const { lane, base, shell, build, paths } = await open(place);
    shell('touch -t 200101010000 dos.txt');
    await lane.checkOut(base);
    expect(await lane.isTouched()).toBe(false);
    expect(await paths(await build('touch c.txt'))).toEqual(['c.txt']);
  });

  test('undoes what a gate does just after a save, though that scan could serve again', async () => {
    const { lane, base, shell, read, has } = await open(repository(FILES));
    shell('echo 1 > a.txt');
    const saved = await lane.save(base, 'draft');
    await environmentOf(lane);
    shell('echo gate > a.txt; touch stray');
    await lane.checkOut(saved);
    expect([read('a.txt'), has('stray'), await lane.isTouched()]).toEqual(['1\n', false, false]);
    await lane.checkOut(base);
    expect([read('a.txt'), await lane.isTouched()]).toEqual(['a\n', false]);
  });

  test('gets over a torn index', async () => {
    const { lane, base, read, project } = await open(repository(FILES));
    writeFileSync(join(project.home, 'lane-notes/lane-1/index'), 'DIRC');
    await lane.checkOut(base);
    expect([read('a.txt'), await lane.isTouched()]).toEqual(['a\n', false]);
  });

  test('is not misled by the variables of an enclosing git hook', async () => {
    const [place, other] = [repository(FILES), repository({ other: '' })];
    const { reopen, base } = await open(place);
    vi.stubEnv('GIT_DIR', other.path('.git'));
    vi.stubEnv('GIT_INDEX_FILE', other.path('.git/index'));
    const workspace = await reopen();
    await workspace.lane(2).checkOut(base);
    expect(await workspace.head()).toBe(base);
    expect(other.git('status', '--porcelain')).toBe('');
    expect(await environmentOf(workspace.lane(2))).not.toHaveProperty('GIT_DIR');
  });

  test('fills submodules from the checkout, and refuses to move them', async () => {
    const [library, place] = [repository({ 'lib.txt': 'library' }), repository(FILES)];
    place.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor/the lib');
    place.commit();
    rmSync(library.root, { recursive: true });
    const { workspace, lane, base, build, read, shell } = await open(place);
    shell('echo edited > "vendor/the lib/lib.txt"');
    expect(await lane.isTouched()).toBe(true);
    await lane.checkOut(base);
    expect(read('vendor/the lib/lib.txt')).toBe('library');
    const moved = await build('cd vendor/the*; git commit -q --allow-empty -m local');
    expect(await workspace.violations(base, moved, ANYWHERE)).toEqual([expect.stringContaining('is a submodule')]);
    expect(await workspace.land(await build('touch c.txt'))).toEqual({ kind: 'landed' });
    expect(place.git('status', '--porcelain')).toBe('');
    await workspace.removeLanes();
    expect(place.read('vendor/the lib/lib.txt')).toBe('library');
  });
});

test('setup is needed again only when its command, its script or a manifest changes', async () => {
  const { lane, build, base, shell } = await open(repository({ ...FILES, 'package.json': '{}', 'setup.sh': '' }));
  const needsAfter = async (script) => {
    await lane.checkOut(base);
    await lane.markSetUp('sh ./setup.sh');
    await build(script);
    return lane.needsSetup('sh ./setup.sh');
  };
  expect(await lane.needsSetup('sh ./setup.sh')).toBe(true);
  expect(await needsAfter('echo 1 > a.txt')).toBe(false);
  expect(await lane.needsSetup('other')).toBe(true);
  expect(await needsAfter('echo 1 > setup.sh')).toBe(true);
  expect(await needsAfter('touch src/package.json')).toBe(true);

  await lane.markSetUp('install');
  await lane.checkOut(base);
  expect(await lane.needsSetup('install')).toBe(true);
  await lane.markSetUp('install');
  shell('echo 1 > package.json');
  await lane.save(base, 'abandoned');
  await lane.checkOut(base);
  expect(await lane.needsSetup('install')).toBe(true);
});

test('removeLanes spares named lanes and the worktrees of the user', async () => {
  const place = repository(FILES);
  place.git('worktree', 'add', '-q', '../unmounted');
  rmSync(place.path('../unmounted'), { recursive: true });
  const { workspace, lane, base } = await open(place);
  await workspace.lane('1').checkOut(base);
  await workspace.removeLanes();
  expect([lane, workspace.lane('1')].map(({ directory }) => existsSync(directory))).toEqual([false, true]);
  await workspace.removeLanes('1');
  expect(place.git('worktree', 'list').split('\n')).toEqual([
    expect.stringContaining('project'),
    expect.stringContaining('unmounted'),
  ]);
});

test("a Python lane imports its own code, not the checkout's editable install", async () => {
  const python = execFileSync(requires('python3'), ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).trim();
  const place = repository({
    'pyproject.toml': '[project]\n',
    'src/shop.py': 'WHERE = "checkout"\n',
    '.gitignore': '.venv\n',
  });
  const { lane, shell } = await open(place);
  const install = `"${python}" -m venv --without-pip .venv; for site in .venv/lib/*/site-packages; do echo "$PWD/src" > "$site/shop.pth"; done`;
  const activated = { ...place.env, VIRTUAL_ENV: place.path('.venv'), PATH: `${place.path('.venv/bin')}:${place.bin}` };
  const where = (env) =>
    execFileSync('python', ['-c', 'import shop; print(shop.WHERE)'], {
      cwd: lane.directory,
      env,
      encoding: 'utf8',
    }).trim();
  shell(install, place.root);
  shell(`${install}; echo 'WHERE = "lane"' > src/shop.py`);

  expect(where(activated)).toBe('checkout');
  expect(where(await environmentOf(lane, activated))).toBe('lane');
  const env = await environmentOf(lane, { PYTHONPATH: place.path('src') });
  expect(where(env)).toBe('lane');
  expect(JSON.stringify(env)).not.toContain(place.root);
  expect(env.UV_LINK_MODE).toBe('copy');
});

test('where git ignores letter case, a rename that changes only that lands, and one that was not saved is gone', async () => {
  const place = repository({ 'Cart.js': 'cart\n', 'readme.md': 'read\n', 'Lib/Tax.js': 'tax\n', 'Lib/b.js': 'b\n' });
  place.git('config', 'core.ignoreCase', 'true');
  const { workspace, build, shell, lane, base } = await open(place);
  const commit = await build(
    '/bin/mv Cart.js cart.js; /bin/mv readme.md README.md; /bin/mv Lib lib; /bin/mv lib/Tax.js lib/tax.js; echo more >> cart.js',
  );
  const names = ['README.md', 'cart.js', 'lib/b.js', 'lib/tax.js'];
  const filesIn = (folder) => shell('grep -rl "" *', folder).split('\n').sort();
  expect(place.git('ls-tree', '-r', '--name-only', commit).split('\n')).toEqual(names);

  const gateLane = workspace.gateLane(1);
  for (const one of [base, commit]) await gateLane.checkOut(one);
  expect(await workspace.land(commit)).toEqual({ kind: 'landed' });
  expect([filesIn(gateLane.directory), filesIn(place.root)]).toEqual([names, names]);
  expect([place.read('cart.js'), place.git('status', '--porcelain')]).toEqual(['cart\nmore\n', '']);

  shell('/bin/mv cart.js CART.js');
  await lane.isTouched();
  await lane.checkOut(commit);
  expect(await lane.save(commit, 'draft')).toBe(commit);
});
