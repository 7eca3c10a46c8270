import { chmodSync, existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repository, scratch } from '../support/scratch.ts';
import { change, gated, hashOf, outside, planOf, remove, replace, treeOf, write } from './support.ts';

test('a dry run prints the diff and writes nothing', async () => {
  const place = repository({ 'a.txt': 'one\ntwo\n', 'gone.bin': Buffer.from([0xff, 0]), ...gated('touch ran') });
  const before = treeOf(place.root);
  const plan = planOf(
    replace('a.txt', 'one\ntwo\n', 'two', '2'),
    write('b.txt'),
    remove('gone.bin', Buffer.from([0xff, 0])),
  );
  const { exitCode, stdout, report } = await change(place, plan, '--allow-delete');

  expect(exitCode).toBe(0);
  expect(stdout).toContain('--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n');
  expect(stdout).toContain('--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1,1 @@\n+new\n');
  expect(stdout).toContain('Binary files a/gone.bin and /dev/null differ');
  expect(treeOf(place.root)).toEqual(before);
  expect(report).toEqual({
    runId: expect.any(String),
    startedAtUtc: expect.stringMatching(/^\d{4}-.*Z$/),
    finishedAtUtc: expect.stringMatching(/^\d{4}-.*Z$/),
    goal: 'Tidy up',
    workspace: expect.objectContaining({ branch: 'main', isDirty: false }),
    status: 'planned',
    planner: expect.stringContaining('plan.json'),
    summary: 'Tidies up.',
    changedFiles: ['a.txt', 'b.txt', 'gone.bin'],
    verification: [],
    diagnostics: [],
  });
});

test('the diff spells out what a terminal would hide', async () => {
  const { stdout } = await change(scratch(), planOf(write('a.sh', 'ls \x1b]0;; rm x\x07\rok \u202e\n')));
  expect(stdout).toContain('+ls \\u001b]0;; rm x\\u0007\\u000dok \\u202e');
});

test('a file rewritten past the reach of the diff search is shown whole, as a patch that git accepts', async () => {
  const lines = (word) => Array.from({ length: 3000 }, (_, index) => `${word} ${index}`).join('\n');
  const place = repository({ 'a.txt': lines('old') });
  const operation = { ...replace('a.txt', lines('old'), 'old', 'new'), expectedOccurrences: 3000 };
  const { stdout } = await change(place, planOf(operation));
  place.git('apply', outside(place, 'a.patch', `${stdout}\n`));
  expect(place.read('a.txt')).toBe(lines('new'));
});

test.each([
  ['$& and its kin', 'a b', 'b', "$& $1 $$ $` $'", "a $& $1 $$ $` $'"],
  ['CRLF', 'a\r\nb\r\n', 'a\r\nb', 'c\r\nd', 'c\r\nd\r\n'],
  ['CRLF, from a plan in LF', 'a\r\nb\r\n', 'a\nb', 'c\nd\ne', 'c\r\nd\r\ne\r\n'],
  ['mixed line ends', 'a\r\nb\nc', 'b', 'x\ny', 'a\r\nx\ny\nc'],
  ['a BOM', '\uFEFFa', 'a', 'é', '\uFEFFé'],
  ['a BOM inside oldText', '\uFEFFa', '\uFEFFa', 'b', '\uFEFFb'],
  ['an empty newText', 'ab', 'b', '', 'a'],
])('%s comes through exactly, and the file stays executable', async (_, content, oldText, newText, expected) => {
  const place = repository({ 'run.sh': content });
  chmodSync(place.path('run.sh'), 0o775);
  place.commit();
  const { exitCode } = await change(place, planOf(replace('run.sh', content, oldText, newText)), '--apply');
  expect([exitCode, place.read('run.sh')]).toEqual([0, expected]);
  expect(statSync(place.path('run.sh')).mode & 0o777).toBe(0o775);
});

test('replacements apply in order, without git, with a Windows path and an upper-case hash', async () => {
  const place = scratch({ 'src/a.txt': 'a a' });
  const replacements = [
    { oldText: 'a', newText: 'b', expectedOccurrences: 2 },
    { oldText: 'b b', newText: 'c' },
  ];
  const operation = { kind: 'replace', path: 'src\\a.txt', expectedSha256: hashOf('a a').toUpperCase(), replacements };
  const { report } = await change(place, planOf(operation), '--apply');
  expect(place.read('src/a.txt')).toBe('c');
  expect(report).toMatchObject({ status: 'applied', diagnostics: [expect.stringContaining('unverified')] });
});

test.each([
  ['cat new/b.txt', [], 'applied', 0],
  ['cat new/b.txt; exit 4', [], 'rolled-back', 4],
  ['cat new/b.txt; exit 4', ['--keep-failed'], 'failed-kept', 4],
])('the gate `%s` with %j ends %s', async (gate, flags, status, gateExit) => {
  const place = repository({ 'a.txt': 'a', ...gated(gate) });
  const before = treeOf(place.root);
  const plan = planOf(remove('a.txt', 'a'), write('new/b.txt'));
  const { exitCode, report } = await change(place, plan, '--apply', '--allow-delete', ...flags);

  expect([exitCode, report.status]).toEqual([gateExit === 0 ? 0 : 1, status]);
  expect(report.verification).toEqual([
    { kind: 'gate', project: 'check', exitCode: gateExit, durationSeconds: expect.any(Number), output: 'new\n' },
  ]);
  await change(place, planOf());
  if (status === 'rolled-back') expect(treeOf(place.root)).toEqual(before);
  else expect(place.git('status', '--short')).toBe(' D a.txt\n?? new/');
});

test('no command comes from a plan: neither by a key of its own, nor by a gate that it adds', async () => {
  const place = repository({ 'a.txt': 'a' });
  const manifest = JSON.stringify({ scripts: { test: 'touch ran' } });
  const plan = { ...planOf(write('package.json', manifest)), verification: [{ run: 'touch ran' }] };
  expect((await change(place, plan, '--apply')).report).toMatchObject({ status: 'applied', verification: [] });
  expect(existsSync(place.path('ran'))).toBe(false);
});

test('self-test passes its seven trials, and leaves the project alone', async () => {
  const place = scratch();
  const { exitCode, stdout } = await place.harness('self-test');
  const names = ['dry run', 'replace', 'new file', 'traversal', 'secret', 'hash mismatch', 'rollback'];
  expect([exitCode, stdout]).toEqual([0, names.map((name) => `passed  ${name}`).join('\n')]);
  expect(treeOf(place.root)).toEqual({});
});
