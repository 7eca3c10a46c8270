import { expect, onTestFinished, test, vi } from 'vitest';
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
  await hit('i', /completed, verified[\s\S]*✓ a works[\s\S]*Seen[\s\S]*major: No tests · closed by Peter in round 2/);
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
  for (const letter of 'sqlite') press(letter);
  await hit(KEY.enter, 'Answered.');
  expect(asked[0]).toMatchObject({ choice: 'approve', text: 'sqlite' });
});

test('a field edits by grapheme and by word', async () => {
  const { hit, press, asked } = await mount(project());
  await hit('m', 'Message');
  for (const keys of ['use 表👨‍👩‍👧 wrong', '\x17', KEY.backspace, KEY.backspace, KEY.left, '图', '\x01', '> '])
    press(keys);
  await hit(KEY.enter, 'Taken.');
  expect(asked).toEqual([{ type: 'say', text: '> use 图表', feature: null, interrupt: false }]);
});
