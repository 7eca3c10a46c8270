import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { shop, testFile, UNTESTED } from '../../support/shop.ts';
import { KEY } from '../../support/terminal.ts';
import { openTui, slowLucy } from './support.ts';

async function unprovenShop() {
  const amy = () => ({ summary: 'It works.', observations: ['A count of -1 has a price.'] });
  const place = shop([UNTESTED], { config: { proof: { mode: 'record' } }, script: { amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  return place;
}

test('the morning after: a comment on a line lands as a fix, and what is unseen stays on the desk', async () => {
  const place = await unprovenShop();
  const check = "assert.deepEqual([19, 20].map(require('../src/price.js').isBulk), [false, true])";
  place.write({ '../rounds.json': [{ 'test/edge.test.js': testFile(`test('edge', () => ${check});`) }] });
  const tui = await openTui(place, [], { rows: 40 });
  await tui.waitFor(/▸! a Not shown/);
  await tui.hit('j', /▸ 4 ! \+ exports/);
  await tui.type('c', 'Test the boundary');
  await tui.waitFor(/✓ \S+ +Follow up a[\s\S]*1 feature landed on main/);
  expect(place.turns('lucy').at(-1).prompt).toContain('src/price.js:4: Test the boundary');
  expect(place.read('test/edge.test.js')).toContain('deepEqual');
  expect(place.turns('amy')).toHaveLength(1);
  // The new test closes both of the entries about a.
  expect(tui.screen()).toMatch(/Needs your eyes ─+ 1 ─[\s\S]*\? A count of -1[\s\S]*Feature a +tested 1\/1/);
});

test('Q asks Lucy, and ! opens a shell on a copy that goes unless it was changed', async () => {
  const place = await unprovenShop();
  place.setScript({ lucy: () => ({ outcome: 'done', summary: 'Twenty is the first bulk count.' }) });
  const tui = await openTui(place, [], { env: { SHELL: '/bin/sh', TMPDIR: place.base, PS1: 'try> ' } });
  await tui.type('Q', 'Why twenty?');
  await tui.waitFor(/You: Why twenty\?.*\n.*Lucy: Twenty is the first bulk count/);

  await tui.hit('!', /scratch copy of the project as of a[\s\S]*try>/);
  await tui.hit(`node -p "require('./src/price.js').isBulk(20)"; pwd > "$HOME/where"${KEY.enter}`, /^true$/m);
  await tui.hit(`exit${KEY.enter}`, 'Esc close');
  await expect.poll(() => existsSync(readFileSync(`${place.home}/where`, 'utf8').trim())).toBe(false);

  await tui.hit('!', /try> ?$/m);
  await tui.hit(`echo >> src/price.js; exit${KEY.enter}`, 'You changed files in the copy, so it is kept');
  expect(place.git('status', '--short')).toBe('');
});

test('during a run the board is reworded, reordered and cut down, and the run follows it', async () => {
  const place = project({ features: ['a', 'b', 'c', 'd'], script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('lucy is at work');
  await tui.hit('j', '▸○ b');
  await tui.hit('D', 'Drop b Feature b?');
  await tui.hit('y', /− b Feature b +cancelled/);
  await tui.hit('G', '▸○ d');
  await tui.hit('K', /▸○ d Feature d.*\n.*○ c/);
  await tui.hit('E', /❯ Feature d.*\n.*- d works/);
  await tui.hit(` offline${KEY.enter}`, 'Reworded d');
  place.release('go');
  await tui.waitFor('3 features landed');
  expect(place.landed()).toEqual(['a', 'd', 'c']);
  expect(place.turns('lucy')[1].prompt).toContain('d works offline');
});

test('after the test phase is skipped, T runs it', async () => {
  const place = project();
  const tui = await openTui(place, ['--start']);
  await tui.answer('Test the sprint?', 's');
  await tui.waitFor('T run the test phase');
  await tui.hit('T', 'Run the test phase?');
  await tui.hit('y', 'The test phase found 0 failures');
  expect(place.turns('amy')).toHaveLength(1);
});

test('a small change from the start screen takes two turns', async () => {
  const place = project({ features: [] });
  const tui = await openTui(place);
  await tui.hit(KEY.tab + KEY.tab, 'No plan is made');
  await tui.hit(`Say Total${KEY.enter}`, '1 feature landed');
  expect(place.turns().map(({ persona }) => persona)).toEqual(['lucy', 'peter']);
});

test('P chooses the branch on the start screen', async () => {
  const place = project();
  const tui = await openTui(place, ['--no-checkpoint']);
  await tui.hit('P', 'Where should the work land?');
  await tui.hit('b', 'Land on a branch');
  await tui.hit(`night${KEY.enter}`, 'landing on night');
  tui.press(KEY.enter);
  await tui.finished();
  expect([place.landed('night'), place.landed('main')]).toEqual([['a'], []]);
});

test('Enter starts on the board and under the config that the screen shows', async () => {
  const files = {
    'other.md': '- [ ] T1 One\n- [ ] T2 Two\n',
    'other.yaml': 'gates: [{ name: test, run: echo other }]\n',
  };
  const place = project({ files });
  await place.expectExit(0, 'code', '--once', '--board', 'other.md', '--config', 'other.yaml');
  const tui = await openTui(place, ['--no-checkpoint']);
  await tui.waitFor(/Enter starts on 1 feature[\s\S]*Gates: echo other/);
  tui.press(KEY.enter);
  await tui.waitFor(/code ✓ 2\/2 +test ✓/);
  expect(place.landed()).toEqual(['T1', 'T2']);
  expect(place.turns('lucy').at(-1).prompt).toContain('echo other');
});
