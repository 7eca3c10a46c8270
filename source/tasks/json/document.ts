import { type Node, type ParseErrorCode, parse, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { FileError } from '../../errors.ts';
import { blankBom, lineFinder } from '../text-offsets.ts';

const MAX_DEPTH = 100;
/** An object costs far more memory than its text, so the size of the file is not bound enough. */
const MAX_OBJECTS = 100_000;
const LENIENT = { allowTrailingComma: true };

/** JSON with comments and trailing commas. Positions cost a slow parse, so only edits and errors ask for them. */
export class JsonDocument {
  readonly value: unknown;
  readonly lineAt: (offset: number) => number;
  private parsedTree: Node | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.lineAt = lineFinder(text);
    this.checkLimits();
    try {
      this.value = JSON.parse(blankBom(text));
    } catch {
      // Stops at the first error, where `parse` would go on to collect them all.
      visit(blankBom(text), { onError: (error, offset, length) => this.refuseSyntax(error, offset, length) }, LENIENT);
      this.value = parse(blankBom(text), [], LENIENT);
    }
  }

  get tree(): Node {
    this.parsedTree ??= parseTree(blankBom(this.text), [], LENIENT);
    return this.parsedTree ?? this.refuse(0, 'the file is empty', 'Restore it');
  }

  refuse(offset: number, message: string, fix: string): never {
    throw new FileError([{ file: this.file, line: this.lineAt(offset), message, fix }]);
  }

  private checkLimits(): void {
    const { text } = this;
    let [depth, objects] = [0, 0];
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (character === '"') at = closingQuote(text, at);
      else if (character === '/') at = commentEnd(text, at);
      else if (character === '}' || character === ']') depth--;
      else if ((character === '{' || character === '[') && ++depth > MAX_DEPTH)
        this.refuse(at, `values nest deeper than the limit of ${MAX_DEPTH}`, 'Flatten them');
      else if (character === '{' && ++objects > MAX_OBJECTS)
        this.refuse(at, `the file holds more than the limit of ${MAX_OBJECTS} objects`, 'Split it');
    }
  }

  private refuseSyntax(error: ParseErrorCode, offset: number, length: number): never {
    const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const found = this.text.slice(offset, offset + Math.min(length, 30));
    if (/^[<=>]{7}/.test(found)) this.refuse(offset, 'this is a merge conflict marker', 'Resolve the conflict');
    const where = found ? JSON.stringify(found) : 'the end of the file';
    return this.refuse(offset, `this is not valid JSON: ${cause.toLowerCase()} at ${where}`, 'Fix the syntax there');
  }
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
