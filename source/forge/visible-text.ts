// A person vouches for the page that they read, so a model gets no more than that page shows.

import type { Nodes, Parents, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFootnoteFromMarkdown } from 'mdast-util-gfm-footnote';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmFootnote } from 'micromark-extension-gfm-footnote';
import { gfmTable } from 'micromark-extension-gfm-table';
import { type DefaultTreeAdapterTypes as Html, parseFragment } from 'parse5';
import { printable } from '../text/printable.ts';

/** These can spell text that a model reads and a browser does not show. An emoji needs at most two in a row. */
const INVISIBLE = /[\u{e0000}-\u{e0fff}]|\p{Default_Ignorable_Code_Point}{3,}/gu;
/** GitHub shows these tags as text, and other forges drop all that they hold. Renamed, they are read as plain tags. */
const RAW_TEXT_TAG = /(?<=<\/?)(?=(?:script|style|title|textarea|xmp|iframe|no(?:embed|frames|script)|plaintext)\b)/gi;
const UNSEEN_TAG = /^(raw-.*|template|video|audio|object|canvas|svg|math|select|datalist|dialog|rp)$/;
const HIDING_STYLE = /display|visibility|opacity|font-size|color/i;
const SEPARATORS: Record<string, string> = { br: '\n', p: '\n', div: '\n', li: '\n', tr: '\n', td: ' ', th: ' ' };
/** This is put at the end of some HTML, to find out whether text there would be shown. */
const PROBE = '\ue000';
const LANGUAGE = /^[a-z\d+#]{1,12}$/;
/** No page that a person reads nests deeper, and the stack would not hold one that did. */
const DEEPEST = 100;

/** For what a forge shows as it was typed, such as a title. */
export function plainText(text: string): string {
  return printable(text).replace(INVISIBLE, '').trim();
}

/**
 * The Markdown as it was written, less all that its page does not show. HTML becomes the text that it holds.
 * A link's address is not shown either, so it stays only if the author `isTrusted`.
 */
export function visibleText(markdown: string, { isTrusted = false } = {}): string {
  return readPage(markdown, { isTrusted }).text;
}

/** `isCut` says that the text ends inside an unseen element. Some forges show what follows its tag, and some do not. */
export function readPage(markdown: string, { isTrusted }: { isTrusted: boolean }): { text: string; isCut: boolean } {
  const source = plainText(markdown);
  const root = fromMarkdown(source, {
    extensions: [gfmTable(), gfmFootnote()],
    mdastExtensions: [gfmTableFromMarkdown(), gfmFootnoteFromMarkdown()],
  });
  const html = new Page(source, root, isTrusted).htmlOf(root).replaceAll(PROBE, '');
  const page = parseFragment(html + PROBE, { sourceCodeLocationInfo: true });
  // A writer's "the <select> is empty" hides nothing on purpose.
  const isInProse = (element: Html.Element) => isTrusted && !element.sourceCodeLocation?.endTag;
  const text = textOf(page, (element) => isUnseen(element) && !isInProse(element));
  const isCut = !text.includes(PROBE) && textOf(page, () => false).includes(PROBE);
  return { text: plainText(text.replace(PROBE, '')), isCut };
}

/** The source as one piece of HTML, in which the Markdown is text. An element can then span several paragraphs. */
class Page {
  /** Footnotes that the text refers to, whose labels are shown as numbers. */
  readonly #notes: string[];
  /** After a tag or a comment that is left open, each forge and browser shows something else. */
  #isBroken = false;

  constructor(
    private source: string,
    root: Root,
    private readonly withAddresses: boolean,
  ) {
    this.#notes = notesIn(root);
  }

  htmlOf(node: Nodes, depth = 0): string {
    if (this.#isBroken || depth > DEEPEST) return '';
    const [start, end] = rangeOf(node);
    const inside = (parent: Parents) => parent.children.map((child) => this.htmlOf(child, depth + 1)).join('');
    const note = 'identifier' in node ? this.#notes.indexOf(node.identifier) + 1 : 0;
    switch (node.type) {
      case 'html':
        return this.#raw(node.value);
      case 'definition':
        return this.withAddresses && /^https?:\S+$/.test(node.url) ? escaped(`[${node.label}]: ${node.url}`) : '';
      case 'image':
        return this.withAddresses ? escaped(`![image](${node.url})`) : '[image]';
      case 'imageReference':
        return '[image]';
      case 'link':
        if (this.source[start] !== '[') return this.#text(start, end);
        return this.withAddresses ? `[${inside(node)}](${escaped(node.url)})` : inside(node);
      case 'linkReference':
        return `[${inside(node)}]${this.withAddresses && node.referenceType === 'full' ? escaped(`[${node.label}]`) : ''}`;
      case 'footnoteReference':
        return `[^${note}]`;
      case 'footnoteDefinition':
        return note > 0 ? `[^${note}]: ${inside(node)}` : '';
      case 'code': {
        const language = this.withAddresses || LANGUAGE.test(node.lang ?? '') ? node.lang : '';
        const fence = /^(`{3,}|~{3,}).*/;
        return this.#text(start, end).replace(fence, (_, marks) => marks + escaped(language ?? ''));
      }
      case 'table': {
        // A cell beyond the header's last is not shown.
        const cells = node.children.flatMap((row) => row.children.splice(node.align?.length ?? 0));
        for (const [from, to] of cells.map(rangeOf))
          this.source = this.source.slice(0, from) + ' '.repeat(to - from) + this.source.slice(to);
        return this.#around(node, start, end, depth);
      }
      default:
        return 'children' in node ? this.#around(node, start, end, depth) : this.#text(start, end);
    }
  }

  /** What lies between a node's children is only syntax. */
  #around({ children }: Parents, start: number, end: number, depth: number): string {
    let [html, at] = ['', start];
    for (const child of children) {
      html += this.#text(at, rangeOf(child)[0]) + this.htmlOf(child, depth + 1);
      at = rangeOf(child)[1];
    }
    return html + this.#text(at, end);
  }

  #raw(given: string): string {
    const html = given.replace(RAW_TEXT_TAG, 'raw-');
    this.#isBroken = !textOf(parseFragment(html.replaceAll(PROBE, '') + PROBE), () => false).includes(PROBE);
    return html;
  }

  #text(start: number, end: number): string {
    return this.#isBroken ? '' : escaped(this.source.slice(start, end));
  }
}

const rangeOf = ({ position }: Nodes) => [position?.start.offset ?? 0, position?.end.offset ?? 0] as const;
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

function notesIn(node: Nodes, depth = 0): string[] {
  if (node.type === 'footnoteReference') return [node.identifier];
  const isRead = 'children' in node && node.type !== 'footnoteDefinition' && depth < DEEPEST;
  return isRead ? node.children.flatMap((child) => notesIn(child, depth + 1)) : [];
}

function isUnseen({ tagName, attrs }: Html.Element): boolean {
  const hides = attrs.some(({ name, value }) => name === 'hidden' || (name === 'style' && HIDING_STYLE.test(value)));
  return hides || UNSEEN_TAG.test(tagName);
}

function textOf(node: Html.Node, isLeftOut: (element: Html.Element) => boolean, depth = 0): string {
  if ('value' in node) return node.value;
  if (!('childNodes' in node) || depth > DEEPEST || ('tagName' in node && isLeftOut(node))) return '';
  const { childNodes } = 'content' in node ? node.content : node;
  return childNodes.map((child) => textOf(child, isLeftOut, depth + 1)).join('') + (SEPARATORS[node.nodeName] ?? '');
}
