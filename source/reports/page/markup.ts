// The one way to make the page's HTML. Whatever is not `Markup` is text, and is escaped.

import { clip, printable } from '../../text/printable.ts';

const LONGEST_PROSE = 4000;
/** Quoted code may hold backticks of its own, so the closing one must end a word. */
const QUOTED_CODE = /(?<=^|[\s(])`([^\n]{1,400}?)`(?=\)?[.,:;]?(?:\s|$))/;

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** Put each attribute's value in double quotes, and give `href` and `src` only addresses that we made. */
export function html(pieces: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(pieces.map((piece, at) => piece.replace(/\n\s*/g, '\n') + sourceOf(contents[at])).join(''));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Sentences, in which what stands between backticks is set as code. */
export function prose(text: string): Content {
  return clip(text, LONGEST_PROSE)
    .split(QUOTED_CODE)
    .map((part, at) => (at % 2 === 0 ? part : html`<code>${part}</code>`));
}

export function bulletList(lines: string[]): Content {
  return lines.length > 0 && html`<ul class="facts">${lines.map((line) => html`<li>${prose(line)}</li>`)}</ul>`;
}

/** Says what the page leaves out. */
export function omission(text: string): Markup {
  return html`<p class="omission">${prose(text)}</p>`;
}

export type Tone = 'good' | 'bad' | 'warning' | 'open';

const SIGNS: Record<Tone, string> = { good: '✓', bad: '✗', warning: '!', open: '?' };

/** Words always stand beside the sign, so a screen reader may pass over it. */
export function sign(tone: Tone): Markup {
  return html`<span class="sign ${tone}" aria-hidden="true">${SIGNS[tone]}</span>`;
}
