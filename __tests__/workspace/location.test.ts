import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openWorkspace } from '../../source/workspace/open-workspace.ts';
import { repository, scratch } from '../support/scratch.ts';
import { enter, open, optionsFor, projectIn } from './fixture.ts';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' };

test.each([
  [undefined, false, 'home/harness-lanes'],
  [undefined, true, 'xdg/harness-lanes'],
  ['~/mine', true, 'home/mine'],
  ['../beside', false, 'beside'],
])('with lanes_dir %s and XDG_STATE_HOME %s, lanes are in %s', async (lanesDir, hasXdg, expected) => {
  const place = repository(FILES);
  if (hasXdg) place.env.XDG_STATE_HOME = `${place.base}/xdg`;
  const { workspace, lane } = await open(place, { lanesDir });
  expect(lane.directory).toBe(`${place.base}/${expected}/state/lane-1`);
  await workspace.removeLanes();
  expect(readdirSync(`${place.base}/${expected}`)).toEqual([]);
});

test.each(['.', 'lanes', '../link/lanes'])('lanes_dir %s is refused, being inside the project', async (lanesDir) => {
  const place = repository(FILES);
  symlinkSync(place.root, place.path('../link'));
  await expect(open(place, { lanesDir })).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(`lanes_dir is ${lanesDir}, which is inside ${place.root}`),
  });
});

test('a repository that holds all of HOME does not see the lanes', async () => {
  const place = repository(FILES, { folder: 'home' });
  await open(place);
  expect(place.git('status', '--porcelain')).toBe('');
});

test('a change of lanes_dir loses no unsaved work and leaves no lane behind', async () => {
  const place = repository(FILES);
  const { project, workspace, base, shell, paths } = await open(place, { lanesDir: '~/old' });
  await workspace.lane(2).checkOut(base);
  shell('echo unsaved > a.txt; rm b.txt');

  const later = await openWorkspace(project, optionsFor(project, { lanesDir: '~/new' }));
  const lane = later.lane(1);
  const saved = await lane.save(base, 'draft');
  expect(await paths(saved)).toEqual(['a.txt', 'b.txt']);
  await lane.checkOut(saved);
  expect(shell('pwd; cat a.txt', lane.directory)).toBe(`${place.home}/new/state/lane-1\nunsaved`);
  await later.removeLanes();
  expect(['old', 'new'].flatMap((name) => readdirSync(`${place.home}/${name}`))).toEqual([]);
});

test('folders beside the checkout that a manifest names are found from a lane, and outlive it', async () => {
  const place = repository({
    'web/package.json': { dependencies: { lib: 'file:../../my lib', inner: 'file:../inner' } },
    'go.mod': 'replace example.com/tool => ../tools/one\n',
    '../my lib/index.js': 'lib',
    '../tools/one/go.mod': 'tool',
    '../unrelated/file': '',
  });
  const { workspace, read, has } = await open(place);
  expect([read('../my lib/index.js'), read('../tools/one/go.mod'), has('../unrelated')]).toEqual([
    'lib',
    'tool',
    false,
  ]);
  await workspace.removeLanes();
  expect([readdirSync(`${place.home}/harness-lanes`), place.read('../my lib/index.js')]).toEqual([[], 'lib']);
});

describe('a lane that version 0.1 left', () => {
  /** Lays out a worktree, our index and its state as that version did, and then plays a turn that is cut short. */
  function leave(place, folder, commit, script, git = 'git') {
    const [top, notes] = ['lanes', 'lane-notes'].map((name) => `${place.base}/state/${name}/${folder}`);
    const tree = execFileSync('sh', ['-c', `${git} rev-parse ${commit}^{tree}`], {
      cwd: place.root,
      env: place.env,
      encoding: 'utf8',
    }).trim();
    place.write({ [`${notes}/lane.json`]: { commit, tree, setup: null, placed: {}, generated: {}, ignored: {} } });
    const steps = `${git} worktree add -q --detach ${top} ${commit}; cd ${top}; GIT_INDEX_FILE=${notes}/index git reset -q; ${script}`;
    execFileSync('sh', ['-ec', steps], { cwd: place.root, env: place.env });
    return top;
  }
  const EDITS = 'echo unsaved > a.txt; git commit -qam hers; rm b.txt; touch new.txt';
  const reopen = (place) => openWorkspace(projectIn(enter(place)), optionsFor(place));
  const pathsOf = async (workspace, base, name) =>
    (await workspace.changedFiles(base, await workspace.lane(name).save(base, 'draft'))).map(({ path }) => path);

  test('is taken over with its work, and git forgets it', async () => {
    const place = repository(FILES);
    const base = place.git('rev-parse', 'HEAD');
    place.git('worktree', 'add', '-q', '../theirs');
    leave(place, 'lane-1', base, EDITS);
    const byHand = leave(place, 'for-f1', base, 'echo mine > c.txt');
    rmSync(leave(place, 'lane-2', base, ':'), { recursive: true });
    const aside = leave(place, 'lane-3', base, 'touch aside.txt; rm .git');
    renameSync(aside, `${aside}.aside`);

    const workspace = await reopen(place);
    expect(place.git('worktree', 'list').split('\n')).toEqual([
      expect.stringContaining('project'),
      expect.stringContaining('theirs'),
    ]);
    expect(workspace.lane('f1').directory).toBe(byHand);
    expect(place.git('-C', byHand, 'status', '--porcelain')).toBe(' M c.txt');
    expect(await pathsOf(workspace, base, 1)).toEqual(['a.txt', 'b.txt', 'new.txt']);
    expect(await pathsOf(await reopen(place), base, 'f1')).toEqual(['c.txt']);
    expect(await pathsOf(workspace, base, 3)).toEqual(['aside.txt']);

    await workspace.lane(1).checkOut(base);
    expect(workspace.lane(1).directory).toBe(`${place.home}/harness-lanes/state/lane-1`);
    await workspace.removeLanes();
    await workspace.removeLanes('f1');
    expect(existsSync(`${place.base}/state/lanes`)).toBe(false);
  });

  test('is taken over from a snapshot history', async () => {
    const place = scratch(FILES);
    const base = await (await reopen(place)).head();
    leave(place, 'lane-1', base, EDITS, `git --git-dir=${place.base}/state/snapshot.git`);
    expect(await pathsOf(await reopen(place), base, 1)).toEqual(['a.txt', 'b.txt', 'new.txt']);
    expect(readdirSync(`${place.base}/state/snapshot.git/worktrees`)).toEqual([]);
  });

  test('is taken over with a submodule that setup cloned', async () => {
    const [library, place] = [repository({ 'lib.txt': '' }), repository(FILES)];
    place.git('config', '--global', 'protocol.file.allow', 'always');
    place.git('submodule', 'add', '-q', library.root, 'lib');
    place.commit();
    const base = place.git('rev-parse', 'HEAD');
    leave(place, 'lane-1', base, `git submodule -q update --init; ${EDITS}`);
    expect(await pathsOf(await reopen(place), base, 1)).toEqual(['a.txt', 'b.txt', 'new.txt']);
  });
});
