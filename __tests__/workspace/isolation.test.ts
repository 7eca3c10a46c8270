import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository, scratch } from '../support/scratch.ts';
import { hook, open } from './fixture.ts';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' };

/** Every file of a git directory, less its objects. */
function contentsOf(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => !file.includes('/objects/'));
  return Object.fromEntries(files.map((file) => [file, readFileSync(file, 'latin1')]));
}

const MESS = `git config user.name Lucy; git config core.hooksPath /dev/null; git config commit.gpgSign true
  hooks=$(git rev-parse --git-common-dir)/hooks; rm -f $hooks/commit-msg; echo 'exit 1' > $hooks/pre-commit
  echo c.txt >> $(git rev-parse --git-common-dir)/info/exclude
  git branch hers; git branch -f main; git tag hers-1; git remote add hers /nowhere; git worktree add -q --detach ../extra
  git stash clear; echo junk > b.txt; git stash -q; git gc -q --prune=now; touch c.txt`;

test("what an agent does with git reaches neither the user's repository, nor our commit, nor the next feature", async () => {
  const place = repository(FILES);
  hook(place, 'commit-msg', 'echo "Hooked: yes" >> "$1"');
  place.write({ 'a.txt': 'private' });
  place.git('stash');
  const before = contentsOf(place.path('.git'));
  const { build, paths, lane, shell } = await open(place);
  const look = () =>
    shell('git config --list; git for-each-ref; git stash list; git worktree list | grep -c .; ls .git/hooks');
  const fresh = look();

  const commit = await build(MESS);
  expect(await paths(commit)).toEqual(['c.txt']);
  expect(place.git('log', '-1', '--format=%an %cn %(trailers:key=Hooked,separator=)', commit)).toBe(
    'Test Test Hooked: yes',
  );
  expect(contentsOf(place.path('.git'))).toEqual(before);
  place.git('fsck', '--strict');
  await lane.checkOut(commit);
  expect(look()).toBe(fresh);
});

test('the lanes of a snapshot are as isolated', async () => {
  const { project, build, paths } = await open(scratch(FILES));
  const before = contentsOf(join(project.home, 'snapshot.git'));
  expect(await paths(await build(MESS.replace('branch -f main', 'branch -D snapshot')))).toEqual(['c.txt']);
  expect(contentsOf(join(project.home, 'snapshot.git'))).toEqual(before);
});

test('a turn that was cut short finds its stash again, and another feature does not', async () => {
  const { lane, base, shell, reopen } = await open(repository(FILES));
  shell('echo work > a.txt; git stash -q');
  const saved = await lane.save(base, 'draft');
  await (await reopen()).lane(1).checkOut(saved);
  expect(shell('git stash apply -q; cat a.txt')).toBe('work');
  await lane.checkOut(base);
  expect(shell('git stash list')).toBe('');
});

test('pushing is off for every remote, and fetching works', async () => {
  const place = repository(FILES);
  const remote = place.path('../remote.git');
  place.git('clone', '-q', '--bare', '.', remote);
  place.git('remote', 'add', 'origin', '../remote.git');
  for (const name of ['local', 'global']) {
    place.git('remote', 'add', name, '/nowhere');
    place.git('config', `--${name}`, `remote.${name}.pushurl`, `file://${remote}`);
  }
  const { shell } = await open(place);
  shell(`git remote add hers ${remote}`);
  for (const to of ['origin', 'local', 'global', 'hers', remote, place.root])
    expect(() => shell(`git push ${to} HEAD:refs/heads/pushed`)).toThrow('pushing-is-off');
  expect(place.git('ls-remote', 'origin') + place.git('branch')).not.toContain('pushed');
  expect(shell('git fetch -q origin; git log --format=%s origin/main')).toBe('Start');
});

