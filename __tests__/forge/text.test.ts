import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { inert, visibleText } from '../../source/forge/text.ts';

test.each([
  ['a<!-- one -->b<!--\r\ntwo\r\n-->c\r\nd', 'abc\nd'],
  ['Shown\n\n<!-- never closed\n\nHidden', 'Shown'],
  ['a<!-->b', 'ab'],
  ['<div>\n```\n<!-- hidden -->\n```\n</div>', '<div>\n```\n\n```\n</div>'],
  ['``` <!-- hidden -->\ncode\n```', '``` \ncode\n```'],
  ['Tea\u{e0068}\u{e0069}\u001b[2J', 'Tea'],
  ['Remove `<!-- this -->`:\n\n```html\n<!-- this -->\n```', 'Remove `<!-- this -->`:\n\n```html\n<!-- this -->\n```'],
])('a reader sees %j as %j', (markdown, seen) => {
  expect(visibleText(markdown)).toBe(seen);
});

test('ordinary words stay as they are', () => {
  const words = 'Mail a@example.com if **x < 3** && `y`! See [the docs](https://example.com/a#b).\n\n```js\nf();\n```';
  expect(inert(words)).toBe(words);
});

test('no words mention, refer, hide or swallow what follows', () => {
  const pieces = [
    '@',
    'team',
    '#',
    '7',
    '!',
    'Fixes ',
    'GH-',
    '/issues/',
    '<',
    '!--',
    '/details>',
    '&#64;',
    '&num;',
    '\\',
  ];
  const layout = ['\n', '\n\n', ' ', '```', '~~~~', '`', '- ', '> ', '[', ']', ':', '(x)', '\u0007'];
  const words = fc.array(fc.constantFrom(...pieces, ...layout), { maxLength: 14 }).map((parts) => parts.join(''));
  const holds = (given) => {
    const text = inert(given);
    expect(text).not.toMatch(/(^|\W)@\w|(#|!|\bGH-|\/issues\/)\d|&#|&num;/);
    const tokens = marked.lexer(`${text}\n\n## Gates`);
    marked.walkTokens(tokens, ({ type }) => expect(['html', 'image', 'def']).not.toContain(type));
    expect(tokens.at(-1)).toMatchObject({ type: 'heading', text: 'Gates' });
  };
  fc.assert(fc.property(words, holds), { numRuns: Number(process.env.HARNESS_FUZZ_RUNS ?? 1000) });
});
