import { expect, onTestFinished, test, vi } from 'vitest';
import { WELCOME } from '../../source/tui/documents/help.ts';
import { textOf } from '../../source/tui/text/line.ts';
import { project } from '../support/project.ts';
import { KEY } from '../support/terminal.ts';
import { mount } from './support.tsx';

const numbered = (count) => Array.from({ length: count }, (_, index) => `f${index + 1}`);

test('each row tells its state by a mark and by words', async () => {
  const features = [
    { id: 'a', status: 'completed' },
    { id: 'b', status: 'blocked', blocked_reason: 'No key' },
    'c',
    { id: 'd', dependencies: ['c'] },
  ];
  const { screen } = await mount(project({ features }));
  for (const row of [/ ✓ a Feature a/, / ✗ b Feature b +No key/, /▸○ c Feature c/, / ○ d Feature d +after c/]) {
    expect(screen()).toMatch(row);
  }
});

test('no line of the welcome is broken beside the board at 80 columns', async () => {
  const { screen, resize } = await mount(project({ features: [] }));
  await resize(80, 24);
  for (const line of WELCOME) expect(screen()).toContain(textOf(line));
  expect(screen()).toContain('No features yet');
});

test('the selection moves through a long board, and the details follow it', async () => {
  const { hit } = await mount(project({ features: numbered(2000) }));
  await hit('j', /▸○ f2 [\s\S]*f2 works/);
  await hit('jjj', /5 of 2000[\s\S]*▸○ f5 /);
  await hit(KEY.up, '▸○ f4 ');
  await hit('G', '▸○ f2000 ');
  await hit('g', '▸○ f1 ');
  await hit(KEY.pageDown, /▸○ f(?!1 )/);
});

test('/ filters the board as it is typed, and Esc clears the filter', async () => {
  const { hit, screen } = await mount(project({ features: [...numbered(3), { id: 'x', title: 'Export CSV' }] }));
  await hit('/', 'filter the board');
  await hit('csv', '▸○ x  Export CSV');
  expect(screen()).not.toContain('Feature f1');
  await hit(KEY.enter, 'Esc clear');
  await hit(KEY.escape, 'Feature f1');
});

test('Tab and z show one panel alone', async () => {
  const { hit, screen } = await mount(project());
  await hit('\t\tz', /^╭─ Budget ─+╮$/m);
  expect(screen()).not.toContain('Board');
  await hit('z', 'Board');
});

test('Esc and the next key in one chunk both count', async () => {
  const { hit } = await mount(project({ features: ['a', 'b'] }));
  await hit('?', 'Help');
  await hit(`${KEY.escape}j`, '▸○ b');
});

test('the details give criteria with evidence, findings and gates', async () => {
  const peter = ({ round }) => (round === 1 ? { findings: [{ severity: 'major', title: 'No tests' }] } : undefined);
  const place = project({ script: { peter } });
  await place.expectExit(0, 'code');
  const { hit } = await mount(place);
  await hit(
    'i',
    /completed, checks passed[\s\S]*✓ a works[\s\S]*Seen[\s\S]*major: No tests · closed by Peter in round 2/,
  );
});

test('the budget shows the spend by persona and by feature, and a forecast', async () => {
  const place = project({ features: ['a', 'b', 'c'] });
  await place.expectExit(0, 'code', '--once', '--budget', '300');
  const { hit } = await mount(place);
  await hit(
    '\t\tz',
    /86% spent[\s\S]*260 \/ 300[\s\S]*cost unknown[\s\S]*about 520[\s\S]*Lucy 50% Peter 50%[\s\S]*Feature a +260/,
  );
});

test('a key that comes as a checkpoint appears does not answer it', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { hit, asked } = await mount(place);
  for (const key of 'asA') await hit(key, 'Press it again');
  expect(asked).toEqual([]);

  vi.advanceTimersByTime(250);
  await hit('a', 'Taken.');
  expect(asked[0]).toMatchObject({ type: 'answer', choice: 'approve', unattended: false });
});

test('at a question, a word that begins with a key is an answer', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'question', summary: 'Which store?' }) } });
  await place.expectExit(3, 'code');
  const { hit, press, asked } = await mount(place);
  await press(...'sqlite');
  await hit(KEY.enter, 'Taken.');
  expect(asked[0]).toMatchObject({ choice: 'approve', text: 'sqlite' });
});

