import type { SyntaxNode } from '@lezer/common';
import { parseGo } from './go-parser.ts';
import { GO_FUNCTION, isListed, namesOf, nodesIn, repeatableAround, resultsAround, valuesOf } from './go-syntax.ts';
import { goTracing } from './go-tracing.ts';
import { ancestorOf, breakToken, type Edit, editOf, type Language, negate, type TextOf } from './language.ts';

const NUMBER_TYPE = '((u?int|float)\\d*|byte|rune|time\\.Duration)';
const IS_NUMBER_TYPE = new RegExp(`^${NUMBER_TYPE}$`);
const IS_ZERO = /^(nil|0|""|false|[\w.[\]]+\{\})$/;
const WORDING = /^(panic|make|fmt\.Errorf|errors\.(New|Errorf|Wrapf?|WithMessagef?))\(/;
const LOGS = /^(\w+\.)?([sk]?log|[lL]ogger|logrus)\.\w+\(/;
/** Without these a program only holds on to something for longer. */
const RELEASES = /^(defer |_ = )?([\w.]+\.(Close|Stop|Grow)|\w*[cC]ancel)\(/;

export const go: Language = {
  parserFor: () => ({ parse: parseGo }),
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

  isUnbreakable(node, textOf) {
    // Another key or index may be there twice, which does not compile.
    if (/^(ImportDecl|TypeDecl|Key|\w+Type)$/.test(node.name)) return true;
    if (node.name === 'CallExpr') return WORDING.test(textOf(node)) || LOGS.test(textOf(node));
    // Which numbers an enumeration has is seldom the point.
    if (node.name === 'ConstSpec') return /= (iota \+ 1|1 << iota)$/.test(textOf(node));
    if (node.name === 'VarSpec') return namesOf(node, textOf).every((name) => name === '_');
    if (!/^(ExprStatement|DeferStatement|Assignment)$/.test(node.name)) return false;
    return [WORDING, LOGS, RELEASES, /^_ = \w+$/].some((pattern) => pattern.test(textOf(node)));
  },

  breakAt(node, textOf) {
    if (isListed(node)) return breakStatement(node, textOf);
    if (isCondition(node)) return negate(node, textOf);
    // A result is broken with its statement.
    const token = node.parent?.name === 'ReturnStatement' ? null : breakToken(node, textOf);
    if (token?.kind !== 'operator') return token && isWorthItsBuild(node, textOf) ? token : null;
    const mayJoinText = textOf(node) === '+=' || (textOf(node) === '+' && !addsNumbers(node, textOf));
    return !mayJoinText && isWorthItsBuild(node, textOf) ? token : null;
  },

  tracing: goTracing,
};

function isCondition({ name, parent, prevSibling, nextSibling, type }: SyntaxNode): boolean {
  if (!type.is('Expr') || name === 'Bool') return false;
  if (parent?.name === 'ForClause') return prevSibling?.name === ';' && nextSibling?.name === ';';
  if (parent?.name !== 'Case') return /^(If|For)Statement$/.test(parent?.name ?? '');
  return (
    parent.parent?.parent?.name === 'SwitchStatement' && /^(switch|;)$/.test(parent.parent.prevSibling?.name ?? '')
  );
}

/** A token that no switch can break takes a build of its own, so it is left alone if another break stands in. */
function isWorthItsBuild(token: SyntaxNode, textOf: TextOf): boolean {
  if (token.name === 'Bool' || repeatableAround(token, textOf)) return true;
  const numberBeside = token.name === 'ArithOp' && token.parent?.getChild('Number');
  if (numberBeside && !ancestorOf(token, /^ConstDecl$/)) return false;
  let around = token.parent;
  while (around && !isListed(around) && around.name !== 'ConstDecl') around = around.parent;
  return !around || !isListed(around) || breakStatement(around, textOf) === null;
}

/** Strings are joined with `+` too, and cannot be subtracted. */
function addsNumbers(plus: SyntaxNode, textOf: TextOf): boolean {
  let sum = plus;
  while (sum.parent?.name === 'BinaryExp' && sum.parent.getChild('ArithOp')) sum = sum.parent;
  if (sum.parent?.name === 'ReturnStatement')
    if (
      IS_NUMBER_TYPE.test(
        resultsAround(sum, textOf)[valuesOf(sum.parent).findIndex(({ from }) => from === sum.from)] ?? '',
      )
    )
      return true;
  const scope = textOf(ancestorOf(sum, GO_FUNCTION));
  const isNumber = (part: SyntaxNode | null): boolean => {
    if (part?.name === 'BinaryExp')
      return textOf(part.getChild('ArithOp')) !== '+' || isNumber(part.firstChild) || isNumber(part.lastChild);
    if (part?.name === 'VariableName')
      return new RegExp(`\\b${textOf(part)}((, \\w+)* ${NUMBER_TYPE}\\b| := (\\d|len\\())`).test(scope);
    return new RegExp(`^(\\d|'|(len|cap|${NUMBER_TYPE})\\()`).test(textOf(part));
  };
  return isNumber(sum);
}

function breakStatement(node: SyntaxNode, textOf: TextOf): Edit | null {
  if (node.name === 'VarDecl') return breakDeclaration(node, textOf);
  if (node.name === 'ReturnStatement' && valuesOf(node).length > 0) return breakResult(node, textOf);
  if (/^(Assignment|(Expr|IncDec|Send|Go|Defer)Statement)$/.test(node.name)) return editOf('statement', node, '');
  // These are the jumps that a branch is there for. A function with results may not compile without its `return`.
  const isJump =
    /^(break|continue)\b/.test(textOf(node)) || (textOf(node) === 'return' && resultsAround(node, textOf).length === 0);
  return isJump && node.parent?.parent?.name === 'IfStatement' ? editOf('statement', node, '') : null;
}

/** Go has no name for the zero of an unknown type, so this break compiles only as a switch. */
function breakDeclaration(node: SyntaxNode, textOf: TextOf): Edit | null {
  const place = namesOf(node, textOf).findIndex((name) => name !== '_');
  const values = valuesOf(node);
  const value = values[place] ?? values[0];
  if (place < 0 || !value || /^(FunctionLiteral|Number|String|Bool)$/.test(value.name)) return null;
  if (IS_ZERO.test(textOf(value)) || WORDING.test(textOf(value))) return null;
  return editOf('statement', node, `${textOf(node)}; ${namesOf(node, textOf)[place]} = zero`);
}

/** When a function returns an error, its other results mean nothing, so the break drops the error. */
function breakResult(statement: SyntaxNode, textOf: TextOf): Edit | null {
  const [types, values] = [resultsAround(statement, textOf), valuesOf(statement)];
  const [first, last] = [values[0], values.at(-1)];
  if (!first || !last) return null;
  if (values.length < types.length) return editOf('returned', first, types.map(zeroOf).join(', '));
  const isFailure =
    types.at(-1) === 'error' && textOf(last) !== 'nil' && (isZero(first, textOf) || WORDING.test(textOf(last)));
  if (isFailure) return editOf('returned', last, 'nil');
  if (types.length > 1 && textOf(last) === 'false') return editOf('returned', last, 'true');
  const [type = '', text] = [types[0], textOf(first)];
  const token = breakToken(first, textOf);
  if (token) return { ...token, kind: 'returned' };
  // The copy of a long value would need a build of its own.
  const isShort = repeatableAround(statement, textOf) && nodesIn(first, /Comment$/).length === 0;
  if (isShort && type === 'bool') return editOf('returned', first, `!(${text})`);
  if (isShort && type === 'string') return editOf('returned', first, `${text} + "X"`);
  if (isShort && IS_NUMBER_TYPE.test(type)) return editOf('returned', first, `${text} + 1`);
  return isZero(first, textOf) ? null : editOf('returned', first, zeroOf(type));
}

/** Generic code declares a variable only to return it as it is. */
function isZero(value: SyntaxNode, textOf: TextOf): boolean {
  if (value.name !== 'VariableName' || IS_ZERO.test(textOf(value))) return IS_ZERO.test(textOf(value));
  const mentions = nodesIn(ancestorOf(value, GO_FUNCTION) ?? value, /^(DefName|VariableName)$/);
  const [only, ...others] = mentions.filter(
    (one) => textOf(one) === textOf(value) && one.parent?.name !== 'ReturnStatement',
  );
  return others.length === 0 && only?.parent?.name === 'VarSpec' && !only.parent.getChild('=');
}

function zeroOf(type: string): string {
  if (/^(\*|\[\]|map\[|func\(|(error|any|interface\{\})$)/.test(type)) return 'nil';
  if (IS_NUMBER_TYPE.test(type)) return '0';
  return { string: '""', bool: 'false' }[type] ?? `*new(${type})`;
}
