// jsonc-parser's own `modify` reformats the lines around an insertion. These edits touch only what they add or remove.

import { createScanner, type Edit } from 'jsonc-parser';
import { lineEnd } from '../text-offsets.ts';
import type { JsonNode } from './positions.ts';
import { endOf } from './positions.ts';

/** An array's element, or with a key an object's property. */
export interface Member {
  key?: string;
  value: unknown;
}

function blanksBefore(text: string, offset: number): number {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start;
}

/** The indentation of a node that starts its line, else null. */
function ownIndent(text: string, node: JsonNode): string | null {
  const start = blanksBefore(text, node.offset);
  return /[\r\n]/.test(text.charAt(start - 1)) ? text.slice(start, node.offset) : null;
}

function lineIndent(text: string, node: JsonNode | undefined): string {
  return node ? (ownIndent(text, node) ?? lineIndent(text, node.parent)) : '';
}

function indentStep(text: string): string {
  return /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? '  ';
}

/** On one line if `indent` is null. */
function print(text: string, { key, value }: Member, indent: string | null): string {
  const json =
    indent === null
      ? JSON.stringify(value)
      : JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEnd(text) + indent);
  return key === undefined ? json : `${JSON.stringify(key)}: ${json}`;
}

function commaAfter(text: string, node: JsonNode): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : null;
}

export function replaceValue(text: string, node: JsonNode, value: unknown): Edit {
  const [first] = node.children;
  const spread = first && ownIndent(text, first) !== null;
  const content = print(text, { value }, spread ? lineIndent(text, node) : null);
  return { offset: node.offset, length: node.length, content };
}

/** Adds members to an array or object, laid out like their neighbour: at the end, or ahead of `before`. */
export function insertMembers(text: string, container: JsonNode, members: Member[], before?: JsonNode): Edit[] {
  if (members.length === 0) return [];
  const neighbour = before ?? container.children.at(-1);
  const indent = neighbour ? ownIndent(text, neighbour) : lineIndent(text, container) + indentStep(text);
  const gap = indent === null ? ' ' : lineEnd(text) + indent;
  const added = members.map((member) => print(text, member, indent)).join(`,${gap}`);
  const insert = (offset: number, content: string) => ({ offset, length: 0, content });
  if (before) return [insert(before.offset, `${added},${gap}`)];
  if (!neighbour) return [insert(container.offset + 1, gap + added + lineEnd(text) + lineIndent(text, container))];

  // A comment at the end of the neighbour's line stays with the neighbour.
  const [comment, comma] = /^(,?)[ \t]*\/\/[^\r\n]*/.exec(text.slice(endOf(neighbour))) ?? [];
  if (!comment || indent === null || (!comma && commaAfter(text, neighbour) !== null)) {
    return [insert(endOf(neighbour), `,${gap}${added}`)];
  }
  return [insert(endOf(neighbour), comma ? '' : ','), insert(endOf(neighbour) + comment.length, gap + added + comma)];
}

export function removeMember(text: string, node: JsonNode): Edit[] {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous ? commaAfter(text, previous) : null);
  const hasOwnLines = ownIndent(text, node) !== null && /^,?[ \t]*[\r\n]/.test(text.slice(endOf(node)));
  let start = blanksBefore(text, node.offset);
  if (hasOwnLines) start -= text.startsWith('\r\n', start - 2) ? 2 : 1;
  const removal = { offset: start, length: endOf(node) - start, content: '' };
  return comma === null ? [removal] : [removal, { offset: comma, length: 1, content: '' }];
}
