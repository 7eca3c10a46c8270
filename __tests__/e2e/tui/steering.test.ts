import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { KEY } from '../../support/terminal.ts';
import { openTui, slowLucy } from './support.ts';

test('m reaches the next turn, and with Tab interrupts this one', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('lucy is at work');
  await tui.hit(`m请用 tabs${KEY.enter}`, '1 message for the next turn on a');
  expect(place.turns()).toHaveLength(1);

  await tui.hit('m', /Peter may be next.*comment with c[\s\S]*Tab interrupt this turn/);
  tui.press(`${KEY.tab}Stop, wrong file${KEY.enter}`);
  await expect.poll(() => place.turns('lucy')[1]?.prompt).toMatch(/请用 tabs[\s\S]*Stop, wrong file/);
});

test('a standing message goes to every turn, until M withdraws it', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('lucy is at work');
  await tui.hit('m', 'Message to the next agent on a');
  await tui.hit(`${KEY.tab}${KEY.tab}`, 'Message to every agent');
  await tui.hit(`Use tabs${KEY.enter}`, '1 message for every turn: Use tabs');
  await tui.hit('M', 'Withdrew 1 message');
  place.release('go');
  await tui.waitFor('Test the sprint?');
  expect(place.turns('peter')[0].prompt).not.toContain('Use tabs');
});

test('p pauses after this turn, and goes on', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('lucy is at work');
  await tui.hit('p', 'pausing');
  place.release('go');
  await tui.waitFor('paused');
  expect(place.turns('peter')).toEqual([]);
  await tui.hit('p', 'Test the sprint?');
});

test('b sets the cap before a run and during one', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place);
  await tui.type('b', '2M');
  await tui.waitFor('Cap: 2M tokens');
  await tui.hit(KEY.enter, '130 / 2M');
  await tui.type('b', '100');
  await tui.waitFor('reached its token cap');
});

test('+ adds a feature to a run under way', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await tui.waitFor('lucy is at work');
  await tui.hit('+', 'Esc cancel');
  tui.paste('Export\n- Writes CSV');
  await tui.waitFor('Writes CSV');
  await tui.hit(KEY.enter, /○ \S+ +Export/);
  place.release('go');
  await tui.waitFor('2 features landed');
  expect(place.features()[1]).toMatchObject({ title: 'Export', acceptance_criteria: ['Writes CSV'] });
});

test('e lends the terminal to $EDITOR, and takes it back', async () => {
  const editor = 'printf "New title: "; read title; sed -i.old "s/Feature a/$title/" "$1"';
  const place = project({ files: { 'editor.sh': editor } });
  const tui = await openTui(place, [], { env: { EDITOR: 'sh editor.sh' } });
  await tui.hit('e', 'New title:');
  expect(tui.xterm.buffer.active.type).toBe('normal');
  await tui.hit(`Renamed${KEY.enter}`, '○ a Renamed');
  await tui.hit('?', 'Help');
});

test('an editor that fails is reported, and the screen comes back', async () => {
  const tui = await openTui(project(), [], { env: { EDITOR: 'no-such-editor' } });
  await tui.hit('e', /Feature a[\s\S]*The editor, no-such-editor, failed/);
});

test('R opens a blocked feature again', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'blocked', summary: 'No key' }) } });
  const tui = await openTui(place, ['--start', '--no-checkpoint']);
  await tui.waitFor(/✗ a Blocked: No key[\s\S]*✗ a Feature a +No key[\s\S]*Features are blocked/);
  place.setScript({});
  await tui.hit('R', /Ready[\s\S]*a is open again/);
  tui.press(KEY.enter);
  await tui.finished();
  expect(place.landed()).toEqual(['a']);
});

test('d shows what landed; u lists what depends on it, asks, and reverts both', async () => {
  const place = project({ features: ['a', { id: 'b', dependencies: ['a'] }] });
  await place.expectExit(0, 'code');
  const tui = await openTui(place);
  await tui.hit('d', /Diff of a[\s\S]*1 \+ round 1/);
  await tui.hit('d', 'Board');
  await tui.hit('u', /Undo a Feature a\?[\s\S]*b Feature b/);
  tui.press('n');
  await tui.waitForGone('Undo a');
  await tui.hit('u', 'Undo a');
  await tui.hit('y', 'Reverted and reopened');
  expect(place.statuses()).toEqual({ a: 'pending', b: 'pending' });
  expect(place.git('ls-files', '*.txt')).toBe('');
});

test('the whole run can be scrolled and searched, and G follows it again', async () => {
  const lucy = ({ feature }, { emit }) => {
    for (let line = 1; line <= 3000; line++) emit({ type: 'text', text: `${feature} line ${line}.` });
  };
  const place = project({ features: ['a', 'b'], script: { lucy } });
  await place.expectExit(0, 'code');
  const tui = await openTui(place);
  await tui.waitFor('b line 3000.');
  await tui.hit(KEY.pageUp, 'G follows');
  expect(tui.screen()).not.toContain('b line 3000.');

  await tui.hit(`/line 1234.${KEY.enter}`, 'b line 1234.');
  await tui.hit('n', 'a line 1234.');
  await tui.hit('N', 'b line 1234.');
  await tui.hit('g', 'a line 1.');
  await tui.hit('G', 'b line 3000.');
  await tui.hit(`/nowhere${KEY.enter}`, 'Nothing matches "nowhere"');
});
