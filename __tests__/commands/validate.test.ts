import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';

const board = (...features) => ({ project: { name: 'shop' }, sprints: [{ id: 's1', name: 'One', features }] });

test('a sound project passes, and nothing is written', async () => {
  const place = scratch({ 'features.json': board({ id: 'a', title: 'Cart', status: 'pending' }) });
  expect(await place.harness('validate')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('1 feature') });
  expect(readdirSync(place.root)).toEqual(['features.json']);
});

test('the problems of config and board come together, each with its file and line', async () => {
  const place = scratch({
    'harness.yaml': 'paralel: 2\nsandbox: maybe\n',
    'features.json': board({ id: 'a', title: 'Cart', status: 'pending', dependencies: ['nowhere'] }),
  });
  const { exitCode, stderr } = await place.harness('validate');
  expect(exitCode).toBe(2);
  expect(stderr.split('\n')).toEqual([
    expect.stringMatching(/harness\.yaml:1: unknown key "paralel"/),
    expect.stringMatching(/harness\.yaml:2: sandbox/),
    expect.stringMatching(/features\.json:\d+: .*nowhere/),
  ]);
});

test('--board and --config name the files', async () => {
  const place = scratch({
    'features.json': '{',
    'harness.yaml': '[',
    'todo.md': '- [ ] Cart\n- [ ] Till\n',
    'ci.yaml': '',
  });
  const { stdout } = await place.harness('validate', '--board', 'todo.md', '--config', 'ci.yaml');
  expect(stdout).toContain('todo.md is valid: 2 features');
  expect((await place.harness('validate', '--board', 'absent.md', '--config', 'ci.yaml')).exitCode).toBe(2);
});

test('a prompt file that is missing is a problem', async () => {
  const place = scratch({
    'harness.yaml': 'personas:\n  neo: { prompt: neo.md }\n  amy: { prompt: amy.md }\n',
    'neo.md': '',
  });
  expect((await place.harness('validate')).stderr).toMatch(
    /^[^\n]*harness\.yaml:3: the prompt file amy\.md does not exist[^\n]*$/,
  );
});
