import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { KEY } from '../../support/terminal.ts';
import { openTui } from './support.ts';

const eachFeature = { checkpoints: 'feature' };
const answers = (place) => place.journal().filter(({ type }) => type === 'checkpoint_answered');

test('feature: the evidence and the diff are at hand, and r, a and s each do as they say', async () => {
  const place = project({ features: ['a', { id: 'b', dependencies: ['a'] }], config: eachFeature });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor(/Land a Feature a\?[\s\S]*1 file \+1 −0 · gates 1\/1 ✓ · criteria 1\/1 ✓/);
  await tui.hit('d', /a\.txt[\s\S]*1 \+ round 1/);
  await tui.hit('v', /✓ a works[\s\S]*Seen[\s\S]*test ! -e red/);
  await tui.hit(KEY.escape, '❯ a  Approve and land');

  await tui.type('r', 'Use tabs');
  await tui.answer('2 rounds', 'a');
  await tui.answer('Land b', 's');
  await tui.waitFor(/✗ b Feature b/);
  expect(place.turns('lucy')[1].prompt).toContain('Use tabs');
  expect(place.landed()).toEqual(['a']);
});

test('the arrows and Enter choose too', async () => {
  const place = project({ config: eachFeature });
  const tui = await openTui(place, ['--start']);
  await tui.read('Land a');
  await tui.hit(KEY.down + KEY.down, '❯ s');
  await tui.hit(KEY.enter, /✗ a Feature a/);
});

test('A approves, and nothing is asked again', async () => {
  const place = project({ features: ['a', 'b'], config: eachFeature });
  const tui = await openTui(place, ['--start']);
  await tui.answer('Land a', 'A');
  await tui.finished();
  expect(place.landed()).toEqual(['a', 'b']);
});

test('question: a types the answer, and s lets Lucy assume', async () => {
  const lucy = ({ round }) => (round < 3 ? { outcome: 'question', summary: `Which port, try ${round}?` } : undefined);
  const place = project({ script: { lucy } });
  const tui = await openTui(place, ['--start']);
  await tui.read('Lucy asks about a');
  await tui.type('a', 'Port 8080');
  await tui.answer(/│ Which port, try 2/, 's');
  await tui.waitFor('Test the sprint?');
  expect(place.turns('lucy')[1].prompt).toContain('Port 8080');
  expect(answers(place).map(({ choice }) => choice)).toEqual(['approve', 'skip']);
});

test('exhausted: r gives more rounds, and a lands it as overridden', async () => {
  const peter = () => ({ findings: [{ severity: 'major', title: 'No tests' }] });
  const place = project({ script: { peter }, config: { rounds: { code: 1 } } });
  const tui = await openTui(place, ['--start']);
  await tui.read('1 open finding');
  await tui.type('r', 'Try once more');
  await tui.answer(/1 open finding · 2 rounds/, 'a');
  await tui.waitFor(/✓ a Feature a +objections/);
});

test('budget: the panel warns, a bad amount comes back, and a good one goes on', async () => {
  const place = project();
  const tui = await openTui(place, ['--start', '--budget', '100']);
  await tui.read('reached its token cap');
  expect(tui.screen()).toMatch(/130% spent[\s\S]*130 \/ 100/);
  await tui.hit('a', 'Esc cancel');
  await tui.hit(`plenty${KEY.enter}`, /❯ plenty[\s\S]*Expected tokens/);
  tui.press(KEY.ctrlU);
  await tui.waitForGone('plenty');
  await tui.hit(`5k${KEY.enter}`, /\/ 5\.1k[\s\S]*Test the sprint/);
});

test('budget: b raises the cap too', async () => {
  const tui = await openTui(project(), ['--start', '--budget', '100']);
  await tui.read('reached its token cap');
  await tui.type('b', '9k');
  await tui.waitFor(/\/ 9k[\s\S]*Test the sprint/);
});

test('problem: a tries again', async () => {
  const place = project({ files: { red: '' }, script: { lucy: (_, { sh }) => void sh('rm red') } });
  const tui = await openTui(place, ['--start']);
  await tui.answer('Gates are red before any work', 'a');
  await tui.waitFor('Test the sprint?');
  expect(place.landed()).toEqual(['a']);
});

test('x at a checkpoint saves it, and an answer in the next TUI goes on', async () => {
  const place = project({ config: eachFeature });
  const first = await openTui(place, ['--start']);
  await first.read('Land a');
  await first.leave('x');
  expect(await place.status()).toMatchObject({ runner: 'stopped', checkpoint: { kind: 'feature' } });

  const second = await openTui(place);
  await second.answer('Land a', 'a');
  await second.waitFor('Test the sprint?');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test('with two TUIs the first answer wins, and the other sees it', async () => {
  const place = project({ config: eachFeature });
  const one = await openTui(place, ['--start']);
  const other = await openTui(place);
  await other.read('Land a');
  await other.hit('r', 'Esc cancel');
  await one.answer('Land a', 'a');
  await other.waitFor('Approved elsewhere: Land a');
  await other.hit(`Too late${KEY.enter}`, 'is not open');
  await one.waitFor('Test the sprint?');
  expect(answers(place)).toMatchObject([{ choice: 'approve' }]);
});

test('a paste never answers, whether or not the terminal marks it', async () => {
  const place = project({ config: eachFeature });
  const tui = await openTui(place, ['--start']);
  await tui.read('Land a');
  tui.paste('a');
  await tui.waitFor('A paste goes only into a text field');
  await tui.hit('as x\r', 'taken for a paste');
  await tui.hit('r', 'Esc cancel');
  tui.paste('one\r\ntwo\r');
  await tui.waitFor(/❯ one.*\n│ +two/);
  expect(answers(place)).toEqual([]);
});

test('a checkpoint rings the bell, sets the title, and notifies through tmux', async () => {
  const tui = await openTui(project({ config: eachFeature }), ['--start'], { env: { TMUX: 'scratch,1,0' } });
  await tui.waitFor('Land a');
  expect(tui.title()).toBe('harness - needs you - shop - 0/1');
  expect(tui.output()).toContain(
    '\x1bPtmux;\x1b\x1b]9;harness: Land a Feature a? · 1 file changed: checks passed, no code to test.\x1b\x1b\\\x1b\\\x07',
  );
});

test('the notice after a small change tells of the change, and not of the saved run that comes back', async () => {
  const place = project();
  await place.expectExit(3, 'run');
  const tui = await openTui(place);
  await tui.hit('+', 'Esc cancel');
  await tui.hit(KEY.tab + KEY.tab, 'No plan is made');
  tui.press(`Say Total${KEY.enter}`);
  const notice = () => /\]9;harness: ([ -~·]*)/.exec(tui.output())?.[1];
  await expect.poll(notice).toBeDefined();
  expect(notice()).toMatch(/^The run has finished · 2 of 2 features completed, [^·]+$/);
});
