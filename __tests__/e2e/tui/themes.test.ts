import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { KEY, openTerminal } from '../../support/terminal.ts';
import { openTui } from './support.ts';

const TRUE_COLOUR = { COLORTERM: 'truecolor' };
const colourCodes = (tui) => tui.output().match(/\[(?:[34][0-8]|9[0-7])[\d;]*m/g) ?? [];

test("the default theme uses the terminal's own colours, and t goes round the others", async () => {
  const tui = await openTui(project(), [], { env: TRUE_COLOUR });
  expect(colourCodes(tui)).toContain('[36m');
  expect(colourCodes(tui).join()).not.toContain(';');
  for (const name of ['high-contrast', 'light', 'mono', 'ascii', 'dark', 'default'])
    await tui.hit('t', `Theme: ${name}`);
  expect(colourCodes(tui).join()).toContain('[38;2;');
});

test("a user's own file sets some roles, and leaves the rest", async () => {
  const place = project({ files: { 'mine.json': { key: 'bold #010203' } }, config: { theme: 'mine.json' } });
  const tui = await openTui(place, [], { env: TRUE_COLOUR });
  expect(colourCodes(tui)).toEqual(expect.arrayContaining(['[38;2;1;2;3m', '[36m']));
});

test('an unknown theme is refused, with the names that there are', async () => {
  const terminal = openTerminal(project(), ['tui', '--theme', 'neon']);
  expect(await terminal.exited).toBe(2);
  expect(terminal.screen()).toMatch(/no theme "neon".*dark, default/);
});

test('NO_COLOR wins over any theme', async () => {
  const tui = await openTui(project(), ['--theme', 'dark'], { env: { NO_COLOR: '1' } });
  await tui.hit(KEY.enter, 'Test the sprint?');
  expect(colourCodes(tui)).toEqual([]);
});

test.for([
  ['the ascii theme', ['--theme', 'ascii'], {}],
  ['a locale without UTF-8', [], { LANG: 'C' }],
])('%s draws nothing but ASCII', async ([, args, env]) => {
  const tui = await openTui(project({ config: { checkpoints: 'feature' } }), args, { env });
  await tui.hit(KEY.enter, 'Land a');
  await tui.hit('d', '+ round 1');
  await tui.hit('?', 'Help');
  expect(tui.output().match(/\P{ASCII}/gu)).toBeNull();
});
