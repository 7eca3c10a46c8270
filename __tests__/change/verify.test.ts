import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repository, scratch } from '../support/scratch.ts';
import { change, gated, installProgram, outside, planOf, write } from './support.ts';

const ODD = "-it's $(odd).csproj";

/** Its `dotnet` only records its arguments. */
function dotnetProject(script = '') {
  const place = repository({ 'App.sln': '', 'src/App.csproj': '', [ODD]: '', ...gated('exit 1') });
  installProgram(place, 'dotnet', `printf '%s|' "$@" >> ../calls; echo >> ../calls; ${script}`);
  return place;
}

test.each([
  ['exit 0', 0, '1 of 1 step passed.'],
  ['exit 3', 1, '0 of 1 step passed.'],
])('verify runs the gate `%s`', async (gate, exitCode, stdout) => {
  expect(await scratch(gated(gate)).harness('verify')).toMatchObject({ exitCode, stdout });
});

test('a gate that tests only what changed gets HEAD as its base', async () => {
  const place = repository(gated('echo "$HARNESS_BASE $HARNESS_LANE" > ../seen'));
  await change(place, planOf(write('a.txt')), '--apply');
  expect(place.read('../seen')).toBe(`${place.git('rev-parse', 'HEAD')} 0\n`);
});

test('verify does not pass when there is nothing to run', async () => {
  expect(await scratch().harness('verify')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('nothing to verify'),
  });
});

test("the manifest's steps and the flags' run in place of the gates, with names kept as text", async () => {
  const place = dotnetProject();
  const manifest = outside(place, 'm.json', { verification: [{ kind: 'build', project: 'src\\App.csproj' }] });
  const flags = ['--test', ODD, '--build', 'App.sln', '--build', './App.sln', '--framework', 'net8.0'];
  expect((await place.harness('verify', '--manifest', manifest, ...flags)).exitCode).toBe(0);
  expect(place.read('../calls').split('\n')).toEqual([
    'build|src/App.csproj|--no-restore|--nologo|',
    'build|App.sln|--no-restore|--nologo|--framework|net8.0|',
    `test|./${ODD}|--no-restore|--nologo|--framework|net8.0|`,
    '',
  ]);
});

test.each([
  ['', true],
  ['echo Passed!', false],
])('a test step that passes after `%s` draws a warning: %s', async (script, isWarned) => {
  const { stderr, report } = await change(dotnetProject(script), planOf(write('a.cs')), '--apply', '--test', 'App.sln');
  for (const text of [stderr, report.verification[0].output]) expect(text.includes('no test ran')).toBe(isWarned);
});

test('a step that runs past its time rolls the change back', async () => {
  const place = dotnetProject('sleep 600');
  const manifest = outside(place, 'm.json', {
    verification: [{ kind: 'test', project: 'App.sln', timeoutSeconds: 1 }],
  });
  const { report } = await change(place, planOf(write('a.cs')), '--apply', '--manifest', manifest);
  expect(report.status).toBe('rolled-back');
  expect(report.verification).toMatchObject([{ kind: 'test', project: 'App.sln', exitCode: -1 }]);
});

test('a step may name a project that the plan makes', async () => {
  const { report } = await change(dotnetProject(), planOf(write('New.csproj')), '--apply', '--build', 'New.csproj');
  expect(report.status).toBe('applied');
});

test.each([
  [['--build', 'run.sh'], 'expected a .csproj, .sln or .slnx'],
  [['--build', '../App.sln'], 'outside the project'],
  [['--test', 'None.slnx'], 'no such file'],
  [['--test', 'App.sln', '--framework', '-p:a'], 'expected a framework'],
  [['--build', 'App.sln'], 'dotnet, which is not on PATH'],
])('%j is refused before anything is written', async (flags, reason) => {
  const place = repository({ 'App.sln': '' });
  const { stderr, report } = await change(place, planOf(write('a.cs')), '--apply', ...flags);
  expect([report.status, stderr]).toEqual(['failed', expect.stringContaining(reason)]);
  expect(existsSync(place.path('a.cs'))).toBe(false);
});

test("a gate sees no provider's key, and a secret that it prints is hidden in the report", async () => {
  const place = repository(gated('echo "[$OPENAI_API_KEY] $DEPLOY_TOKEN"'));
  Object.assign(place.env, { OPENAI_API_KEY: 'dummy-key-0001', DEPLOY_TOKEN: 'dummy-token-0002' });
  const { report } = await change(place, planOf(write('a.txt')), '--apply');
  expect(report.verification[0].output).toBe('[] [redacted]\n');
});

test('inspect prints the workspace object', async () => {
  const place = repository({ 'App.slnx': '', 'src/App.csproj': '', 'src/A.cs': 'class A {}', 'obj/Old.csproj': '' });
  place.write({ 'docs/a.md': '' });
  expect(JSON.parse((await place.harness('inspect')).stdout)).toEqual({
    branch: 'main',
    isDirty: true,
    sourceFileCount: 4,
    projects: ['src/App.csproj'],
    solutions: ['App.slnx'],
    topLevelDirectories: ['docs', 'src'],
  });
});
