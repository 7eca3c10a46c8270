import { rmSync } from 'node:fs';
import { join } from 'node:path';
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

test.each([
  ['2', 'JSON'],
  ['7', '7'],
])('--answer %s to a question with two options means %s', async (answer, meant) => {
  const place = simulate({ features: [], script: { jeff: askingJeff } });
  expect((await place.expectExit(3, 'plan', 'Export')).stderr).toContain('2. JSON');
  await place.expectExit(0, 'approve', '--answer', answer);
  await place.expectExit(3, 'resume');
  expect(place.turns('jeff')[1].prompt).toMatch(new RegExp(`Which format\\?[^?]{0,30}\\b${meant}\\b`));
});

test('the empty board of a plan that was given up hides no list that comes later', async () => {
  const place = simulate({ features: null, script: { jeff: askingJeff } });
  await place.expectExit(3, 'plan', 'Export');
  await place.expectExit(0, 'reset', '--all', '--yes');
  place.write({ 'tasks.md': '- [ ] T001 Export\n' });
  expect((await place.status()).features.total).toBe(1);
  await place.expectExit(0, 'code');
  expect(place.read('tasks.md')).toBe('- [x] T001 Export\n');
});

test('a board with nothing to do names the list that it hides', async () => {
  const place = simulate({ features: [{ id: 'a', status: 'completed' }] });
  place.write({ 'tasks.md': '- [ ] T001 Export\n' });
  expect((await place.harness('code')).stderr).toContain('--board tasks.md');
});

test.each([
  ['TODO.md', '- [ ] Export\n', '--board TODO.md'],
  ['.ralph/fix_plan.md', '- [ ] Export\n', '--board .ralph/fix_plan.md'],
  ['.planning/phases/01-a/01-01-PLAN.md', '<task type="auto"></task>\n', '--board .planning/phases/01-a/01-01-PLAN.md'],
  ['IMPLEMENTATION_PLAN.md', 'Export it all.\n', '--plan IMPLEMENTATION_PLAN.md'],
])('%s is named, and is not run unasked', async (name, text, advice) => {
  const place = simulate({ features: null, files: { [name]: text } });
  for (const command of ['code', 'status', 'validate', 'run']) {
    const { stdout, stderr } = await place.harness(command);
    expect(stdout + stderr).toContain(advice);
  }
  expect(place.calls()).toEqual([]);
});

test('`code` builds a list that was written after a plan was stopped', async () => {
  const place = simulate({ features: [], script: { jeff: askingJeff } });
  rmSync(join(place.root, 'features.json'));
  await place.expectExit(3, 'plan', 'Export');
  expect((await place.expectExit(2, 'code')).stderr).toContain('A plan is under way');

  place.write({ 'tasks.md': '- [ ] Add the export\n' });
  expect((await place.expectExit(0, 'code')).stderr).toContain('This replaces the saved run');
  expect(place.read('tasks.md')).toBe('- [x] Add the export\n');
});

test('`code` does not drop a stopped plan for an older list, unless --board names that', async () => {
  const place = simulate({ features: ['a'], script: { jeff: askingJeff } });
  place.write({ 'other.json': '{ "sprints": [] }' });
  await place.expectExit(3, 'plan', 'Export', '--board', 'other.json');
  expect((await place.expectExit(2, 'code')).stderr).toContain('A plan is under way');
  await place.expectExit(0, 'code', '--board', 'features.json');
  expect(place.landed()).toEqual(['a']);
});
