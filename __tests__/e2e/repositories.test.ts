import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { repository } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';

const waits = {
  async lucy(_turn, { mark, until }) {
    mark('working');
    await until('go');
  },
};

function addHook(place, name, script) {
  place.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(place.path(`.git/hooks/${name}`), 0o755);
}

/** Runs `code`, with something happening in the middle of Lucy's first turn. */
async function codeWhile(place, happening) {
  const run = place.start('code');
  await place.reached('working');
  happening();
  place.release('go');
  return run;
}

describe.each(['false', 'true'])("the user's work, with merge.autoStash %s", (autoStash) => {
  test('survives a landing, whether dirty, staged, deleted, untracked or ignored', async () => {
    const place = project({ files: { '.gitignore': '*.log\n', dirty: '1', staged: '1', deleted: '1' } });
    place.git('config', 'merge.autoStash', autoStash);
    place.write({ staged: '2' });
    place.git('add', 'staged');
    const mine = { dirty: '2', staged: '3', untracked: '2', 'ignored.log': '2' };
    place.write(mine);
    rmSync(place.path('deleted'));
    const status = place.git('status', '--porcelain');

    await place.expectExit(0, 'code');
    expect(place.git('status', '--porcelain')).toBe(status);
    for (const [file, text] of Object.entries(mine)) expect(place.read(file)).toBe(text);
    expect(place.git('show', ':staged')).toBe('2');
    expect(place.git('diff', '--name-only', 'HEAD~2', 'HEAD')).toBe('a.txt\nfeatures.json\nprogress.md');
    expect(place.git('stash', 'list')).toBe('');
  });

  test.each([
    ['dirty', { 'a.txt': 'old' }, (place) => place.write({ 'a.txt': 'mine' })],
    ['deleted', { 'a.txt': 'old' }, (place) => rmSync(place.path('a.txt'))],
    ['ignored', { '.gitignore': 'a.txt\n' }, (place) => place.write({ 'a.txt': 'mine' })],
  ])('holds up a feature that changes a file of theirs that is %s', async (_name, files, edit) => {
    const place = project({ files, script: { lucy: (_turn, { write }) => write('.gitignore', '') } });
    place.git('config', 'merge.autoStash', autoStash);
    edit(place);
    const theirs = () => existsSync(place.path('a.txt')) && place.read('a.txt');
    const before = theirs();

    expect((await place.expectExit(3, 'code', '--no-checkpoint')).stderr).toMatch(/a cannot land yet[\s\S]*a\.txt/);
    expect(theirs()).toBe(before);
    expect([place.landed(), place.statuses()]).toEqual([[], { a: 'in_progress' }]);
    expect(place.git('stash', 'list')).toBe('');
  });
});

test('a merge that fails is no success, and the feature lands once the cause is gone', async () => {
  const place = project();
  addHook(place, 'reference-transaction', 'test "$1" != prepared || ! grep -q refs/heads/main');
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect(await place.receipt('a')).toMatchObject({ status: 'in_progress', commit: null });
  expect(place.landed()).toEqual([]);

  rmSync(place.path('.git/hooks/reference-transaction'));
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect([place.landed(), place.calls()]).toEqual([['a'], ['lucy a 1', 'peter a 1']]);
  expect(place.git('status', '--porcelain')).toBe('');
});

test('a commit that the user makes during a turn is kept, and gated with the feature', async () => {
  const place = project({ script: waits, config: { gates: [{ name: 'list', run: 'ls > "$HOME/gated"' }] } });
  const { exitCode } = await codeWhile(place, () => {
    place.write({ 'mine.js': '' });
    place.commit('Mine');
  });
  expect(exitCode).toBe(0);
  expect(place.git('log', '--format=%s')).toBe('chore: update the board\nfeat: Feature a\nMine\nStart');
  expect(place.read('../home/gated')).toMatch(/a\.txt[\s\S]*mine\.js/);
});

test('a commit that changes only the board costs no second run of the gates', async () => {
  const place = project({ script: waits, config: { gates: [{ name: 'count', run: 'echo ran >> "$HOME/gated"' }] } });
  const { exitCode } = await codeWhile(place, () => place.commit('Save the board'));
  expect(exitCode).toBe(0);
  expect(place.git('log', '--format=%s', 'HEAD~')).toBe('feat: Feature a\nSave the board\nStart');
  expect(place.read('../home/gated')).toBe('ran\n');
});

test('when the user switches branch, nothing lands until they are back', async () => {
  const place = project({ script: waits });
  const { exitCode, stderr } = await codeWhile(place, () => place.git('switch', '-qc', 'spike'));
  expect(exitCode).toBe(3);
  expect(stderr).toContain('Your checkout has left main');
  expect(place.git('log', '--format=%s', 'main', 'spike')).toBe('Start');

  place.git('switch', '-q', 'main');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect([place.landed('main'), place.landed('spike')]).toEqual([['a'], []]);
});

test('a lane that is deleted between runs is made again, with its work', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  rmSync(place.turns('lucy')[0].cwd, { recursive: true });
  await place.expectExit(0, 'revise', 'Once more');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.read('a.txt')).toBe('round 2\n');
  expect(place.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a lane that is deleted during a turn does not land as an empty feature', async () => {
  const place = project({ script: waits, files: { 'kept.js': '' } });
  const { exitCode } = await codeWhile(place, () => rmSync(place.turns('lucy')[0].cwd, { recursive: true }));
  expect(exitCode).toBe(0);
  expect(place.git('diff', '--name-status', 'HEAD~2', 'HEAD~1')).toBe('A\ta.txt\nM\tfeatures.json');
});

