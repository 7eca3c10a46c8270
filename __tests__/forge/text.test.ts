import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { describeJobLog } from '../../source/engine/pulls/job-log.ts';
import { isOnlyPraise } from '../../source/forge/praise.ts';
import { inert } from '../../source/forge/text.ts';
import { readPage, visibleText } from '../../source/forge/visible-text.ts';

test.each([
  ['a<!-- one -->b<!--\r\ntwo\r\n-->c\r\nd', 'abc\nd'],
  ['Shown\n\n<!-- never closed\n\nHidden', 'Shown'],
  ['a<!-->b', 'ab'],
  ['<div>\n```\n<!-- hidden -->\n```\n</div>', '```\n\n```'],
  ['``` <!-- hidden -->\ncode\n```', '```\ncode\n```'],
  ['Tea\u{e0068}\u{e0069}\u001b[2J', 'Tea'],
  ['Remove `<!-- this -->`:\n\n```html\n<!-- this -->\n```', 'Remove `<!-- this -->`:\n\n```html\n<!-- this -->\n```'],
])('a reader sees %j as %j', (markdown, seen) => {
  expect(visibleText(markdown)).toBe(seen);
});

test.for([
  '[//]: # (HIDDEN)',
  '[HIDDEN]: https://example.com',
  "> - [a]: <HIDDEN>\n>   'HIDDEN'",
  '![HIDDEN](a.png "HIDDEN") ![HIDDEN][a]\n\n[a]: a.png',
  '[a](https://example.com/HIDDEN "HIDDEN") [](<HIDDEN too>) [a][HIDDEN]\n\n[HIDDEN]: a',
  '[![HIDDEN](a.png)](b)',
  '<img alt="HIDDEN" src=HIDDEN> <a title=\'a > HIDDEN\'>a</a>',
  '> <div\n> title="HIDDEN">a</div>',
  '<div title="\n\nHIDDEN\n\n<p>">',
  '<div a="\n\n[a](b)\n\n<p b=\'"> HIDDEN \'>',
  '<span hidden>*HIDDEN*</span> <b style="display: none">HIDDEN</b>',
  '<div hidden>\n\n- [ ] HIDDEN\n\n</div>',
  '<script>HIDDEN</script>\n\n<style>HIDDEN</style>\n\n<video>HIDDEN</video> <template>HIDDEN</template>',
  '<textarea><a title="</textarea>HIDDEN">',
  'a <?HIDDEN ?> <!HIDDEN a> <![CDATA[HIDDEN]]> <HIDDEN>',
  '| a |\n|---|\n| b | HIDDEN |\n| [c](HIDDEN) | HIDDEN',
  '```js HIDDEN\na\n```\n\n~~~HIDDEN\na\n~~~',
  'a[^HIDDEN]\n\n[^HIDDEN]: b\n\n[^c]: HIDDEN[^c]',
  `${'>'.repeat(150)} [a](HIDDEN)`,
])('a reader does not see what %j hides', (markdown) => {
  expect(visibleText(`Shown\n\n${markdown}`)).toMatch(/^Shown(?!.*HIDDEN)/s);
});

test('what a reader sees stays as it was written', () => {
  const issue = [
    '## Expected\n\n* [ ] `a<b> && [c](d "e")` keeps snake_case, 1 < 2 &amp; **more**\n  - [x] <https://example.com/a>',
    '> Quoted\n> twice ❤️‍🔥\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```html\n<img alt="a">\n```\n\n    [a]: b',
  ].join('\n\n');
  expect(visibleText(issue)).toBe(issue);
  expect(visibleText('<details><summary>Log</summary>\n\nPress <kbd>Tab</kbd>[^a]\n\n</details>\n\n[^a]: Twice')).toBe(
    'Log\n\nPress Tab[^1]\n\n\n\n[^1]: Twice',
  );
});

test.for(['select', 'script', 'template', 'video'])(
  "an open <%s> loses none of a writer's text, and cuts a stranger's",
  (tag) => {
    const issue = `The <${tag}> is empty.\n\n- [ ] Fill it`;
    expect(readPage(issue, { isTrusted: true })).toEqual({ text: 'The  is empty.\n\n- [ ] Fill it', isCut: false });
    expect(readPage(issue, { isTrusted: false })).toEqual({ text: 'The', isCut: true });
    expect(visibleText(`a <${tag}>b</${tag}>`, { isTrusted: true })).toBe('a');
  },
);

test('only a comment that holds nothing but praise is taken for it', () => {
  const praise = ['LGTM', 'lgtm 👍🏽', 'Looks good to me, thanks @ann!', ':shipit:', '+1', 'Nice work. Ship it 🚀'];
  const others = ['LGTM, but rename it', 'Looks good?', 'Not good', 'Good, fix it', 'Yes', '👎', '@ann', 'Good 改名'];
  expect([...praise, ...others].filter(isOnlyPraise)).toEqual(praise);
});

test.for([3, 3000])("a job's log gives the step that failed, of %i lines, and not the clean-up", (length) => {
  const log = [
    `##[group]Run npm ci\n${'npm warn error-ex is deprecated\n'.repeat(500)}##[group]Run ./deploy.sh`,
    `${'Copying a file\n'.repeat(length)}the bucket is gone\n##[error]Process completed with exit code 1.`,
    'Post job cleanup.\n'.repeat(500),
  ].join('\n');
  const described = describeJobLog(log, tmpdir());
  expect(described).toMatch(/the bucket is gone\n##\[error\]/);
  expect(described).not.toMatch(/cleanup|deprecated/);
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
