import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/rust';
import { ancestorOf, type Language, type TestNode, type TextOf } from './language.ts';
import { breakAt, breakBody } from './rust-breaks.ts';
import { attributesOf, isForAnotherPlatform } from './rust-syntax.ts';
import { rustTracing } from './rust-tracing.ts';

const TEST_ATTRIBUTE = /^#\[(\w+::)*(test|rstest|test_case)\b/;
const TEST_ONLY = /^#\[cfg\((all\((.*, *)?)?test\b/;
const LOGS = /^(\w+::)*(trace|debug|info|warn|error|log|dbg|eprint(ln)?|(debug_)?assert\w*)!/;
const WORDS_AN_ERROR = /^impl\b[^{]*\b(Debug for|Display for \w*Error\b)/;
const TAKES_WORDING = /\b(Err|\w*Error::\w+|expect(_err)?|ok_or(_else)?|map_err|(with_)?context)$/;
/** The grammar binds these too loosely, so they are disguised as a field and a dereference, which bind as they should. */
const CAST = /(?<= )as (?=([iuf](8|16|32|64|128|size)|char)\b)/g;
const BORROWED_OPERAND = /(?<= (if|while|[=!<>]=|&&|\|\||[<>+]) )&(?!mut |')(?=[\w(*[])/g;

export const rust: Language = {
  parserFor: () => parser,
  masked: (text) => text.replace(CAST, '.a_').replace(BORROWED_OPERAND, '*'),
  isComment: ({ name }) => name === 'LineComment' || name === 'BlockComment',
  isImport: ({ name }) => name === 'UseDeclaration',

  isInlineTests: (node, textOf) =>
    (hasAttribute(node, TEST_ONLY, textOf) || hasAttribute(node, TEST_ATTRIBUTE, textOf)) &&
    (node.parent?.name === 'SourceFile' || node.parent?.parent?.name === 'ModItem'),

  testAt(node, textOf) {
    const isSuite = node.lastChild?.name === 'ModItem' && hasAttribute(node, TEST_ONLY, textOf);
    if (!isSuite && !hasAttribute(node, TEST_ATTRIBUTE, textOf)) return null;
    const name = textOf(node.lastChild?.getChild('BoundIdentifier'));
    return { range: node, name, isSuite, filter: name };
  },

  docTests(path, comments, textOf) {
    const fences = comments.filter((comment) => /^\/\/[/!] *```/.test(textOf(comment)));
    return fences.flatMap((opening, position): TestNode[] => {
      const closing = fences[position + 1];
      const runs = /```(rust|should_panic|edition\d+|,| )*$/.test(textOf(opening).trimEnd());
      if (position % 2 === 1 || !closing || !runs) return [];
      return [{ range: { from: opening.from, to: closing.to }, name: null, filter: path.replace(/^.*\//, '') }];
    });
  },

  isUnbreakable(node, textOf) {
    const { name, parent } = node;
    if (/Attribute$|Type$|Tokens$|^(MacroDefinition|TypeArgList|EnumItem)$/.test(name)) return true;
    if (name === 'MacroInvocation') return LOGS.test(textOf(node));
    if (name === 'ImplItem') return WORDS_AN_ERROR.test(textOf(node).slice(0, 200));
    if (name === 'CallExpression' && /^\w+::with_capacity\(/.test(textOf(node))) return true;
    // The length of an array is part of its type.
    if (parent?.name === 'ArrayExpression' && node.prevSibling?.name === ';') return true;
    return isForAnotherPlatform(node, textOf);
  },

  breakAt(node, textOf) {
    const found = breakAt(node, textOf);
    return found?.kind === 'text' && isInError(node, textOf) ? null : found;
  },

  breakBody,
  tracing: rustTracing,
};

function hasAttribute(node: SyntaxNode, pattern: RegExp, textOf: TextOf): boolean {
  return node.name === 'AttributeItem' && attributesOf(node, textOf).some((one) => pattern.test(one));
}

function isInError(node: SyntaxNode, textOf: TextOf): boolean {
  const list = ancestorOf(node, /^(ArgList|FunctionItem)$/);
  if (list?.name !== 'ArgList') return false;
  return TAKES_WORDING.test(textOf(list.prevSibling).slice(-40)) || isInError(list, textOf);
}
