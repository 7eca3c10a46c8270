import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const askingJeff = ({ round }) =>
  round === 1 ? { questions: [{ question: 'Which format?', options: ['CSV', 'JSON'] }] } : undefined;

test('--no-brainstorm skips the questions, and an uncommitted --reference reaches Jeff', async () => {
  const place = simulate({ features: [], script: { jeff: askingJeff } });
  place.write({ 'notes.md': 'Columns are fixed.' });
  await place.expectExit(3, 'plan', 'Export', '--no-brainstorm', '--reference', 'notes.md');
  expect(place.turns('jeff')[0].prompt).toContain('Columns are fixed.');
  expect((await place.status()).checkpoint.kind).toBe('plan');
});

test('when the rounds run out, the open findings are shown at the checkpoint', async () => {
  const place = simulate({
    features: [],
    script: { neo: () => ({ findings: [{ severity: 'blocker', title: 'Unsafe' }] }) },
  });
  await place.expectExit(3, 'plan', 'Export', '--max-rounds', '2');
  expect(place.turns('robin')).toHaveLength(2);
  expect((await place.status()).checkpoint.detail).toContain('Unsafe');
});

test('a sprint with no criteria, an unknown dependency or a cycle goes back to Robin', async () => {
  const place = simulate({
    features: [],
    script: {
      robin: ({ round }) => {
        const feature = (key, ...dependencies) => ({ key, title: key, acceptance_criteria: ['works'], dependencies });
        const features = [{ key: 'bare', title: 'bare' }, feature('x', 'ghost'), feature('y', 'z'), feature('z', 'y')];
        return round === 1 ? { sprint: { name: 'Broken', features } } : undefined;
      },
    },
  });
  await place.expectExit(0, 'plan', 'Export', '--no-checkpoint');
  const faults = place.turns('robin')[1].prompt.split('Faults that keep')[1];
  for (const word of ['criteria', 'ghost', 'cycle']) expect(faults).toContain(word);
  expect(place.calls()).toEqual(['jeff 1', 'robin 1', 'robin 2', 'neo 2']);
});

test('a plan that the user edits is the one that Lucy gets', async () => {
  const place = simulate({ features: [] });
  await place.expectExit(3, 'run', 'Export', '--phases', 'plan,code');
  place.write({ '.agent-harness/plan/final_plan.md': 'Use semicolons.\n' });
  await place.expectExit(0, 'approve');
  await place.expectExit(3, 'resume');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.turns('robin')[1].prompt).toContain('Use semicolons.');
  expect(place.turns('lucy')[0].prompt).toContain('Use semicolons.');
});

test("code --plan has Robin alone split the user's plan", async () => {
  const place = simulate({ features: [], files: { 'plan.md': '\uFEFF# Mine\r\n\r\nDo it so.\r\n' } });
  await place.expectExit(0, 'code', '--plan', 'plan.md', '--no-checkpoint');
  expect(place.calls()[0]).toBe('robin 1');
  expect(place.turns('robin')[0].prompt).toContain('# Mine\n\nDo it so.');
  expect(place.turns('neo')).toEqual([]);
  expect(place.landed()).toHaveLength(3);
});

test('status says where the drafted plan is, and which commands approving would adopt', async () => {
  const place = simulate({
    features: [],
    config: null,
    script: { robin: (_, { sprint }) => ({ gates: [{ name: 'test', run: 'make check' }], sprint: sprint('Alpha') }) },
  });
  await place.expectExit(3, 'plan', 'Export');
  const { stdout } = await place.harness('status');
  expect(stdout).toContain('Proposed checks: make check');
  expect(place.read(/Read it in (\S+)\. /.exec(stdout)[1])).toContain('Alpha');
  expect((await place.expectExit(0, 'approve')).stderr).toContain('Next: harness code');
});

test('--once is refused with a new idea, which it could not limit', async () => {
  const place = simulate({ features: [] });
  await place.expectExit(2, 'run', 'Export', '--once');
  expect(place.calls()).toEqual([]);
});
