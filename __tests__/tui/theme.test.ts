import { expect, test } from 'vitest';
import { loadTheme } from '../../source/tui/theme.ts';
import { scratch } from '../support/scratch.ts';

const load = (text) => loadTheme('mine.json', scratch({ 'mine.json': text }).root, {});

test('a BOM, comments, a trailing comma, null and other letter case are read', () => {
  const { styles, ascii } = load(
    '\uFEFF{\r\n// mine\r\n"Focus": "Dim RedBright on-blue", "key": null, "ascii": true,}',
  );
  expect([styles.focus.border, ascii]).toEqual([{ borderColor: 'redBright', borderDimColor: true }, true]);
  expect(styles.key.border).toEqual({ borderColor: 'cyan' });
});

test.for([
  ['{\n"key": "sparkly"}', /mine\.json:2.*"sparkly" is not a style/],
  ['{\n"keys": "red"}', /mine\.json:2.*"keys" is not a role/],
  ['{"key": 3}', /3 is not a style/],
  ['[', /not a JSON object/],
])('%j is refused with its cause', ([text, message]) => {
  expect(() => load(text)).toThrow(message);
});