test('a hook that fails goes to Lucy, and what a hook rewrites is gated and lands', async () => {
  const place = project({
    config: { gates: [{ name: 'tidy', run: '! grep -s round a.txt' }] },
  });
  const hook = [
    'grep -q "round 1" a.txt && echo "No first drafts" && exit 1',
    'grep -q round a.txt && echo tidy > a.txt && exit 1',
    'exit 0',
  ];
  addHook(place, 'pre-commit', hook.join('\n'));
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2']);
  expect(place.turns('lucy')[1].prompt).toContain('No first drafts');
  expect(place.read('a.txt')).toBe('tidy\n');
});

test('a project in a subfolder, under paths with spaces and CJK, keeps to its folder', async () => {
  const place = project({
    folder: 'mono repo/应用/web shop',
    git: false,
    files: { '../../shared.js': 'theirs' },
    script: {
      lucy({ round }, { write }) {
        write('../../shared.js', round === 1 ? 'changed' : 'theirs');
        write('源 码/购物车.js', '');
      },
    },
    config: { gates: [{ name: 'here', run: 'test -e harness.yaml && test -e ../../shared.js' }] },
  });
  place.git('init', '-q', '../..');
  place.commit();
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt).toContain('../../shared.js is outside the project');
  expect((await place.receipt('a')).measured.files.map(({ path }) => path)).toEqual(['a.txt', '源 码/购物车.js']);
  expect(place.git('status', '--porcelain')).toBe('');

  await place.expectExit(0, 'undo', 'a', '-y');
  expect(existsSync(place.path('源 码'))).toBe(false);
});

test('a lane has the submodules, and Lucy may not move one', async () => {
  const library = repository({ 'index.js': '' });
  const place = project({
    config: { gates: [{ name: 'test', run: 'test -e library/index.js' }] },
    script: {
      lucy: ({ round }, { sh }) =>
        void (round === 1
          ? sh('git -C library commit -q --allow-empty -m Moved')
          : sh('git -C library checkout -q HEAD~')),
    },
  });
  place.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'library');
  place.commit('Add the library');
  rmSync(library.root, { recursive: true });
  const pointer = place.git('rev-parse', 'HEAD:library');

  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt).toContain('library is a submodule');
  expect([place.landed(), place.git('rev-parse', 'HEAD:library')]).toEqual([['a'], pointer]);
  expect(place.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test("a Python lane tests its own code, though the checkout's environment is active", async () => {
  const python = execFileSync(requires('python3'), ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).trim();
  // An editable install is this .pth file. Writing it by hand needs no index.
  const setup = `"${python}" -m venv --without-pip .venv; for site in .venv/lib/*/site-packages; do echo "$PWD/src" > "$site/shop.pth"; done`;
  const place = project({
    files: { 'pyproject.toml': '', '.gitignore': '.venv\n__pycache__\n', 'src/shop.py': 'WORKS = True\n' },
    config: { setup, gates: [{ name: 'test', run: 'python -c "import shop; assert shop.WORKS"' }] },
    script: { lucy: ({ round }, { write }) => write('src/shop.py', round === 1 ? 'WORKS = False\n' : 'WORKS = 2\n') },
  });
  execFileSync('sh', ['-c', setup], { cwd: place.root, env: place.env });
  Object.assign(place.env, { VIRTUAL_ENV: place.path('.venv'), PATH: `${place.path('.venv/bin')}:${place.bin}` });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2']);
  expect(place.turns('lucy')[1].prompt).toContain('AssertionError');
});

test('an edit by hand to a feature that is ready to land is gated and reviewed first', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  expect((await place.expectExit(2, 'open', 'a')).stderr).toContain('no work that is waiting');
  await place.expectExit(3, 'code');
  place.write({ '../shell': '#!/bin/sh\necho mine > a.txt\n' });
  chmodSync(place.path('../shell'), 0o755);
  place.env.SHELL = place.path('../shell');
  await place.expectExit(0, 'open', 'a');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  expect(place.read('a.txt')).toBe('mine\n');
  expect((await place.receipt('a')).measured.gates[0].tree).toBe(place.git('rev-parse', 'HEAD~^{tree}'));
});

test('an agent that is installed inside the checkout is found from a lane', async () => {
  const place = project({
    files: { '.gitignore': 'tools/' },
    config: { providers: { scripted: { command: ['mine'] } } },
  });
  place.write({ 'tools/mine': `#!/bin/sh\nexec ${place.command.map((word) => `'${word}'`).join(' ')}\n` });
  chmodSync(place.path('tools/mine'), 0o755);
  place.env.PATH += `:${place.path('tools')}`;
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['a']);
});

test("a commit hook, which runs Lucy's code, sees no provider's credential, and its output is redacted", async () => {
  const place = project();
  Object.assign(place.env, { OPENAI_API_KEY: 'dummy-provider-key', DEPLOY_TOKEN: 'dummy-deploy-token' });
  addHook(place, 'pre-commit', 'env > "$HOME/seen"; ! grep -q "round 1" a.txt || { echo "$DEPLOY_TOKEN"; exit 1; }');
  await place.expectExit(0, 'code');
  expect(place.read('../home/seen')).toContain('DEPLOY_TOKEN');
  expect(place.read('../home/seen')).not.toContain('dummy-provider-key');
  expect(place.turns('lucy')[1].prompt).toContain('[redacted]');
  expect(place.filesWith('dummy-deploy-token')).toEqual([]);
});
