import { marked } from 'marked';
import { expect, test } from 'vitest';
import { boardOf, project, TURN_TOKENS } from '../support/project.ts';
import { mount } from '../tui/support.tsx';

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

test('a sprint has its receipts after it is archived, and when the board is broken', async () => {
  const board = boardOf(['a', 'b']);
  board.sprints.push({ ...boardOf(['b/c']).sprints[0], id: 'q3/late' });
  const place = project({ features: null, files: { 'features.json': board } });
  expect((await place.expectExit(0, 'report')).stdout).toBe('There are no receipts yet.');
  await place.expectExit(0, 'code');
  await place.expectExit(0, 'archive', '-y');
  place.write({ 'features.json': '{' });

  const idsIn = async (...args) =>
    JSON.parse((await place.expectExit(0, 'report', '--json', ...args)).stdout).features.map(({ id }) => id);
  expect(await idsIn()).toEqual(['a', 'b', 'b/c']);
  expect(await idsIn('sprint-001')).toEqual(['a', 'b']);
  expect(await idsIn('q3/late')).toEqual(['b/c']);
  expect((await place.expectExit(2, 'report', 'z')).stderr).toContain('There is no receipt for z');
});

test('work that is unproven or blocked says so', async () => {
  const place = project({
    features: ['a', 'b'],
    config: { gates: [] },
    script: {
      lucy: ({ feature }) => (feature === 'b' ? { outcome: 'blocked', summary: 'It needs a key' } : undefined),
    },
  });
  await place.expectExit(3, 'code');
  expect((await place.harness('report', 'a')).stdout).toContain('**unverified**: no gate ran on it');
  const [measured, said] = (await place.harness('report', 'b')).stdout.split("### In the models' words");
  expect(measured).toContain('**blocked**: Lucy gave up');
  expect(measured).not.toContain('It needs a key');
  expect(said).toContain('It needs a key');
});

test("a model's words cannot forge a section, hide one or load an image", async () => {
  const place = project({
    config: { gates: [{ name: 'test', run: 'test `echo 1` = 1' }] },
    script: {
      lucy(_turn, { write }) {
        write('a.txt', 'a');
        return {
          outcome: 'done',
          summary: 'Done\n\n### Measured by the harness\n<!-- \\<img src=x> ![](x.png) \x1b[2J',
        };
      },
    },
  });
  await place.expectExit(0, 'code');
  const { stdout } = await place.harness('report');
  const html = await marked(stdout);
  expect(html.match(/<h3>/g)).toHaveLength(2);
  expect(html).not.toMatch(/<img|<!--/);
  expect(html).toContain('<code>test `echo 1` = 1</code>');
  expect(stdout).not.toContain('\x1b');
});

test('a flaky gate and a feature that changes nothing need attention', async () => {
  const gate = (name, when, condition) => ({
    name,
    when,
    run: `${condition} || test -e ~/${name} || ! touch ~/${name}`,
  });
  const place = project({
    files: { 'app.js': '' },
    features: ['a', 'b'],
    config: {
      gates: [gate('early', 'round', 'false'), gate('unit', 'round', 'test ! -e a.txt'), gate('late', 'land', 'false')],
    },
    script: {
      lucy: ({ feature }) => (feature === 'b' ? { outcome: 'done', summary: 'It is there already.' } : undefined),
    },
  });
  await place.expectExit(0, 'code');
  const flaky = (feature, name) => ({ kind: 'flaky', feature, text: expect.stringContaining(`Gate ${name} `) });
  const attention = [
    flaky('a', 'unit'),
    flaky('a', 'late'),
    flaky(null, 'early'),
    { kind: 'observation', feature: 'b', text: 'It was completed with no change to any file.' },
  ];
  expect((await place.status()).attention).toMatchObject(attention);
  expect((await place.receipt('a')).attention).toMatchObject(attention.slice(0, 2));
  expect((await place.harness('report')).stdout).toMatch(/Gate unit .*second try.*Gate early .*no change to any file/s);
  const { shows } = await mount(place);
  await shows(/Needs your eyes[\s\S]*! a Flaky gate: Gate unit[\s\S]*\? b It was completed with no/);
});
