import type { SyntaxNode } from '@lezer/common';
import type { Contents } from '../checks/file-roles.ts';
import { go } from './languages/go.ts';
import { javascript } from './languages/javascript.ts';
import { ancestorOf, type Language, type Range, type TestNode, type TextOf } from './languages/language.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';
import { lineAt, lineStartsOf, replaced } from './text-edits.ts';

const LANGUAGES: [RegExp, Language][] = [
  [/\.([cm]?[jt]s|[jt]sx)$/, javascript],
  [/\.py$/, python],
  [/\.go$/, go],
  [/\.rs$/, rust],
];
const INTERPRETERS: [RegExp, Language][] = [
  [/^#!.*\b(node|bun|deno)\b/, javascript],
  [/^#!.*\bpython/, python],
];
/** A larger file is generated or bundled. */
const LONGEST_PARSED = 1_000_000;
const LITERAL = /String|^(RegExp|Char|Rune|JSXAttributeValue)$/;

export interface TestDefinition extends TestNode {
  /** The same for two tests that differ only in comments and layout. */
  fingerprint: string;
  isDocTest: boolean;
}

/** Test code in a source file. */
interface InlineTests extends Range {
  /** The Rust module that holds it; empty at the top of the file. */
  module: string;
}

/** A file in a language that can be parsed. */
export interface Code {
  text: string;
  language: Language;
  root: SyntaxNode;
  textOf: TextOf;
  lineStarts: number[];
  comments: Range[];
  imports: Range[];
  tests: TestDefinition[];
  inlineTests: InlineTests[];
}

export function canParse(path: string): boolean {
  return LANGUAGES.some(([extension]) => extension.test(path));
}

export function parseCode(path: string, saved: string): Code | null {
  const [, language] =
    LANGUAGES.find(([extension]) => extension.test(path)) ?? INTERPRETERS.find(([line]) => line.test(saved)) ?? [];
  if (!language || saved.length > LONGEST_PARSED) return null;
  const text = saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const root = language.parserFor(path).parse(language.masked?.(text) ?? text).topNode;
  const textOf: TextOf = (range) => (range ? text.slice(range.from, range.to) : '');
  const comments: Range[] = [];
  const lineStarts = lineStartsOf(text);
  const code: Code = { text, language, root, textOf, lineStarts, comments, imports: [], tests: [], inlineTests: [] };
  walk(root, (node) => {
    const { from, to } = node;
    if (language.isComment(node, textOf)) comments.push(node);
    else if (language.isImport(node, textOf)) code.imports.push(node);
    if (!isInInlineTests(code, from) && language.isInlineTests?.(node, textOf))
      code.inlineTests.push({ from, to, module: moduleName(ancestorOf(node, /^ModItem$/), textOf) });
    const test = language.testAt(node, textOf);
    if (test) code.tests.push({ ...test, isDocTest: false, fingerprint: fingerprintOf(code, [], test.range) });
    return true;
  });
  for (const test of language.docTests?.(path, comments, textOf) ?? [])
    code.tests.push({ ...test, isDocTest: true, fingerprint: textOf(test.range).replace(/\s+/g, ' ') });
  return code;
}

export function contentsOf(code: Code | null): Contents | null {
  if (!code) return null;
  const { tests, inlineTests, imports, textOf } = code;
  return {
    hasTests: tests.length > 0,
    hasInlineTests: inlineTests.length > 0,
    imports: imports.map(textOf).join('\n'),
  };
}

/** Visits the nodes in order, and those inside a node only if `visit` returns true for it. */
export function walk(root: SyntaxNode, visit: (node: SyntaxNode) => boolean): void {
  root.cursor().iterate(({ node }) => visit(node));
}

/** The tokens of the code, less comments, layout and what lies in the ranges `without`. */
export function fingerprintOf(code: Code, without: Range[], within: Range = code.root): string {
  const { text, language, textOf, root } = code;
  const skipped = new Set(without.map(({ from, to }) => `${from}-${to}`));
  const tokens: string[] = [];
  let position = within.from;
  /** Grammars leave some punctuation out of the tree. */
  const takeUpTo = (end: number) => {
    if (end <= position) return;
    tokens.push(text.slice(position, Math.min(end, within.to)).replace(/[\s;]+/g, ''));
    position = end;
  };
  root.toTree().iterate({
    from: within.from,
    to: within.to,
    enter({ node, from, to, name }) {
      if (from < within.from || to > within.to) return true;
      takeUpTo(from);
      const isSkipped = skipped.has(`${from}-${to}`) || language.isComment(node, textOf);
      if (!isSkipped && !LITERAL.test(name)) return true;
      if (!isSkipped) tokens.push(textOf(node));
      position = Math.max(position, to);
      return false;
    },
    leave({ from, to, name }) {
      if (from < within.from || to > within.to) return;
      takeUpTo(to);
      // Only this tells where a block of Python ends, or a statement that a line break or a semicolon cuts short.
      if (/^(Body|(Return|If|For|While)Statement)$/.test(name)) tokens.push('}');
    },
  });
  return tokens.filter(Boolean).join(' ');
}

export function isInInlineTests({ inlineTests }: Code, offset: number): boolean {
  return inlineTests.some(({ from, to }) => from <= offset && offset < to);
}

export function holdsLine(code: Code, { from, to }: Range, line: number): boolean {
  return lineAt(code, from) <= line && line <= lineAt(code, to - 1);
}

/** One version of a source file, with the inline tests of another in place of its own. */
export function withInlineTestsOf(source: Code, tests: Code): string {
  const ends = new Map<string, number>();
  walk(source.root, (node) => {
    if (node.name === 'ModItem' && node.getChild('DeclarationList'))
      ends.set(moduleName(node, source.textOf), node.to - 1);
    return !isInInlineTests(source, node.from);
  });
  const added = tests.inlineTests.toReversed().map((range) => {
    const end = ends.get(range.module) ?? source.text.length;
    return { from: end, to: end, text: `\n${tests.textOf(range)}\n` };
  });
  return replaced(source.text, [...added, ...source.inlineTests.map((range) => ({ ...range, text: '' }))]);
}

function moduleName(module: SyntaxNode | null, textOf: TextOf): string {
  return textOf(module?.getChild('BoundIdentifier'));
}
