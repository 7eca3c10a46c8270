import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

test('an idea in an empty folder becomes a tested npm project, unattended', async () => {
  const place = project({
    features: null,
    config: null,
    git: false,
    script: {
      robin: (_, { sprint }) => ({
        setup: 'npm ci',
        gates: [{ name: 'test', run: 'npm test' }],
        sprint: sprint('Package', 'Sum'),
      }),
      lucy: (_, { exists, write, sh }) => {
        if (exists('package.json')) return undefined;
        write('package.json', JSON.stringify({ name: 'sum', scripts: { test: 'node --test' } }));
        write('sum.test.js', "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));\n");
        sh('npm install --offline --no-audit');
      },
    },
  });
  await place.expectExit(0, 'run', 'Add numbers', '--no-checkpoint');
  expect(place.landed()).toEqual(['s1-feat-001', 's1-feat-002']);
  expect(place.turns('lucy')).toHaveLength(2);
  expect((await place.harness('report', 's1-feat-001')).stdout).toMatch(/checks passed[\s\S]*npm test/i);
  expect(place.git('status', '--short')).toBe('');
  expect(await place.status()).toMatchObject({ phase: 'done', stop_reason: 'converged' });
});

test('an existing project is surveyed first, and a second idea starts the next sprint', async () => {
  const place = project({ features: null, files: { 'main.js': '' } });
  await place.expectExit(0, 'run', 'First idea', '--no-checkpoint');
  expect(place.calls()[0]).toBe('scout 1');
  expect(place.read('AGENTS.md')).toContain('A guide.');

  await place.expectExit(0, 'run', 'Second idea', '--no-checkpoint');
  expect(JSON.parse(place.read('features.json')).sprints).toMatchObject([
    { id: 'sprint-001', status: 'completed' },
    { id: 'sprint-002', status: 'completed' },
  ]);
  expect(place.turns('scout')).toHaveLength(1);
  expect(place.landed()).toHaveLength(6);
});

test('resume keeps the flags that the run started with, and new ones override', async () => {
  const place = project({ features: ['a', 'b'], script: { peter: () => ({ summary: 'No.' }) } });
  await place.expectExit(3, 'code', '--max-rounds', '1', '--branch', 'work');
  await place.expectExit(0, 'approve');
  await place.expectExit(3, 'resume', '--max-rounds', '2');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1', 'lucy b 2', 'peter b 2']);
  expect([place.landed('work'), place.landed('main')]).toEqual([['a'], []]);
  await place.expectExit(0, 'revise', 'Try again');
  await place.expectExit(3, 'resume');
  expect(place.calls().slice(6)).toEqual(['lucy b 3', 'peter b 3', 'lucy b 4', 'peter b 4']);
});

test('the headless demo really fails a gate, catches a hollow test, draws a finding, and lands tested code', async () => {
  const place = scratch();
  const { exitCode, stderr } = await place.harness('demo', '--headless', '--dir', '.');
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toMatch(/scripted[\s\S]*test failed/);
  expect(stderr).toMatch(/001 +The change is not shown to be tested[\s\S]*001 +The change is tested/);
  expect(stderr).toMatch(/checks: 2 of 2 held.*Is this what you meant\?.*No test runs line 8/s);
  expect((await place.harness('report')).stdout).toMatch(/major/);
  expect(JSON.parse((await place.harness('status', '--json')).stdout)).toMatchObject({
    phase: 'done',
    features: { pending: 0, blocked: 0 },
  });
});
