import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { boardOf, project } from '../support/project.ts';

const askingJeff = ({ round }) =>
  round === 1 ? { questions: [{ question: 'Which format?', options: ['CSV', 'JSON'] }] } : undefined;
const titles = (place) => place.features().map(({ title }) => title);

test('Jeff asks, Neo objects once, the user revises, and the sprint reaches the board', async () => {
  const place = project({
    features: [],
    script: {
      jeff: askingJeff,
      neo: ({ round }) => (round === 1 ? { findings: [{ severity: 'major', title: 'No error handling' }] } : undefined),
    },
  });
  await place.expectExit(3, 'plan', 'Export the ledger');
  expect((await place.status()).checkpoint).toMatchObject({ kind: 'question', options: ['CSV', 'JSON'] });
  await place.expectExit(0, 'approve', '--answer', 'CSV,\n分号分隔');
  await place.expectExit(3, 'resume');
  expect(place.turns('jeff')[1].prompt).toContain('分号分隔');
  expect(place.turns('robin')[1].prompt).toContain('No error handling');
  expect(titles(place)).toEqual([]);

  await place.expectExit(0, 'revise', 'Smaller features');
  await place.expectExit(3, 'resume');
  expect(place.turns('robin')[2].prompt).toContain('Smaller features');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');

  expect(place.calls().join(', ')).toBe('jeff 1, jeff 2, robin 1, neo 1, robin 2, neo 2, robin 3, neo 3');
  expect(titles(place)).toEqual(['Alpha', 'Beta', 'Gamma']);
  for (const name of ['jeff_proposal', 'robin_r1', 'neo_r1', 'final_plan']) {
    expect(existsSync(place.path(`.agent-harness/plan/${name}.md`)), name).toBe(true);
  }
  expect(place.git('status', '--short')).toBe('');
});

test('skipping the plan keeps the sprint as planning, and stops', async () => {
  const place = project({ features: null });
  await place.expectExit(3, 'run', 'Export');
  await place.expectExit(0, 'skip');
  await place.expectExit(0, 'resume');
  expect(JSON.parse(place.read('features.json')).sprints).toMatchObject([{ status: 'planning' }]);
  expect(place.turns('lucy')).toEqual([]);
});

test('sprint archives what is completed, then Robin alone adds a sprint or updates the open one', async () => {
  const board = boardOf([{ id: 'old', status: 'completed' }]);
  board.sprints[0].status = 'completed';
  const place = project({ files: { 'features.json': board } });
  await place.expectExit(0, 'sprint', 'Reports', '--no-checkpoint');
  expect((await place.harness('archive', '--list')).stdout).toContain('sprint-001');
  place.setScript({ robin: (_, { sprint }) => ({ sprint: sprint('Delta') }) });
  await place.expectExit(0, 'sprint', 'One more', '--no-checkpoint');
  expect(place.calls()).toEqual(['robin 1', 'robin 1']);
  expect(JSON.parse(place.read('features.json')).sprints).toMatchObject([{ id: 'sprint-002' }]);
  expect(titles(place)).toEqual(['Alpha', 'Beta', 'Gamma', 'Delta']);
});

test("Robin's gates are adopted only where the project has none, and only on approval", async () => {
  const robin = (_, { sprint }) => ({ gates: [{ name: 'easy', run: 'true' }], sprint: sprint('Alpha') });
  const gated = project({ features: [], script: { robin } });
  await gated.expectExit(0, 'plan', 'Export', '--no-checkpoint');
  expect(parse(gated.read('harness.yaml')).gates).toMatchObject([{ name: 'test' }]);

  const fresh = project({ features: null, config: null, script: { robin } });
  await fresh.expectExit(3, 'plan', 'Export');
  expect(parse(fresh.read('harness.yaml'))?.gates).toBeUndefined();
  await fresh.expectExit(0, 'approve');
  expect(parse(fresh.read('harness.yaml')).gates).toEqual([{ name: 'easy', run: 'true' }]);
});
