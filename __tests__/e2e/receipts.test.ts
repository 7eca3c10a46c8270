import { expect, test } from 'vitest';
import { project, TURN_TOKENS } from '../support/project.ts';

test('a receipt keeps what the harness measured apart from what models said', async () => {
  const place = project({
    features: [{ id: 'a', title: 'Sum', acceptance_criteria: ['Adds', 'Carries'] }],
    files: { 'test/old.test.js': 'test("old", () => {});\n' },
    script: {
      lucy({ round }, { write, sh }) {
        sh('rm -f test/old.test.js');
        write('sum.js', `// ${round}\n`);
        return { outcome: 'done', summary: 'All 900 tests pass' };
      },
      peter: ({ round }, { allMet }) => ({
        summary: 'Looked closely',
        criteria: allMet,
        findings: round === 1 ? [{ severity: 'major', title: 'No carry', detail: 'Try 9 + 1', path: 'sum.js' }] : [],
      }),
    },
  });
  await place.expectExit(0, 'code');
  const commit = place.git('log', '--format=%H', '--grep=^Feature: a$');
  const tree = place.git('rev-parse', `${commit}^{tree}`);

  const receipt = await place.receipt('a');
  expect(receipt).toMatchObject({ id: 'a', sprint: 'sprint-001', status: 'completed', verdict: 'verified', commit });
  expect(receipt.measured).toMatchObject({
    rounds: 2,
    gates: [{ name: 'test', run: 'test ! -e red', exit_code: 0, seconds: expect.any(Number), tree, flaky: false }],
    weakened_tests: [expect.stringContaining('test/old.test.js')],
    agents: ['lucy: scripted', 'peter: scripted'],
    usage: { counted: 4 * TURN_TOKENS, usd: null },
  });
  expect(receipt.model).toMatchObject({
    criteria: ['Adds', 'Carries'].map((text) => ({ text, met: true, evidence: 'Seen', by: 'peter' })),
    findings: [{ title: 'No carry', round: 1, closed: { by: 'peter', round: 2 } }],
  });

  const [measured, said] = (await place.expectExit(0, 'report', 'A')).stdout.split("### In the models' words");
  expect(measured).toContain(`Commit: ${commit}`);
  expect(measured).toMatch(new RegExp(`Gate test .*exit 0 in [\\d.]+s on tree ${tree.slice(0, 12)}`));
  for (const words of ['All 900 tests pass', 'Looked closely', 'No carry', 'Seen']) {
    expect(said).toContain(words);
    expect(measured).not.toContain(words);
  }
});

test('after a rebase, the receipt names the tree that landed', async () => {
  const place = project({ features: ['a', 'b'] });
  await place.expectExit(0, 'code', '--parallel', '2');
  for (const id of ['a', 'b']) {
    const { commit, measured } = await place.receipt(id);
    expect(measured.gates[0].tree).toBe(place.git('rev-parse', `${commit}^{tree}`));
  }
});
