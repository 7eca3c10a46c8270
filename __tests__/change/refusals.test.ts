import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inProcess } from '../simulation/scripted/commands.ts';
import { repository as realRepository } from '../support/scratch.ts';
import { change, outside, planOf, remove, replace, treeOf, write } from './support.ts';

/** These are rules, so they need no program of their own. */
const repository = (files = {}) => inProcess(realRepository(files));

const LATIN = Buffer.from('caf\xe9', 'latin1');
const edit = replace('src/a.txt', 'a a b', 'b', 'c');

function project() {
  const files = { 'src/a.txt': 'a a b', 'latin.txt': LATIN, 'dirty.txt': 'a', 'staged.txt': 'a', '../away/a.txt': 'a' };
  const place = repository({ ...files, 'harness.yaml': { policy: { protected: ['ci'] } } });
  symlinkSync('../away', place.path('link'));
  symlinkSync('src/a.txt', place.path('alias.txt'));
  symlinkSync('nowhere', place.path('dangling.txt'));
  place.commit();
  place.write({ 'dirty.txt': 'b', 'staged.txt': 'b', 'untracked/a.txt': 'b' });
  place.git('add', 'staged.txt');
  return place;
}

test.each([
  [[{ ...edit, expectedSha256: '0'.repeat(64) }], /src\/a.txt has a hash mismatch: expected SHA-256 0+, found \w{64}/],
  [[{ ...edit, expectedSha256: null }], /src\/a.txt has no expectedSha256/],
  [[{ ...edit, oldText: 'a' }], /src\/a.txt: replacement 1 expected 1 occurrence of its oldText, and found 2/],
  [[{ ...edit, oldText: '' }], /src\/a.txt: replacement 1 has an empty oldText/],
  [[{ ...edit, path: 'none.txt' }], /none.txt does not exist/],
  [[replace('latin.txt', LATIN, 'c', 'd')], /latin.txt is not UTF-8/],
  [[replace('dirty.txt', 'b', 'b', 'c')], /dirty.txt has uncommitted changes.*--allow-dirty/],
  [[replace('staged.txt', 'b', 'b', 'c')], /staged.txt has uncommitted changes/],
  [[replace('untracked/a.txt', 'b', 'b', 'c')], /untracked\/a.txt has uncommitted changes/],
  [[remove('src/a.txt', 'a a b')], /src\/a.txt would be deleted.*--allow-delete/],
  [[remove('src', '')], /src is not a plain file/],
  [[write('src/a.txt')], /src\/a.txt already exists/],
  [[{ ...write('b.txt'), expectedSha256: 'ab' }], /b.txt: `write` takes content, and no expectedSha256/],
  [[write('b.txt', null)], /b.txt: `write` takes content/],
  [[write('b.txt', '\ud800')], /b.txt would hold half a character/],
  [[write('../b.txt')], /\.\.\/b.txt holds "\.\."/],
  [[write('link/b.txt')], /link\/b.txt cannot be changed, since link is a symbolic link/],
  [[{ ...edit, path: 'alias.txt' }], /alias.txt is a symbolic link/],
  [[write('dangling.txt')], /dangling.txt is a symbolic link/],
  [[write('src/a.txt/b')], /src\/a.txt is not a folder/],
  [[write('.GIT/hooks/pre-commit')], /excluded segment ".git", which no setting allows/],
  [[write('web/Node_Modules/a.js')], /excluded segment "node_modules".*--manifest/],
  [[write('src/.Env.Local')], /src\/.Env.Local is a secret file/],
  [[write('.env ')], /ends in a dot or a space/],
  [[write('CI/job.yml')], /CI\/job.yml is protected by the rule "ci"/],
  [[write('Harness.yaml')], /Harness.yaml holds the rules/],
  [[write('')], /"" does not name a file/],
  [[write('a\nb')], /"a\\nb" holds a character that is not text/],
  [[write(`new/${'n'.repeat(300)}`)], /past the limit of 230 bytes a name/],
  [[write('b.txt'), write('./b.txt')], /b.txt is in the plan more than once/],
  [[write('Src/A'), write('src/a')], /Src\/A and src\/a are one file on many systems/],
  [[write('src/A.TXT')], /src\/A.TXT and the existing src\/a.txt are one file/],
  [[write('Src/a.txt')], /Src\/a.txt and the existing src\/a.txt are one file/],
  [[write('b/c'), write('B')], /b\/c needs b to be a folder/],
  [[write('big.txt', 'é'.repeat(524_289))], /big.txt is 1048578 bytes, past the limit of 1048576/],
  [Array.from({ length: 100 }, (_, index) => write(`${index}`)), /101 operations, past the limit of 100/],
])('a plan that breaks a rule is refused whole (%#)', async (operations, reason) => {
  const place = project();
  const before = [treeOf(place.root), treeOf(place.path('../away'))];
  const { exitCode, stderr, report } = await change(place, planOf(write('fine.txt'), ...operations), '--apply');
  expect(stderr).toMatch(reason);
  expect([exitCode, report.status, report.diagnostics]).toEqual([1, 'failed', [expect.stringMatching(reason)]]);
  expect([treeOf(place.root), treeOf(place.path('../away'))]).toEqual(before);
});

