import { readdirSync } from 'node:fs';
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

test('with no agent installed, it says how to get one', async () => {
  await expectRefusal(repository({ 'features.json': boardOf(['a']) }), ['code'], /npm install -g/);
});

test('a name that git takes for no branch is refused', () =>
  expectRefusal(project(), ['code', '--branch', 'two words'], /two words/));

test('tui needs a terminal', () => expectRefusal(project(), ['tui'], /needs a terminal/));

test('with no git identity, no turn is paid for', async () => {
  const place = project();
  place.write({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' });
  await expectRefusal(place, ['code'], /git config.*user\.name/s);
  expect(place.turns()).toEqual([]);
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
