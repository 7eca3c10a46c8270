import { expect, test } from 'vitest';
import { openTui, slowLucy } from '../e2e/tui/support.ts';
import { isAlive } from '../support/processes.ts';
import { boardOf, project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

test('the board says what Enter will do, runs nothing before it, and then lands each feature', async () => {
  const place = project({ features: [{ id: 'a', dependencies: ['b'] }, 'b'] });
  const tui = await openTui(place);
  await tui.waitFor('Enter starts on 2 features, landing on main');
  expect(tui.screen()).toMatch(/Lucy, Peter, Amy: scripted +│[\s\S]*Cap: 5M tokens[\s\S]*Order: b → a/);
  expect(tui.screen()).toMatch(/○ a Feature a +after b/);
  expect(place.git('status', '--short', '--ignored')).toBe('');

  tui.press(KEY.enter);
  await tui.answer('Test the sprint?', 'a');
  await tui.finished();
  expect(tui.screen()).toMatch(/code ✓ 2\/2 +test ✓[\s\S]*2 features landed on main/);
  expect(place.landed()).toEqual(['b', 'a']);
  await tui.leave('q');
});

test('a bare `harness` opens the TUI', async () => {
  await openTerminal(project()).waitFor('Enter starts on 1 feature');
});

test('B lands on the branch that the board names', async () => {
  const userStories = [{ id: 'US-1', title: 'Export', acceptanceCriteria: ['Works'], passes: false }];
  const place = project({ features: null, files: { 'prd.json': { branchName: 'ralph/export', userStories } } });
  const tui = await openTui(place, ['--no-checkpoint']);
  await tui.waitFor('B land on ralph/export');
  await tui.hit('B', 'landing on ralph/export');
  tui.press(KEY.enter);
  await tui.finished();
  expect([place.landed('ralph/export'), place.landed('main')]).toEqual([['US-1'], []]);
});

test.for([
  ['x', 'x'],
  ['Ctrl-C', KEY.ctrlC],
])('%s stops the agent and saves, and Enter resumes', async ([, key]) => {
  const place = project({ script: { lucy: slowLucy }, config: { checkpoints: 'none' } });
  const first = await openTui(place, ['--start']);
  await place.reached('working');
  await first.leave(key);
  expect(first.screen()).toContain('Stopped and saved');
  expect(isAlive(place.turns()[0].pid)).toBe(false);

  place.release('go');
  const second = await openTui(place);
  await second.waitFor('Enter resumes the run');
  second.press(KEY.enter);
  await second.finished();
  expect(place.landed()).toEqual(['a']);
});

test('x while the runner is still starting stops it', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place);
  const exiting = tui.xterm.onWriteParsed(() => {
    if (!/Starting…|running/.test(tui.screen())) return;
    exiting.dispose();
    tui.press('x');
  });
  tui.press(KEY.enter);
  expect(await tui.exited).toBe(0);
  expect(await place.status()).toMatchObject({ runner: 'stopped', stop_reason: 'saved' });
});

test('q leaves the run going, and the next TUI says what has happened since', async () => {
  const place = project({ features: ['a', 'b'], script: { lucy: slowLucy } });
  const first = await openTui(place, ['--start']);
  await first.waitFor('lucy is at work');
  await first.leave('q');
  expect(first.screen()).toContain('The run goes on');

  place.release('go');
  await place.checkpoint('phase');
  const second = await openTui(place);
  await second.waitFor('Since you last looked: 2 landed (a, b)');
  await second.answer('Test the sprint?', 's');
  await second.finished();
});

test('a dead runner is shown, and Enter resumes', async () => {
  const place = project({ script: { lucy: slowLucy }, config: { checkpoints: 'none' } });
  const tui = await openTui(place, ['--start']);
  await place.reached('working');
  process.kill((await place.status()).pid, 'SIGKILL');
  await tui.waitFor(/The runner died[\s\S]*Enter resumes/);
  expect(tui.title()).toContain('runner died');
  await expect.poll(() => isAlive(place.turns()[0].pid)).toBe(false);
  place.release('go');
  tui.press(KEY.enter);
  await tui.finished();
});

test('an edit to the board shows, and a broken board leaves the last good one', async () => {
  const place = project();
  const tui = await openTui(place);
  place.write({ 'features.json': boardOf(['a', 'b']) });
  await tui.waitFor('Feature b');
  place.write({ 'features.json': '{ "sprints": [\n{' });
  await tui.waitFor(/Showing the last good board\. features\.json:2/);
  expect(tui.screen()).toContain('Feature b');
  place.write({ 'features.json': boardOf(['c']) });
  await tui.waitFor('Feature c');
  expect(tui.screen()).not.toMatch(/last good|Feature b/);
});

test('each lane has a transcript of its own', async () => {
  const place = project({ features: ['a', 'b', 'c', 'd'], script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--parallel', '3'], { cols: 200, rows: 40 });
  await tui.waitFor('3 at a time');
  tui.press(KEY.enter);
  await expect.poll(() => tui.screen().match(/lucy is at work/g)).toHaveLength(3);
  for (const id of 'abc') expect(tui.screen()).toContain(`╭─ ${id} Feature ${id}`);
  expect(tui.screen()).toContain('3 lanes');
});

test("a gate's output shows while it runs, and folds away once it has passed", async () => {
  const run = 'test ! -e a.txt || { echo "com""piling"; until test -e "$HOME/../go"; do sleep 0.1; done; }';
  const place = project({ config: { gates: [{ name: 'test', run }] } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('compiling');
  place.release('go');
  await tui.waitFor('Test the sprint?');
  expect(tui.screen()).not.toContain('compiling');
  await tui.hit('o', 'compiling');
});
