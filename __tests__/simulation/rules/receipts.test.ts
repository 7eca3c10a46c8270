import { marked } from 'marked';
import { expect, test } from 'vitest';
import { boardOf } from '../../support/project.ts';
import { mount } from '../../tui/support.tsx';
import { simulate } from '../scripted/simulate.ts';

test('a sprint has its receipts after it is archived, and when the board is broken', async () => {
  const board = boardOf(['a', 'b']);
  board.sprints.push({ ...boardOf(['b/c']).sprints[0], id: 'q3/late' });
  const place = simulate({ features: null, files: { 'features.json': board } });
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
  const place = simulate({
    features: ['a', 'b'],
    config: { gates: [] },
    script: {
      lucy: ({ feature }) => (feature === 'b' ? { outcome: 'blocked', summary: 'It needs a key' } : undefined),
    },
  });
  await place.expectExit(3, 'code');
  expect((await place.harness('report', 'a')).stdout).toContain('**no checks ran');
  const [measured, said] = (await place.harness('report', 'b')).stdout.split("### In the models' words");
  expect(measured).toContain('**blocked**: Lucy gave up');
  expect(measured).not.toContain('It needs a key');
  expect(said).toContain('It needs a key');
});

test("a model's words cannot forge a section, hide one or load an image", async () => {
  const place = simulate({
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
  const place = simulate({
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