describe("the user's settings", () => {
  test.each([
    ['gitdir', (place) => `gitdir:${place.root}/`],
    ['onbranch', () => 'onbranch:main'],
    ['hasconfig', () => 'hasconfig:remote.*.url:/work/**'],
  ])('apply through includeIf %s', async (_, condition) => {
    const place = repository({ ...FILES, '.gitattributes': '*.loud filter=loud\n' });
    place.git('remote', 'add', 'origin', '/work/shop');
    place.write({
      '../home/work':
        '[user]\nemail = work@example.com\n[core]\nhooksPath = ~/hooks\n[filter "loud"]\nclean = tr a-z A-Z\n',
      '../home/other': '[user]\nemail = other@example.com\n',
      '../home/hooks/text': 'Hooked: yes\n',
    });
    hook(place, 'commit-msg', 'cat "$(dirname "$0")/text" >> "$1"', '../home/hooks');
    place.git('config', '--global', `includeIf.${condition(place)}.path`, 'work');
    place.git('config', '--global', 'includeIf.gitdir:~/.path', 'other');
    const { build } = await open(place);
    const commit = await build('echo quiet > x.loud; echo broken > "$(git rev-parse --git-path hooks)/commit-msg"');
    expect(place.git('log', '-1', '--format=%ae %(trailers:key=Hooked,separator=)', commit)).toBe(
      'work@example.com Hooked: yes',
    );
    expect(place.git('show', `${commit}:x.loud`)).toBe('QUIET');
  });

  test('sign the commit, whatever the agent has set', async () => {
    const place = repository(FILES);
    const signer = 'cat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "signed with $3"';
    hook(place, 'signer', signer, '../bin');
    place.write({
      '.git/config': `${place.read('.git/config')}[commit]\ngpgSign\n[gpg]\nprogram = signer\n[user]\nsigningKey = theirs\n`,
    });
    const { build } = await open(place);
    const commit = await build('touch c.txt; git config user.signingKey hers; git config commit.gpgSign false');
    expect(place.git('cat-file', 'commit', commit)).toContain('gpgsig signed with theirs');
  });

  test('keep odd text, and count no credential helper twice', async () => {
    const place = repository(FILES);
    const odd = ' "a" \\ #;\n\t解析 ';
    place.git('config', 'odd.sub.with "quote\\.key', odd);
    place.git('config', '--global', 'credential.helper', '!echo asked >> "$HOME/asked" #');
    const { shell } = await open(place);
    expect(shell(`git config 'odd.sub.with "quote\\.key'; echo end`)).toBe(`${odd}\nend`);
    shell('echo url=https://example.invalid | git credential reject');
    expect(place.read('../home/asked')).toBe('asked\n');
  });

  test('stay fresh, with their branches, tags, ignore rules and attributes', async () => {
    const place = repository(FILES);
    place.git('tag', 'gone');
    const { lane, base, shell, build, paths } = await open(place);
    place.git('tag', '-d', 'gone');
    place.git('tag', '-am', 'One', 'v1');
    place.git('update-ref', 'refs/remotes/origin/main', base);
    place.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
    place.git('config', 'user.name', 'Renamed');
    place.write({ '.git/info/exclude': 'mine\n', '.git/info/attributes': 'a.txt marked\n' });
    await lane.checkOut(base);
    const asked =
      'git tag; git describe; git diff origin/main main; git rev-parse --abbrev-ref origin/HEAD; git config user.name; git check-attr marked a.txt';
    expect(shell(asked).split('\n')).toEqual(['v1', 'v1', 'origin/main', 'Renamed', 'a.txt: marked: set']);
    expect(await paths(await build('touch mine c.txt'))).toEqual(['c.txt']);
  });

  test('run a linked hook, which nothing in the lane can write through', async () => {
    const place = repository(FILES);
    hook(place, 'check', 'echo refused; exit 1', '../scripts');
    symlinkSync(place.path('../scripts/check'), place.path('.git/hooks/pre-commit'));
    const { build } = await open(place);
    await expect(build('echo "exit 0" > .git/hooks/pre-commit; touch c.txt')).rejects.toThrow('refused');
  });

  test('come from their own worktree, in a repository of SHA-256', async () => {
    const place = scratch();
    execFileSync(
      'sh',
      [
        '-ec',
        'git init -q --object-format=sha256 ../main; cd ../main; git commit -q --allow-empty -m Start; git worktree add -q ../project',
      ],
      { cwd: place.root, env: place.env },
    );
    place.git('config', 'extensions.worktreeConfig', 'true');
    place.git('config', '--worktree', 'user.name', 'Here');
    hook(place, 'pre-commit', 'echo neat > c.txt; git add c.txt', '../main/.git/hooks');
    const { workspace, build } = await open(place);
    expect(await workspace.land(await build('touch c.txt'))).toEqual({ kind: 'landed' });
    expect([place.git('log', '-1', '--format=%an'), place.read('c.txt')]).toEqual(['Here', 'neat\n']);
  });
});

