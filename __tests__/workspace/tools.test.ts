// Hook managers and filters, as their users run them.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';
import { hook, open } from './fixture.ts';
import { hookManager } from './hook-managers/install.ts';

const CHECK = 'echo ran >> "$HOME/checked"; ! grep -q bad a.txt';
const LOCAL_HOOK = { id: 'check', name: 'check', entry: 'sh check.sh', language: 'system' };
const MANAGERS = {
  husky: { install: 'husky', files: { '.husky/pre-commit': 'sh check.sh\n' } },
  lefthook: {
    install: 'lefthook install',
    files: { 'lefthook.yml': { 'pre-commit': { commands: { check: { run: 'sh check.sh' } } } } },
  },
  'simple-git-hooks': {
    install: 'simple-git-hooks',
    files: { 'package.json': { 'simple-git-hooks': { 'pre-commit': 'sh check.sh' } } },
  },
  'pre-commit': {
    install: 'pre-commit install',
    files: { '.pre-commit-config.yaml': { repos: [{ repo: 'local', hooks: [LOCAL_HOOK] }] } },
  },
};

const run = (place, script) => execFileSync('sh', ['-ec', script], { cwd: place.root, env: place.env, stdio: 'pipe' });

function withProgram(program, path, files) {
  const place = repository(files);
  symlinkSync(path, join(place.bin, program));
  return place;
}

function settingsOf(place) {
  const hooks = readdirSync(place.path('.git/hooks')).map((name) => `.git/hooks/${name}`);
  return ['.git/config', ...hooks].map((file) => [file, place.read(file)]);
}

test.each(
  Object.keys(MANAGERS).flatMap((name) => [
    [name, 'setup alone'],
    [name, 'the user and setup'],
  ]),
)(
  '%s, installed by %s, checks each commit whatever an agent does, and changes nothing of the user',
  async (name, installedBy) => {
    const { install, files } = MANAGERS[name];
    const program = name === 'pre-commit' ? requires(name) : hookManager(name);
    const place = withProgram(name, program, { 'a.txt': 'a\n', 'check.sh': CHECK, ...files });
    if (installedBy !== 'setup alone') run(place, install);
    hook(place, 'commit-msg', 'echo "Hooked: yes" >> "$1"');
    const before = settingsOf(place);

    const { workspace, lane, shell, build, paths } = await open(place);
    shell(install);
    await lane.markSetUp(install);
    const disable = 'rm -r "$(git rev-parse --git-path hooks)"; git config core.hooksPath /dev/null';
    await expect(build(`${disable}; echo bad > a.txt`)).rejects.toThrow();
    const commit = await build(`${disable}; echo good > a.txt`);

    expect([place.read('../home/checked'), await paths(commit)]).toEqual(['ran\nran\n', ['a.txt']]);
    // Husky replaces the whole folder of hooks, in a checkout too.
    expect(place.git('log', '-1', '--format=%B', commit).includes('Hooked')).toBe(name !== 'husky');
    expect(settingsOf(place)).toEqual(before);
    expect(await workspace.land(commit)).toEqual({ kind: 'landed' });
  },
);

test('LFS files are in the lane, and those that an agent or a hook adds land in the checkout', async () => {
  const place = withProgram('git-lfs', requires('git-lfs'), {});
  run(place, 'git lfs install --local; git lfs track "*.bin"; echo old > old.bin');
  place.commit();
  hook(place, 'pre-commit', 'echo hooked > hooked.bin; git add hooked.bin');
  const before = settingsOf(place);
  const { workspace, lane, build, read, shell, paths } = await open(place);
  expect([
    read('old.bin'),
    await lane.isTouched(),
    shell('git lfs install --local >&2; git status --porcelain'),
  ]).toEqual(['old\n', false, '']);

  const commit = await build('echo new > new.bin; git add new.bin; git commit -qnm hers; rm -r .git/lfs');
  expect(await paths(commit)).toEqual(['hooked.bin', 'new.bin']);
  await workspace.removeLanes();
  expect(await workspace.land(commit)).toEqual({ kind: 'landed' });
  expect(['old.bin', 'new.bin', 'hooked.bin'].map(place.read)).toEqual(['old\n', 'new\n', 'hooked\n']);
  expect(place.git('show', 'HEAD:new.bin')).toContain('git-lfs');
  expect([place.git('status', '--porcelain'), place.git('lfs', 'fsck')]).toEqual(['', 'Git LFS fsck OK']);
  expect(settingsOf(place)).toEqual(before);
});

test('git-crypt files are readable in the lane, and a new one lands encrypted', async () => {
  const place = withProgram('git-crypt', requires('git-crypt'), {});
  run(
    place,
    'git-crypt init; echo "*.private filter=git-crypt diff=git-crypt" > .gitattributes; echo old > old.private',
  );
  place.commit();
  const key = readFileSync(place.path('.git/git-crypt/keys/default'));
  const { workspace, lane, build, read, shell } = await open(place);
  expect([read('old.private'), await lane.isTouched(), shell('git status --porcelain')]).toEqual(['old\n', false, '']);

  const commit = await build(
    'rm -r .git/git-crypt; git config --remove-section filter.git-crypt; echo new > new.private',
  );
  expect(await workspace.land(commit)).toEqual({ kind: 'landed' });
  expect([place.read('new.private'), place.git('status', '--porcelain')]).toEqual(['new\n', '']);
  expect(place.git('cat-file', 'blob', 'HEAD:new.private')).toMatch(/^\0GITCRYPT\0/);
  expect(readFileSync(place.path('.git/git-crypt/keys/default'))).toEqual(key);
});

test("setup may update submodules, and nothing in one reaches the user's clone of it", async () => {
  const [library, place] = [repository({ 'lib.txt': 'library' }), repository({ 'a.txt': '' })];
  place.git('config', '--global', 'protocol.file.allow', 'always');
  for (const name of ['filled', 'empty']) place.git('submodule', 'add', '-q', library.root, name);
  place.commit();
  place.git('submodule', 'deinit', 'empty');
  const config = place.read('.git/config');
  const { lane, shell, read, build, paths } = await open(place);
  expect(existsSync(join(lane.directory, 'empty/lib.txt'))).toBe(false);
  shell('git submodule -q update --init');
  await lane.markSetUp('install');

  expect(await paths(await build('touch c.txt'))).toEqual(['c.txt']);
  expect([read('filled/lib.txt'), read('empty/lib.txt'), place.read('.git/config')]).toEqual([
    'library',
    'library',
    config,
  ]);
  for (const name of ['filled', 'empty'])
    expect(() => shell(`git -C ${name} push origin HEAD:refs/heads/pushed`)).toThrow('pushing-is-off');
});
