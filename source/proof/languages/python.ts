import { parser } from '@lezer/python';
import { breakToken, edit, type Language, negate } from './language.ts';

export const python: Language = {
  parserFor: () => parser,
  isComment: (node) =>
    node.name === 'Comment' ||
    (node.name === 'ExpressionStatement' && /^(Continued)?String$/.test(node.firstChild?.name ?? '')),
  isImport: ({ name }) => name === 'ImportStatement',

  testAt(node, textOf) {
    const isSuite = node.name === 'ClassDefinition';
    if (!isSuite && node.name !== 'FunctionDefinition') return null;
    const name = textOf(node.getChild('VariableName'));
    if (!(isSuite ? /Test/ : /^test/).test(name)) return null;
    return { range: node.parent?.name === 'DecoratedStatement' ? node.parent : node, name, isSuite, filter: name };
  },

  isUnbreakable(node, textOf) {
    if (/^(TypeDef|RaiseStatement|AssertStatement|Decorator)$/.test(node.name)) return true;
    if (node.name === 'AssignStatement') return /^(__\w+__|msg|message) *=/.test(textOf(node));
    if (node.name === 'IfStatement') return /^if (\w+\.)?(TYPE_CHECKING|__name__)\b/.test(textOf(node));
    return node.name === 'ExpressionStatement' && /^(self\.)?_?(log|logger|logging)\./.test(textOf(node));
  },

  breakAt(node, textOf) {
    const { parent, prevSibling } = node;
    if (prevSibling?.name === 'if' || prevSibling?.name === 'elif') return negate(node, textOf, 'not ');
    const token = breakToken(node, textOf);
    if (prevSibling?.name === 'return' && node.name !== 'None')
      return token ? { ...token, kind: 'returned' } : edit('returned', node, 'None');
    const isEffect = /^(Expression|Update)Statement$/.test(node.name) && parent?.name === 'Body';
    if (isEffect) return edit('statement', node, 'pass');
    return node.name === 'AssignStatement' && parent?.name === 'Body' ? edit('statement', node, 'pass') : token;
  },
};
