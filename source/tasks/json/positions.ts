import { createScanner } from 'jsonc-parser';

/** Where a value or a property is written. A property's children are its key and its value. */
export interface JsonNode {
  type: 'object' | 'array' | 'property' | 'scalar';
  offset: number;
  length: number;
  parent: JsonNode | undefined;
  children: JsonNode[];
  /** A string's text. */
  value?: string;
}

/** Visits each bracket that is outside strings and comments. */
export function forEachBracket(text: string, visit: (bracket: string, offset: number) => void): void {
  const mark = /["/{}[\]]/g;
  while (mark.test(text)) {
    const offset = mark.lastIndex - 1;
    const character = text.charAt(offset);
    if (character === '"') mark.lastIndex = closingQuote(text, offset) + 1;
    else if (character === '/') mark.lastIndex = commentEnd(text, offset) + 1;
    else visit(character, offset);
  }
}

/**
 * The tree of a valid document. Unlike jsonc-parser's `parseTree`, it reads a node's children only when they are asked
 * for, so that editing one feature does not parse ten thousand others.
 */
export function lazyTree(text: string): JsonNode {
  const closers = matchBrackets(text);
  const scanner = createScanner(text, true);

  /** The offset of the next value, key or closing bracket. */
  function seek(from: number): number {
    scanner.setPosition(from);
    do scanner.scan();
    while (/[,:]/.test(text.charAt(scanner.getTokenOffset())));
    return scanner.getTokenOffset();
  }

  function readValue(from: number, parent?: JsonNode): JsonNode {
    const offset = seek(from);
    const closer = closers.get(offset);
    if (closer === undefined) {
      const [length, value] = [scanner.getTokenLength(), scanner.getTokenValue()];
      return { type: 'scalar', offset, length, parent, children: [], value };
    }
    let children: JsonNode[] | undefined;
    return {
      type: text[offset] === '{' ? 'object' : 'array',
      offset,
      length: closer + 1 - offset,
      parent,
      get children() {
        children ??= readChildren(this);
        return children;
      },
    };
  }

  function readProperty(offset: number, parent: JsonNode): JsonNode {
    const property: JsonNode = { type: 'property', offset, length: 0, parent, children: [] };
    const key = readValue(offset, property);
    const value = readValue(endOf(key), property);
    return Object.assign(property, { length: endOf(value) - offset, children: [key, value] });
  }

  function readChildren(parent: JsonNode): JsonNode[] {
    const read = parent.type === 'object' ? readProperty : readValue;
    const children: JsonNode[] = [];
    for (let offset = seek(parent.offset + 1); offset < endOf(parent) - 1; ) {
      const child = read(offset, parent);
      children.push(child);
      offset = seek(endOf(child));
    }
    return children;
  }

  return readValue(0);
}

export function endOf(node: JsonNode): number {
  return node.offset + node.length;
}

/** The offset of each closing bracket, by that of its opening one. */
function matchBrackets(text: string): Map<number | undefined, number> {
  const closers = new Map<number | undefined, number>();
  const open: number[] = [];
  forEachBracket(text, (bracket, offset) => {
    if (bracket === '{' || bracket === '[') open.push(offset);
    else closers.set(open.pop(), offset);
  });
  return closers;
}

function closingQuote(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function commentEnd(text: string, start: number): number {
  const comment = /\/\/[^\r\n]*|\/\*.*?(?:\*\/|$)/sy;
  comment.lastIndex = start;
  return comment.test(text) ? comment.lastIndex - 1 : start;
}
