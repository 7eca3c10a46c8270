import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/go';
import { ancestorOf, breakToken, type Edit, edit, type Language, negate, type TextOf } from './language.ts';

export const go: Language = {
  parserFor: () => parser,
  // The compiler reads directives, and `go test` the output that an example expects.
  isComment: (node, textOf) =>
    /Comment$/.test(node.name) &&
    !textOf(node).startsWith('//go:') &&
    !/^Example/.test(textOf(ancestorOf(node, /^FunctionDecl$/)?.getChild('DefName'))),
  isImport: ({ name }) => name === 'ImportDecl',

  testAt(node, textOf) {
    if (node.name !== 'FunctionDecl' && node.name !== 'MethodDecl') return null;
    const name = textOf(node.getChild('DefName') ?? node.getChild('FieldName'));
    if (!/^(Test|Example|Fuzz)/.test(name) || name === 'TestMain') return null;
    // A suite's method runs under a function whose name is not known here, so its filter matches every test.
    return { range: node, name, filter: node.name === 'MethodDecl' ? 'Test' : name };
  },

  isUnbreakable: (node, textOf) =>
    /^(ImportDecl|TypeDecl)$/.test(node.name) ||
    (node.name === 'CallExpr' && /^(panic|make|fmt\.Errorf|errors\.\w+|s?log\.\w+)\(/.test(textOf(node))),

  breakAt(node, textOf) {
    if (node.parent?.name === 'IfStatement' && node.nextSibling?.name === 'Block' && node.name !== 'else')
      return negate(node, textOf);
    const token = breakToken(node, textOf);
    if (node.prevSibling?.name === 'return') return token ? { ...token, kind: 'returned' } : breakResult(node, textOf);
    return /^(ExprStatement|Assignment|IncDecStatement)$/.test(node.name) && node.parent?.name === 'Block'
      ? edit('statement', node, '')
      : token;
  },
};

/** Keeps the expression where it can, since a variable that is no longer used does not compile. */
function breakResult(value: SyntaxNode, textOf: TextOf): Edit | null {
  const results = ancestorOf(value, /^(FunctionDecl|MethodDecl|FunctionLiteral)$/)?.getChild('Block')?.prevSibling;
  const first = results?.name === 'Parameters' ? results.getChild('Parameter')?.lastChild : results;
  const [type, text] = [textOf(first), textOf(value)];
  if (type === 'bool') return edit('returned', value, `!(${text})`);
  if (type === 'string') return edit('returned', value, `${text} + "X"`);
  if (/^(u?int|float)\d*$/.test(type)) return edit('returned', value, `${text} + 1`);
  return text !== 'nil' && /^(\*|\[\]|map\[|error$)/.test(type) ? edit('returned', value, 'nil') : null;
}
