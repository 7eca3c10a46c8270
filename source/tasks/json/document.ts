import { type ParseErrorCode, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { FileError } from '../../errors.ts';
import { blankBom, lineFinder } from '../text-offsets.ts';
import type { JsonNode } from './positions.ts';
import { forEachBracket, lazyTree } from './positions.ts';

const MAX_DEPTH = 100;
/** An object costs far more memory than its text, so the size of the file is not bound enough. */
const MAX_OBJECTS = 100_000;
const LENIENT = { allowTrailingComma: true };

/** JSON with comments and trailing commas. Only edits and errors need positions, so they are found on demand. */
export class JsonDocument {
  readonly value: unknown;
  readonly lineAt: (offset: number) => number;
  private parsedTree: JsonNode | undefined;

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

  get tree(): JsonNode {
    this.parsedTree ??= lazyTree(blankBom(this.text));
    return this.parsedTree;
  }

  refuse(offset: number, message: string, fix: string): never {
    throw new FileError([{ file: this.file, line: this.lineAt(offset), message, fix }]);
  }

  private checkLimits(): void {
    let [depth, objects] = [0, 0];
    forEachBracket(this.text, (bracket, offset) => {
      depth += bracket === '{' || bracket === '[' ? 1 : -1;
      if (depth > MAX_DEPTH) this.refuse(offset, `values nest deeper than the limit of ${MAX_DEPTH}`, 'Flatten them');
      if (bracket === '{' && ++objects > MAX_OBJECTS)
        this.refuse(offset, `the file holds more than the limit of ${MAX_OBJECTS} objects`, 'Split it');
    });
  }

  private refuseSyntax(error: ParseErrorCode, offset: number, length: number): never {
    const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const found = this.text.slice(offset, offset + Math.min(length, 30));
    if (/^[<=>]{7}/.test(found)) this.refuse(offset, 'this is a merge conflict marker', 'Resolve the conflict');
    const where = found ? JSON.stringify(found) : 'the end of the file';
    return this.refuse(offset, `this is not valid JSON: ${cause.toLowerCase()} at ${where}`, 'Fix the syntax there');
  }
}
