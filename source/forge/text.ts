import { marked } from 'marked';
import { MENTION, ZERO_WIDTH_SPACE } from '../text/closing.ts';
import { printable } from '../text/printable.ts';

/** Each matches up to the place where a zero-width space takes the meaning away. */
const ACTIVE = [
  MENTION,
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
