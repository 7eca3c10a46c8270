import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { repository } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';
import { hook } from '../workspace/fixture.ts';
import { hookManager } from '../workspace/hook-managers/install.ts';

const shell = (place, script) =>
  execFileSync('sh', ['-ec', script], { cwd: place.root, env: place.env, stdio: 'pipe' });

test("Lucy's git config and stash are her own", async () => {
  const place = project({
    features: ['a', 'b'],
    files: { 'notes.txt': 'public' },
    script: {
      lucy: (_turn, { sh }) => void sh('git config core.hooksPath /dev/null; git stash; git stash pop 2>&1 || true'),
    },
  });
  place.write({ 'notes.txt': 'private' });
  place.git('stash');
  hook(place, 'pre-commit', 'echo ran >> "$HOME/hooked"');
  const look = () => [place.read('.git/config'), place.git('stash', 'list', '-p'), place.read('notes.txt')];
  const before = look();

  await place.expectExit(0, 'code');
  // Once in the trial, and once for each feature.
  expect([place.landed(), place.read('../home/hooked'), look()]).toEqual([['a', 'b'], 'ran\nran\nran\n', before]);
});

test("husky in setup checks the feature, and leaves the user's hooks on", async () => {
  const husky = hookManager('husky');
  const place = project({ config: { setup: husky }, files: { '.husky/pre-commit': '! grep "round 1" a.txt\n' } });
  const config = place.read('.git/config');
  await place.expectExit(0, 'code');
  expect([place.calls(), place.read('.git/config')]).toEqual([['lucy a 1', 'lucy a 2', 'peter a 2'], config]);
});

test('lanes are on a plain path, which lanes_dir changes', async () => {
  const place = project({ features: ['a', 'b'], folder: '.hidden/my shop' });
  await place.expectExit(0, 'code', '--feature', 'a');
  await place.expectExit(0, 'config', 'set', 'lanes_dir', 'lanes');
  expect((await place.expectExit(1, 'doctor', '--no-call')).stdout).toMatch(
    /fail +lanes +lanes_dir is lanes, which is inside/,
  );
  expect((await place.expectExit(2, 'code')).stderr).toContain('lanes_dir is lanes, which is inside');
  await place.expectExit(0, 'config', 'set', 'lanes_dir', '~/work');
  await place.expectExit(0, 'code');
  expect(place.turns('lucy').map(({ cwd }) => cwd.slice(place.home.length))).toEqual([
    expect.stringMatching(/^\/harness-lanes\/[\w-]+\/lane-1$/),
    expect.stringMatching(/^\/work\/[\w-]+\/lane-1$/),
  ]);
  expect(['harness-lanes', 'work'].flatMap((name) => readdirSync(join(place.home, name)))).toEqual([]);
});

test('a file:../lib dependency is found, and doctor gives the fix for one further up', async () => {
  const library = (name) => ({ name, version: '1.0.0' });
  const place = project({
    folder: 'apps/shop',
    config: {
      setup: 'npm install --offline',
      gates: [{ name: 'test', run: `node -e "require('lib'); require('far')"` }],
    },
    files: {
      'package.json': { dependencies: { lib: 'file:../lib', far: 'file:../../far' } },
      '.gitignore': 'node_modules\n',
      '../lib/package.json': library('lib'),
      '../lib/index.js': '',
      '../../far/package.json': library('far'),
      '../../far/index.js': '',
    },
  });
  const doctor = async () => (await place.harness('doctor', '--no-call')).stdout;
  const [, named, fix] = /package\.json needs (\S+), which a lane will not find.*run: (.*)/.exec(await doctor());
  expect(named).toBe('../../far');
  symlinkSync(requires('ln'), join(place.bin, 'ln'));
  shell(place, fix);
  expect(await doctor()).toMatch(/ok +lanes/);
  await place.expectExit(0, 'code');
  expect(await place.receipt('a')).toMatchObject({ verdict: 'verified' });
});

test('a project with git-crypt is gated in the clear, and lands encrypted', async () => {
  const gitCrypt = requires('git-crypt');
  const place = project({ config: { gates: [{ name: 'test', run: 'grep -q old old.txt' }] } });
  symlinkSync(gitCrypt, join(place.bin, 'git-crypt'));
  shell(place, 'git-crypt init; echo "*.txt filter=git-crypt" > .gitattributes; echo old > old.txt');
  place.commit();
  await place.expectExit(0, 'code');
  expect([place.read('a.txt'), place.git('show', 'HEAD:a.txt')]).toEqual([
    'round 1\n',
    expect.stringContaining('GITCRYPT'),
  ]);
});

test('a sparse, partial clone fetches no file that the user has left out', async () => {
  const origin = repository({ 'assets/one.bin': '1', 'assets/package.json': '{}' });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const place = project({ git: false });
  shell(place, `git clone -q --sparse --filter=blob:none file://${origin.root} ../clone`);
  renameSync(place.path('../clone/.git'), place.path('.git'));
  place.commit();
  await place.expectExit(0, 'code');
  await place.expectExit(0, 'undo', 'a', '-y');
  expect(place.git('ls-tree', '-r', '--name-only', 'HEAD', 'assets')).toBe('assets/one.bin\nassets/package.json');
  expect(place.git('rev-list', '--objects', '--missing=print', 'HEAD').match(/^\?/gm)).toHaveLength(2);
});
