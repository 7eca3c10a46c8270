import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

/** Every file of the project, ours included, with its text. */
const filesOf = (place) => place.filesWith('').map((file) => [file, place.read(file)]);

async function expectRefusal(place, args, message) {
  const before = filesOf(place);
  const { exitCode, stdout, stderr } = await place.harness(...args);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(filesOf(place)).toEqual(before);
}

test.each(['code', 'status', 'run'])('%s names the line of broken JSON', async (command) => {
  const place = simulate({ files: { 'features.json': '{\n  "sprints": [\n    { "id": oops }\n  ]\n}\n' } });
  await expectRefusal(place, [command], /features\.json:3/);
});

test('broken YAML and an unknown key are named with their line', async () => {
  const place = simulate();
  place.write({ 'harness.yaml': 'parallel: 2\ngates: [\n' });
  await expectRefusal(place, ['code'], /harness\.yaml:\d/);
  place.write({ 'harness.yaml': 'parallel: 2\nbudgett: {}\n' });
  await expectRefusal(place, ['code'], /harness\.yaml:2.*"budget"/s);
});

test.each([
  [['code', '--budget', 'lots'], /500k/],
  [['code', '--until', '25:00'], /07:30/],
  [['code', '--parallel', '0'], /whole number/],
  [['code', '--feature', 'zebra'], /no feature zebra/],
  [['code', '--board', 'nowhere.json'], /nowhere\.json/],
  [['plan', 'x', '--reference', 'nowhere.md'], /nowhere\.md/],
  [['run', '--phases', 'plan,ship'], /plan, code and test/],
  [['resume'], /no run to resume/],
  [['approve'], /No checkpoint is open/],
  [['pause'], /no run under way/],
  [['retry', 'zebra'], /no feature zebra/],
  [['status', '--project', 'nowhere'], /not a folder/],
  [['cdoe'], /Did you mean code/],
])('%j is refused', (args, message) => expectRefusal(simulate(), args, message));

test('with no board, it says how to make one', async () => {
  const place = simulate();
  rmSync(place.path('features.json'));
  await expectRefusal(place, ['code'], /harness init/);
});