test('what setup does with git stays in the lane, until setup must run again', async () => {
  const place = repository({ ...FILES, 'shared.config': '[alias]\nhello = !echo hello\n' });
  const { lane, base, shell, build, paths } = await open(place);
  shell(`git config include.path ../shared.config; git config filter.loud.clean 'tr a-z A-Z'; git tag fetched
    mkdir -p .git/info; echo '*.loud filter=loud' > .git/info/attributes; echo built >> .git/info/exclude`);
  await lane.markSetUp('install');
  const commit = await build(
    'git config --remove-section filter.loud; git tag -d fetched; touch built; echo quiet > x.loud',
  );
  expect([await paths(commit), place.git('show', `${commit}:x.loud`)]).toEqual([['x.loud'], 'QUIET']);
  await lane.checkOut(base);
  expect(shell('git hello; git tag')).toBe('hello\nfetched');
  expect(await lane.needsSetup('other')).toBe(true);
  expect(shell('git config filter.loud.clean || git tag')).toBe('');
});

describe("after the user's gc has taken what a lane borrowed", () => {
  async function pruned() {
    const place = repository(FILES);
    const opened = await open(place);
    const dropped = await opened.build('mkdir d; echo first > d/x.txt; echo first > a.txt');
    const prune = () => {
      place.git('gc', '-q', '--prune=now');
      expect(() => place.git('cat-file', '-e', dropped)).toThrow();
    };
    return { ...opened, place, prune };
  }

  test('it is rebuilt', async () => {
    const { prune, lane, base, shell, has } = await pruned();
    prune();
    await lane.checkOut(base);
    expect([shell('git status --porcelain; git log --format=%s; cat a.txt'), has('d')]).toEqual(['Start\na', false]);
  });

  test('its unsaved work is saved whole', async () => {
    const { place, prune, lane, base, shell, paths } = await pruned();
    shell('rm b.txt');
    prune();
    const saved = await lane.save(base, 'draft');
    expect([await paths(saved), place.git('show', `${saved}:d/x.txt`)]).toEqual([
      ['a.txt', 'b.txt', 'd/x.txt'],
      'first',
    ]);
    place.git('fsck', '--strict', saved);
  });
});

describe('a clone', () => {
  const TREE = { 'app/a.txt': 'app\n', 'assets/1.bin': 'one', 'assets/2.bin': 'two', 'features.json': '{}' };

  function cloned(...flags) {
    const origin = repository(TREE);
    origin.git('config', 'uploadpack.allowFilter', 'true');
    origin.commit('Second');
    const place = scratch();
    place.git('clone', '-q', ...flags, `file://${origin.root}`, '.');
    if (flags.includes('--sparse')) place.git('sparse-checkout', 'set', '--sparse-index', 'app');
    hook(place, 'pre-commit', 'echo hooked > app/hooked.txt; git add app');
    return place;
  }

  test.each([
    [['--depth=1'], true, 0],
    [['--sparse'], true, 0],
    [['--filter=blob:none'], true, 0],
    [['--sparse', '--filter=blob:none', '--depth=1'], false, 2],
  ])('made with %j lands a feature', async (flags, isWhole, unfetched) => {
    const place = cloned(...flags);
    const { workspace, lane, base, build, has, shell } = await open(place);
    expect([has('assets/1.bin'), await lane.isTouched()]).toEqual([isWhole, false]);
    const commit = await build('git log; echo more >> app/a.txt; echo x > features.json; mkdir new; touch new/file');
    place.git('commit', '-qn', '--allow-empty', '-m', 'Theirs');
    const onto = await workspace.head();
    expect(await workspace.land((await lane.rebase(commit, base, onto)).commit)).toEqual({ kind: 'landed' });
    expect(place.git('diff', '--name-status', '--no-renames', onto, 'HEAD')).toBe(
      'M\tapp/a.txt\nA\tapp/hooked.txt\nA\tnew/file',
    );
    expect(place.git('rev-list', '--objects', '--missing=print', 'HEAD').match(/^\?/gm) ?? []).toHaveLength(unfetched);
    expect(shell('git count-objects -v')).toContain('in-pack: 0');
  });

  test('that is sparse and partial gives the lane what the user adds to it', async () => {
    const place = cloned('--sparse', '--filter=blob:none');
    const { lane, base, read, shell } = await open(place);
    expect(shell('git show HEAD:assets/2.bin')).toBe('two');
    place.git('sparse-checkout', 'add', 'assets');
    await lane.checkOut(base);
    expect(read('assets/1.bin')).toBe('one');
  });
});
