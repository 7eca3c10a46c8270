import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/javascript';
import { bodyOf, FUNCTION, HOLDS_STATEMENTS, javascriptTracing, TYPES } from './javascript-tracing.ts';
import { ancestorOf, breakToken, type Edit, editOf, type Language, negate, type TextOf } from './language.ts';

const TEST_CALL = /^(?:\w+\.)?[xf]?(?:(describe|suite|context)|it|test|specify)\b/;
/** The grammar lacks an arrow's type predicate, an async arrow's type parameters, and an import's attributes. */
const UNKNOWN_SYNTAX =
  /(?<=\): )(asserts )?[\w$]+ is |(?<=\basync )<[^()\n]+>(?=\()|(?<=['"] )with \{ type: ['"]\w+['"] \}/g;
const LOGS = /^(this\.)?#?_?((console|log|logger)\??\.\w+|debug|log)\(/;
/** The value with which one part of a condition leaves the answer to the other. */
const NEUTRAL_VALUES: Record<string, string> = { '&&': 'true', '||': 'false' };

export const javascript: Language = {
  // In a .ts file, `<T>value` is a cast.
  parserFor: (path) =>
    parser.configure({ dialect: /\.[cm]?ts$/.test(path) ? 'ts' : `jsx${path.endsWith('.tsx') ? ' ts' : ''}` }),
  masked: (text) => text.replace(UNKNOWN_SYNTAX, (found) => ' '.repeat(found.length)),
  isComment: ({ name }) => name === 'LineComment' || name === 'BlockComment',
  isImport,
  isInlineTests: (node, textOf) => node.name === 'IfStatement' && /^if ?\(import\.meta\.vitest\)/.test(textOf(node)),

  testAt(node, textOf) {
    const args = node.name === 'CallExpression' ? node.getChild('ArgList') : null;
    const call = args && TEST_CALL.exec(textOf(node.firstChild));
    if (!call) return null;
    const title = args.firstChild?.nextSibling;
    // The body may come from a helper, but then the call must not be that of a pattern's `test` method.
    const isDenos = /^Deno\.test\b/.test(call[0]);
    const hasBody = isDenos || args.getChild('ArrowFunction') || args.getChild('FunctionExpression');
    if (!hasBody && !(node.firstChild?.name === 'VariableName' && title?.nextSibling?.name === ',')) return null;
    const isPlain = /String$/.test(title?.name ?? '') && !/\$\{/.test(textOf(title));
    const name = isPlain ? textOf(title).slice(1, -1).replace(/\\(.)/g, '$1') : null;
    return { range: node.parent?.name === 'AwaitExpression' ? node.parent : node, name, isSuite: Boolean(call[1]) };
  },

  isUnbreakable(node, textOf) {
    const { name, parent } = node;
    if (TYPES.test(name) || /^(ImportDeclaration|EnumDeclaration|ExportGroup)$/.test(name) || isImport(node, textOf))
      return true;
    if (name === 'ExportDeclaration') return node.getChild('from') !== null;
    if (name === 'ExpressionStatement') return node.firstChild?.name === 'String' || LOGS.test(textOf(node));
    if (!/^(Call|New)Expression$|^DynamicImport$/.test(name)) return parent?.name === 'ThrowStatement';
    const isWording = parent?.name === 'ThrowStatement' || /^(require|import|super|new \w*Error)\(/.test(textOf(node));
    return isWording || LOGS.test(textOf(node));
  },

  breakAt(node, textOf) {
    const { parent, prevSibling } = node;
    if (node.name.endsWith('Statement')) return breakStatement(node, textOf);
    if (decidedBy(node)) return negate(node, textOf);
    const isKey =
      /^(Pattern)?Property|^MethodDeclaration$/.test(parent?.name ?? '') && !/^[:=]$/.test(textOf(prevSibling));
    const token = isKey ? null : breakToken(node, textOf);
    if (!node.type.is('Expression') || /^(undefined|null)$/.test(textOf(node))) return token;
    if (prevSibling?.name === 'return' || prevSibling?.name === 'Arrow')
      return token ? { ...token, kind: 'returned' } : editOf('returned', node, 'undefined');
    const isValue = prevSibling?.name === 'Equals' && parent?.name === 'VariableDeclaration';
    const isLocal = isValue && parent.parent?.name === 'Block' && !bodyOf(node) && node.name !== 'ClassExpression';
    return isLocal && !token ? editOf('statement', node, 'undefined') : token;
  },

  sidesAt(node, textOf) {
    if (!node.type.is('Expression') || node.name === 'BooleanLiteral') return [];
    const held = (value: string): Edit => ({ kind: 'side', from: node.from, to: node.to, text: value });
    if (isBranchCondition(node)) return [held('true'), held('false')];
    const neutral = NEUTRAL_VALUES[textOf(node.parent?.getChild('LogicOp'))];
    const isTest = node.getChild('CompareOp') !== null || isInBranchCondition(node);
    return neutral && isTest && !node.getChild('LogicOp') ? [held(neutral)] : [];
  },

  breakBody(node, textOf) {
    const body = bodyOf(node);
    if (body?.name !== 'Block' || textOf(node).startsWith('constructor')) return null;
    const acts = (statement: SyntaxNode) =>
      !javascript.isUnbreakable(statement, textOf) && !/^return( null| undefined)?;?$/.test(textOf(statement));
    return body.getChildren('Statement').some(acts) ? editOf('body', body, '{}') : null;
  },

  tracing: javascriptTracing,
};

/** The branch or loop of which the node is the whole condition. */
function decidedBy({ parent, prevSibling }: SyntaxNode): SyntaxNode | null {
  if (parent?.name === 'ConditionalExpression') return prevSibling ? null : parent;
  const statement = parent?.name === 'ParenthesizedExpression' && prevSibling?.name === '(' ? parent.parent : null;
  return statement && /^(If|While|Do)Statement$/.test(statement.name) ? statement : null;
}

function isBranchCondition(node: SyntaxNode): boolean {
  return /^(IfStatement|ConditionalExpression)$/.test(decidedBy(node)?.name ?? '');
}

function isInBranchCondition({ parent }: SyntaxNode): boolean {
  if (!parent || !/^(Binary|Unary|Parenthesized)Expression$/.test(parent.name)) return false;
  return isBranchCondition(parent) || isInBranchCondition(parent);
}

function breakStatement(node: SyntaxNode, textOf: TextOf): Edit | null {
  const { name, parent } = node;
  const removed = editOf('statement', node, HOLDS_STATEMENTS.test(parent?.name ?? '') ? '' : ';');
  if (name === 'ThrowStatement') return ancestorOf(node, FUNCTION) && editOf('statement', node, 'return;');
  // These are the jumps that a branch is there for. One that ends a case may change nothing.
  if (/^(Break|Continue|Return)Statement$/.test(name)) {
    const isInBranch = (parent?.name === 'Block' ? parent.parent : parent)?.name === 'IfStatement';
    return isInBranch && !node.getChild('Expression') ? removed : null;
  }
  // Without what a module defines, or without the call of `super`, any test would crash.
  const isDefinition = parent?.name === 'Script' && node.firstChild?.name === 'AssignmentExpression';
  return name === 'ExpressionStatement' && !isDefinition && !textOf(node).startsWith('super(') ? removed : null;
}

function isImport(node: SyntaxNode, textOf: TextOf): boolean {
  if (node.name === 'VariableDeclaration') return /= *require\([^()]*\)[\w.]*;?$/.test(textOf(node));
  // One that takes no names is there for what it does.
  return node.name === 'ImportDeclaration' && node.getChild('from') !== null;
}
