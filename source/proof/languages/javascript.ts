import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/javascript';
import { breakToken, edit, type Language, negate, type TextOf } from './language.ts';

const TEST_CALL = /^(?:\w+\.)?[xf]?(?:(describe|suite|context)|it|test|specify)\b/;
const TYPES =
  /^(TypeAnnotation|TypeAliasDeclaration|InterfaceDeclaration|TypeArgList|TypeParamList|AmbientDeclaration|\w+Type)$/;

export const javascript: Language = {
  // In a .ts file, `<T>value` is a cast.
  parserFor: (path) =>
    parser.configure({ dialect: /\.[cm]?ts$/.test(path) ? 'ts' : `jsx${path.endsWith('.tsx') ? ' ts' : ''}` }),
  isComment: ({ name }) => name === 'LineComment' || name === 'BlockComment',
  isImport,
  isInlineTests: (node, textOf) => node.name === 'IfStatement' && /^if ?\(import\.meta\.vitest\)/.test(textOf(node)),

  testAt(node, textOf) {
    const args = node.name === 'CallExpression' ? node.getChild('ArgList') : null;
    const call = args && TEST_CALL.exec(textOf(node.firstChild));
    if (!call) return null;
    const title = args.firstChild?.nextSibling;
    // The body may come from a helper, but then the call must not be that of a pattern's `test` method.
    const hasBody = args.getChild('ArrowFunction') ?? args.getChild('FunctionExpression');
    if (!hasBody && !(node.firstChild?.name === 'VariableName' && title?.nextSibling?.name === ',')) return null;
    const isPlain = /String$/.test(title?.name ?? '') && !/\$\{/.test(textOf(title));
    const name = isPlain ? textOf(title).slice(1, -1).replace(/\\(.)/g, '$1') : null;
    return { range: node.parent?.name === 'AwaitExpression' ? node.parent : node, name, isSuite: Boolean(call[1]) };
  },

  isUnbreakable(node, textOf) {
    if (TYPES.test(node.name) || /^(ThrowStatement|ImportDeclaration)$/.test(node.name) || isImport(node, textOf))
      return true;
    if (node.name === 'ExportDeclaration') return node.getChild('from') !== null;
    if (node.name === 'ExpressionStatement') return node.firstChild?.name === 'String';
    const isCall = /^(Call|New)Expression$|^DynamicImport$/.test(node.name);
    return isCall && /^((console|log|logger)\.\w+|debug|require|import|new \w*Error)\(/.test(textOf(node));
  },

  breakAt(node, textOf) {
    const { parent, prevSibling } = node;
    const isCondition =
      (parent?.parent?.name === 'IfStatement' &&
        prevSibling?.name === '(' &&
        parent.name === 'ParenthesizedExpression') ||
      (parent?.name === 'ConditionalExpression' && !prevSibling);
    if (isCondition) return negate(node, textOf);
    const token = breakToken(node, textOf);
    const isReturned = prevSibling?.name === 'return' || (prevSibling?.name === 'Arrow' && node.name !== 'Block');
    if (isReturned && !/^(;|undefined|null)$/.test(textOf(node)))
      return token ? { ...token, kind: 'returned' } : edit('returned', node, 'undefined');
    const isLocalValue = prevSibling?.name === 'Equals' && parent?.parent?.name === 'Block';
    if (isLocalValue && !token && node.name !== 'ArrowFunction') return edit('statement', node, 'undefined');
    const isEffect = node.name === 'ExpressionStatement' && parent?.name === 'Block';
    return isEffect ? edit('statement', node, '') : token;
  },
};

function isImport(node: SyntaxNode, textOf: TextOf): boolean {
  if (node.name === 'VariableDeclaration') return /= *require\([^()]*\)[\w.]*;?$/.test(textOf(node));
  // One that takes no names is there for what it does.
  return node.name === 'ImportDeclaration' && node.getChild('from') !== null;
}