test('a field edits by grapheme and by word', async () => {
  const { hit, press, asked } = await mount(project());
  await hit('m', 'Message');
  await press('use 表👨‍👩‍👧 wrong', '\x17', KEY.backspace, KEY.backspace, KEY.left, '图', '\x01', '> ');
  await hit(KEY.enter, 'Taken.');
  expect(asked).toEqual([{ type: 'say', text: '> use 图表', feature: null, interrupt: false, once: true }]);
});

test('a one-line field takes typing, a paste and a cursor in the middle', async () => {
  const { hit, press, app } = await mount(project());
  await hit('b', 'Change the budget');
  await press(...'5k', KEY.left, KEY.left, '2', '\x1b[200~.\x1b[201~', KEY.right, '9', KEY.backspace);
  await hit(KEY.enter, 'The cap is now 2.5k tokens.');
  expect(app.state.flags).toEqual({ budgetTokens: 2500 });
});

test('a reason that would cut the title gives way to one word', async () => {
  const title = 'Generated codes use letters';
  const features = [{ id: 'a', title, status: 'blocked', blocked_reason: 'Skipped before landing, at the checkpoint' }];
  const { shows } = await mount(project({ features }));
  await shows(new RegExp(`✗ a ${title} +blocked`));
});

test('a review that sends the work back has a cross, and a criterion that is left to Amy has none', async () => {
  const peter = ({ round }) => ({
    summary: round === 1 ? 'Not yet.' : 'Now it is.',
    criteria: [
      { index: 1, met: round > 1, evidence: 'Seen' },
      { index: 2, met: null, evidence: 'It must be run' },
    ],
  });
  const features = [{ id: 'a', acceptance_criteria: ['One', 'Two'] }];
  const place = project({ features, script: { peter }, config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  const { shows, resize } = await mount(place);
  await resize(120, 50);
  await shows(/✗ Not yet\.[\s\S]*✓ Now it is\.[\s\S]*criteria 1\/1 ✓ · 1 criterion left to Amy/);
});

test("a plan's approval shows what Jeff assumed and what Neo left open", async () => {
  const jeff = () => ({ proposal: 'The proposal.', assumptions: ['One currency'] });
  const neo = () => ({ summary: 'Sound.', findings: [{ severity: 'minor', title: 'No word on dates' }] });
  const place = project({ features: [], script: { jeff, neo } });
  await place.expectExit(3, 'plan', 'An idea');
  const { shows } = await mount(place);
  await shows(/Jeff assumed[\s\S]*One currency[\s\S]*No word on dates[\s\S]*Approve the plan/);
});

test('at a question, A is not offered, and asks before it leaves the run unattended', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'question', summary: 'Which store?' }) } });
  await place.expectExit(3, 'code');
  const { app, hit, screen, asked } = await mount(place);
  expect(screen()).not.toContain('ask again');
  app.shown.at = Number.NEGATIVE_INFINITY;
  await hit('A', 'Leave the rest of the run unattended?');
  expect(asked).toEqual([]);
  await hit('y', 'Taken.');
  expect(asked[0]).toMatchObject({ type: 'answer', unattended: true });
});

test('a checkpoint that stays open after A can still be answered', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  const { app, hit, asked } = await mount(place);
  app.shown.at = Number.NEGATIVE_INFINITY;
  await hit('A', 'Taken.');
  await hit('s', 'Taken.');
  expect(asked.filter(({ type }) => type === 'answer').map(({ choice }) => choice)).toEqual(['approve', 'skip']);
});

test('once the blocked feature is dropped, none is said to be blocked', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'blocked', summary: 'No key' }) } });
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect((await place.harness('status')).stdout).toContain('Features are blocked');
  await place.expectExit(0, 'drop', 'a');
  expect((await place.harness('status')).stdout + (await mount(place)).screen()).not.toContain('Features are blocked');
});

test('a search in a document goes to its first match', async () => {
  const { hit, press, screen } = await mount(project());
  await hit('?', 'Help: keys');
  expect(screen()).not.toContain('Suspend; fg');
  await hit('/', 'Esc cancel');
  await press(...'fg');
  await hit(KEY.enter, 'Suspend; fg');
});
