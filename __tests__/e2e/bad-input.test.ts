import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CATALOGUE } from '../../source/commands/catalogue.ts';
import { boardOf, project } from '../support/project.ts';
import { repository, scratch } from '../support/scratch.ts';

async function expectRefusal(place, args, message) {
  const before = place.git('status', '--short', '--ignored');
  const { exitCode, stdout, stderr } = await place.harness(...args);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(place.git('status', '--short', '--ignored')).toBe(before);
}

test.each(['code', 'status', 'run'])('%s names the line of broken JSON', async (command) => {
  const place = project({ files: { 'features.json': '{\n  "sprints": [\n    { "id": oops }\n  ]\n}\n' } });
  await expectRefusal(place, [command], /features\.json:3/);
});

test('broken YAML and an unknown key are named with their line', async () => {
  const place = project();
  place.write({ 'harness.yaml': 'parallel: 2\ngates: [\n' });
  await expectRefusal(place, ['code'], /harness\.yaml:\d/);
  place.write({ 'harness.yaml': 'parallel: 2\nbudgett: {}\n' });
  await expectRefusal(place, ['code'], /harness\.yaml:2.*"budget"/s);
});

test('with no agent installed, it says how to get one', async () => {
  await expectRefusal(repository({ 'features.json': boardOf(['a']) }), ['code'], /npm install -g/);
});

test('tui needs a terminal', () => expectRefusal(project(), ['tui'], /needs a terminal/));

test('with no git identity, no turn is paid for', async () => {
  const place = project();
  place.write({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' });
  await expectRefusal(place, ['code'], /git config.*user\.name/s);
  expect(place.turns()).toEqual([]);
});

test.each([
  [['code', '--budget', 'lots'], /500k/],
  [['code', '--until', '25:00'], /07:30/],
  [['code', '--parallel', '0'], /whole number/],
  [['code', '--feature', 'zebra'], /no feature zebra/],
  [['code', '--board', 'nowhere.json'], /nowhere\.json/],
  [['code', '--branch', 'two words'], /two words/],
  [['plan', 'x', '--reference', 'nowhere.md'], /nowhere\.md/],
  [['run', '--phases', 'plan,ship'], /plan, code and test/],
  [['resume'], /no run to resume/],
  [['approve'], /No checkpoint is open/],
  [['pause'], /no run under way/],
  [['retry', 'zebra'], /no feature zebra/],
  [['status', '--project', 'nowhere'], /not a folder/],
  [['cdoe'], /Did you mean code/],
])('%j is refused', (args, message) => expectRefusal(project(), args, message));

test('with no board, it says how to make one', async () => {
  const place = project();
  rmSync(place.path('features.json'));
  await expectRefusal(place, ['code'], /harness init/);
});

test('status works in a folder with only a board, and writes nothing', async () => {
  const place = scratch({ 'features.json': boardOf(['a', { id: 'b', status: 'completed' }]) });
  const { stdout } = await place.harness('status', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ phase: 'idle', next_feature: 'a', features: { total: 2, completed: 1 } });
  expect(readdirSync(place.root)).toEqual(['features.json']);
  expect(readdirSync(place.home)).toEqual(['.gitconfig']);
});

test('every command has help with an example', async () => {
  const place = scratch();
  for (const { name } of Object.values(CATALOGUE).flat()) {
    expect((await place.harness(name, '--help')).stdout, name).toMatch(new RegExp(`\\$ harness ${name}`));
  }
});
