import { marked } from 'marked';
import { printable } from '../text/printable.ts';

const HTML_COMMENT = /<!--(?:-?>|[\s\S]*?(?:-->|$))/g;
/** Unicode's tag characters spell ASCII that a model reads and a browser does not show. */
const INVISIBLE = /[\u{e0000}-\u{e007f}]/gu;

/** A forge's text without its HTML comments, which a reader of the page cannot see. */
export function visibleText(markdown: string): string {
  const text = printable(markdown).replace(INVISIBLE, '');
  return (hasHiddenComment(text) ? text.replace(HTML_COMMENT, '') : text).trim();
}

/** In code a comment is shown. Raw HTML can change what counts as code, so with any of it every comment goes. */
function hasHiddenComment(text: string): boolean {
  const commentsIn = (part: string) => part.split('<!--').length - 1;
  if (commentsIn(text) === 0) return false;
  let [shown, hasHtml] = [0, false];
  marked.walkTokens(marked.lexer(text), (token) => {
    if (token.type === 'code' || token.type === 'codespan') shown += commentsIn(token.text);
    hasHtml ||= token.type === 'html';
  });
  return hasHtml || shown < commentsIn(text);
}

const ZERO_WIDTH_SPACE = '\u200b';
/** Each matches up to the place where a zero-width space takes the meaning away. */
const ACTIVE = [
  /(?<![a-z\d])@(?=\w)/gi, // a mention
  /(?:[#!]|\bGH\\?-|\/(?:issues|pulls?)\\?\/)(?=\d)/gi, // a reference, which a keyword before it would close
  /<(?=[a-z/!?])/gi, // a tag or a comment
  /&(?=#|\w+;)/g, // an entity, which can spell any of these
  /!(?=\[)/g, // an image, which the reader's browser would fetch
  /\](?=:)/g, // a link's definition, which is not shown
];

/** A model's words as Markdown that mentions nobody, closes nothing, hides nothing and leaves no code block open. */
export function inert(words: string): string {
  const text = ACTIVE.reduce((text, active) => text.replace(active, `$&${ZERO_WIDTH_SPACE}`), printable(words));
  const last = marked.lexer(`${text}\n\nend`).at(-1);
  const openFence = last?.type === 'code' && /`{3,}|~{3,}/.exec(last.raw)?.[0];
  return openFence ? `${text}\n${openFence}` : text;
}
