import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { ancestorOf, breakToken, type Edit, editOf, type Language, negate, type TextOf } from './language.ts';
import { isDocstring, isExpression, isOnlyForTypes, isStatement, previous } from './python-syntax.ts';
import { pythonTracing } from './python-tracing.ts';

/** What the grammar lacks. Each reads as a name or a number once it is masked. */
const UNKNOWN_SYNTAX = new RegExp(
  [
    /\byield(?=[ \t]*([)#;]|$))/,
    /\.(?<=(?<![\w.])\d+\.)(?![\w.])/,
    /(?<=\bas )(\([\w, *]+\)|\w+(\.\w+)+)(?=[:,])/,
    /(\(\)|\[\]|\{\})(?<=^[ \t]*case .{2,200})/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
const LOGS = /^((self|cls)\.)?_*(log|logger|logging)\.|^(warnings\.)?warn\(/i;
const MAKES_TYPE = /^(\w+\.)?(TypeVar|TypeVarTuple|ParamSpec|NewType|Literal|getLogger)$/;

export const python: Language = {
  parserFor: () => parser,
  masked: (text) => text.replace(UNKNOWN_SYNTAX, (found) => '_'.repeat(found.length)),
  isComment: (node) => node.name === 'Comment' || isDocstring(node),
  isImport: ({ name }) => name === 'ImportStatement',

  testAt(node, textOf) {
    const isSuite = node.name === 'ClassDefinition';
    if (!isSuite && node.name !== 'FunctionDefinition') return null;
    const name = textOf(node.getChild('VariableName'));
    if (!(isSuite ? /Test/ : /^test/).test(name)) return null;
    return { range: node.parent?.name === 'DecoratedStatement' ? node.parent : node, name, isSuite, filter: name };
  },

  isUnbreakable(node, textOf) {
    const { name, parent } = node;
    if (/^(TypeDef|TypeDefinition|TypeParamList|AssertStatement|Decorator|ImportStatement)$/.test(name)) return true;
    if (name === 'RaiseStatement') return /^raise NotImplementedError\b/.test(textOf(node));
    if (name === 'AssignStatement') return /^(__\w+__|msg|message) *[:=]/.test(textOf(node));
    if (name === 'ExpressionStatement') return LOGS.test(textOf(node)) || textOf(node) === '...';
    if (/^(Call|Member)Expression$/.test(name) && MAKES_TYPE.test(textOf(node.firstChild))) return true;
    if (previous(node)?.name === 'AssignOp' && textOf(node.prevSibling?.prevSibling) === 'stacklevel') return true;
    const isAboutLoading = previous(node)?.name === 'if' && /^((\w+\.)?TYPE_CHECKING|__name__)\b/.test(textOf(node));
    return isAboutLoading || parent?.name === 'RaiseStatement' || isOnlyForTypes(node, textOf);
  },

  breakAt(node, textOf) {
    if (isStatement(node)) return breakStatement(node, textOf);
    // An update is left out as a whole, since `-=` is not the opposite of `+=` for a list or a string.
    const token = node.name === 'UpdateOp' ? null : breakToken(node, textOf);
    if (!isExpression(node) || node.name === 'None') return token;
    const before = previous(node);
    if (/^(if|elif|while)$/.test(before?.name ?? '')) return token ?? negate(node, textOf, 'not ');
    if (
      /^(return|yield)$/.test(before?.name ?? '') ||
      (node.parent?.name === 'LambdaExpression' && before?.name === ':')
    )
      return token ? { ...token, kind: 'returned' } : editOf('returned', node, 'None');
    // Without what a module or a class defines, any test would crash.
    if (token || !isInFunction(node)) return token;
    const isIterated = before?.name === 'in' && node.parent?.firstChild?.name === 'for';
    if (isIterated || before?.name === 'from') return editOf('statement', node, '()');
    return isAssigned(node) || isArgumentOnItsLine(node, textOf) ? editOf('statement', node, 'None') : null;
  },

  tracing: pythonTracing,
};

function breakStatement(node: SyntaxNode, textOf: TextOf): Edit | null {
  const { name, parent, lastChild } = node;
  const removed = editOf('statement', node, 'pass');
  // These are the jumps that a branch is there for. One that ends a block may change nothing.
  if (/^(Break|Continue|Return)Statement$/.test(name))
    return parent?.parent?.name === 'IfStatement' && /^(\w+|return None)$/.test(textOf(node)) ? removed : null;
  // Without its `yield`, a function might be no generator.
  if (name === 'ExpressionStatement') return textOf(node) === 'yield' ? null : removed;
  if (!isInFunction(node)) return null;
  const resets = name === 'AssignStatement' && lastChild?.name === 'None' && node.firstChild?.name !== 'VariableName';
  return resets || /^(Update|Delete|Raise)Statement$/.test(name) ? removed : null;
}

function isInFunction(node: SyntaxNode): boolean {
  return ancestorOf(node, /^(Function|Class)Definition$/)?.name === 'FunctionDefinition';
}

function isAssigned(node: SyntaxNode): boolean {
  return node.parent?.name === 'AssignStatement' && node.to === node.parent.to && node.from > node.parent.from;
}

/** An argument on a line of its own may be all that changed in its statement, so it gets a break of its own. */
function isArgumentOnItsLine(node: SyntaxNode, textOf: TextOf): boolean {
  const before = previous(node);
  if (node.parent?.name !== 'ArgList' || !before || !/^[,)]$/.test(node.nextSibling?.name ?? '')) return false;
  const start = before.name === 'AssignOp' ? previous(before) : node;
  const separator = start && previous(start);
  if (!separator || !/^[(,]$/.test(separator.name)) return false;
  return textOf({ from: separator.to, to: start.from }).includes('\n');
}