test('every broken rule is named at once', async () => {
  const place = project();
  const { report } = await change(place, planOf(write(place.path('absolute.txt')), write('a.pem')));
  expect(report.diagnostics).toEqual([expect.stringContaining('absolute path'), expect.stringContaining('secret')]);
});

test('--allow-dirty changes a dirty file, and other dirty files are no obstacle', async () => {
  const place = project();
  expect((await change(place, planOf(edit), '--apply')).exitCode).toBe(0);
  await change(place, planOf(replace('dirty.txt', 'b', 'b', 'c')), '--apply', '--allow-dirty');
  expect(place.read('dirty.txt')).toBe('c');
});

test('a project in a folder of a repository sees its own uncommitted changes', async () => {
  const place = repository({ 'app/a.txt': 'a' });
  place.write({ 'app/a.txt': 'b' });
  const { stderr } = await change(place, planOf(replace('a.txt', 'b', 'b', 'c')), '--workspace', 'app');
  expect(stderr).toContain('a.txt has uncommitted changes');
});

test('bin is source, except in a .NET project or under a manifest', async () => {
  const plan = planOf(write('bin/run.js'));
  const place = repository();
  expect((await change(place, plan)).exitCode).toBe(0);
  expect((await change(place, plan, '--manifest', outside(place, 'm.json', {}))).stderr).toContain('segment "bin"');
  expect((await change(repository({ 'src/App.csproj': '' }), plan)).stderr).toContain('segment "bin"');
});

test('a manifest sets roots and limits, and cannot open .git, itself, or what harness.yaml closes', async () => {
  const manifest = { allowedRoots: ['src', 'lib', 'ops'], excludedPathSegments: [], maxFileBytes: 4 };
  const place = repository({
    'ops/m.json': manifest,
    'harness.yaml': { policy: { allowed_roots: ['src', 'ops', 'docs'] } },
  });
  const paths = ['src/obj/a', 'docs/a', 'lib/a', 'src/.git/config', 'ops/m.json'];
  const plan = planOf(...paths.map((path) => write(path)), write('src/big', '12345'));
  expect((await change(place, plan, '--manifest', 'ops/m.json')).report.diagnostics).toEqual([
    'docs/a is outside the allowed roots (src, lib, ops). To allow it, add to allowedRoots in --manifest.',
    'lib/a is outside the allowed roots (src, ops, docs).',
    'src/.git/config holds the excluded segment ".git", which no setting allows.',
    'ops/m.json holds the rules that judge this change, so a plan may not touch it.',
    'src/big is 5 bytes, past the limit of 4 (maxFileBytes in --manifest).',
  ]);
});

test.each([
  [[], '--goal'],
  [['--goal', 'x'], 'No coding agent is installed'],
  [['--plan-input', 'a', '--agent-command', 'b'], 'cannot be used with'],
  [['--goal', 'x', '--agent-arg', 'b'], '--agent-arg needs --agent-command'],
  [['--goal', 'x', '--budget', 'lots'], '500k or 2M'],
  [['--goal', 'x', '--review'], '--review needs a terminal'],
])('change %j is bad usage', async (args, message) => {
  expect(await repository().harness('change', ...args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
