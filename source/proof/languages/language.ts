import type { SyntaxNode, Tree } from '@lezer/common';
import type { Code } from '../code.ts';
import type { FilePlan } from '../plan.ts';

export interface Range {
  from: number;
  to: number;
}

/** The text of a node or range of the file in hand. Empty for none. */
export type TextOf = (range: Range | null | undefined) => string;

export interface TestNode {
  range: Range;
  /** Null where it is made as the tests run. */
  name: string | null;
  isSuite?: boolean;
  /** What picks this test out in a runner's filter of names. */
  filter?: string;
}

/** A test that runs the line is likeliest to notice the first kind, and least likely to notice the last. */
export const BREAK_KINDS = [
  'comparison',
  'condition',
  'operator',
  'returned',
  'constant',
  'statement',
  'text',
  'side',
  'boundary',
  'body',
] as const;

export interface Edit extends Range {
  kind: (typeof BREAK_KINDS)[number];
  text: string;
}

/** What the proof needs to know of a language. Each function is asked about every node of a file's tree. */
export interface Language {
  parserFor(path: string): { parse(text: string): Tree };
  /** Blanks out what the parser would stumble on, and keeps the text's length. */
  masked?(text: string): string;
  /** Whether the node has no effect on what the program does. */
  isComment(node: SyntaxNode, textOf: TextOf): boolean;
  isImport(node: SyntaxNode, textOf: TextOf): boolean;
  testAt(node: SyntaxNode, textOf: TextOf): TestNode | null;
  /** Whether the node is test code that lies in a source file. */
  isInlineTests?(node: SyntaxNode, textOf: TextOf): boolean;
  /** Tests in comments. */
  docTests?(path: string, comments: Range[], textOf: TextOf): TestNode[];
  /** Whether nothing in the node is worth a break: types, and the wording of errors and logs. */
  isUnbreakable(node: SyntaxNode, textOf: TextOf): boolean;
  breakAt(node: SyntaxNode, textOf: TextOf): Edit | null;
  /** Holds a condition, or one part of it, at true or at false. Turning it round is noticed if only one side is tested. */
  sidesAt?(node: SyntaxNode, textOf: TextOf): Edit[];
  /** Empties a function in which nothing smaller can be broken. The node is that of its site. */
  breakBody?(node: SyntaxNode, textOf: TextOf): Edit | null;
  /** Without it no lines are measured, and each break is a plain edit with a run of its own. */
  tracing?: Tracing;
}

/** A place for a probe. A `statement` is anything whose line counts. A `function` must be entered, and has no line. */
export interface Site {
  kind: 'statement' | 'function';
  /** Where it ends, if that is past its node, as for the keyword of a clause. */
  to?: number;
}

export interface TraceSite {
  /** The project's folder in the lane. */
  directory: string;
  /** The trace folder, whose path goes into the source. */
  folder: string;
  /** One more than the highest id. */
  size: number;
}

/** How a language gets probes and switches, which follow the protocol in trace.ts. */
export interface Tracing {
  /** Whether nothing in the node is ever executed, as in a type. */
  isInert(node: SyntaxNode, textOf: TextOf): boolean;
  /** Whether the node is code that can take no probe. A change in it is listed as not measured. */
  isUntraceable?(node: SyntaxNode, textOf: TextOf): boolean;
  /** The outer one first, where a node is both. */
  sitesAt(node: SyntaxNode, code: Code): Site[];
  /**
   * Rewrites all of the language's changed files, and keeps their line numbers. `versions` may add files, or replace
   * others. A file that it leaves out is not traced, and a break that is not among `switches` becomes a plain edit.
   */
  rewrite(files: FilePlan[], site: TraceSite): { versions: [path: string, text: string][]; switches: number[] };
  /** The switches that a red control's output blames. They are dropped, and the control is run again. */
  rejected?(output: string, files: FilePlan[]): number[];
}

const OPPOSITE_COMPARISONS: Record<string, string> = {
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};
const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const OTHER_OPERATORS: Record<string, string> = {
  '+': '-',
  '-': '+',
  '*': '/',
  '/': '*',
  '//': '*',
  '+=': '-=',
  '-=': '+=',
  '&&': '||',
  '||': '&&',
  and: 'or',
  or: 'and',
};
const OPPOSITE_BOOLEANS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

export function editOf(kind: Edit['kind'], { from, to }: Range, text: string | undefined): Edit | null {
  return text === undefined ? null : { kind, from, to, text };
}

/** For the break of a comparison, the one that only moves its boundary. */
export function boundaryOf(turned: Edit, textOf: TextOf): Edit | null {
  return turned.kind === 'comparison' ? editOf('boundary', turned, BOUNDARIES[textOf(turned)]) : null;
}

/** The breaks of one token, which the four grammars name much alike. */
export function breakToken(node: SyntaxNode, textOf: TextOf): Edit | null {
  const isBinary = /^(Binary|Assignment|UpdateStatement)/.test(node.parent?.name ?? '');
  switch (node.name) {
    case 'CompareOp':
      return isBinary ? editOf('comparison', node, OPPOSITE_COMPARISONS[textOf(node)]) : null;
    case 'ArithOp':
    case 'LogicOp':
    case 'UpdateOp':
    case 'and':
    case 'or': {
      const joinsText = [node.prevSibling, node.nextSibling].some((side) => /String/.test(side?.name ?? ''));
      return isBinary && !joinsText ? editOf('operator', node, OTHER_OPERATORS[textOf(node)]) : null;
    }
    case 'Boolean':
    case 'BooleanLiteral':
    case 'Bool':
      return editOf('constant', node, OPPOSITE_BOOLEANS[textOf(node)]);
    case 'Number':
    case 'Integer':
    case 'Float':
      return editOf('constant', node, nextNumber(textOf(node)));
    case 'String':
      return editOf(
        'text',
        node,
        /^(['"])[^'"].*\1$/.test(textOf(node)) ? textOf(node).replace(/^./, '$&X') : undefined,
      );
    default:
      return null;
  }
}

function nextNumber(literal: string): string | undefined {
  return /^(0|[1-9]\d{0,14})(\.\d+)?$/.test(literal)
    ? literal.replace(/^\d+/, (whole) => `${Number(whole) + 1}`)
    : undefined;
}

/** Negates a condition, unless it is one comparison, which is turned round instead. */
export function negate(condition: SyntaxNode, textOf: TextOf, not = '!'): Edit | null {
  if (OPPOSITE_COMPARISONS[textOf(condition.getChild('CompareOp'))]) return null;
  const isNegated = /^Unary/.test(condition.name) && textOf(condition).startsWith(not);
  return editOf('condition', condition, isNegated ? textOf(condition.lastChild) : `${not}(${textOf(condition)})`);
}

export function ancestorOf(node: SyntaxNode, names: RegExp): SyntaxNode | null {
  let above = node.parent;
  while (above && !names.test(above.name)) above = above.parent;
  return above;
}
