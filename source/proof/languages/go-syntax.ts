// Reads what the syntax of Go shows without its types. The breaks and their switches both rely on it.

import type { SyntaxNode } from '@lezer/common';
import { replaced } from '../text-edits.ts';
import { ancestorOf, type Edit, type Range, type TextOf } from './language.ts';

export const GO_FUNCTION = /^(FunctionDecl|MethodDecl|FunctionLiteral)$/;
const HOLDS_STATEMENTS = /^(Block|SwitchBlock|SelectBlock|LabeledStatement)$/;
/** A switch repeats the code that it breaks, which would make a long table grow by its square. */
const LONGEST_REPEATED = 1000;
/** Go takes a line break after one of these for a semicolon. */
const ENDS_A_STATEMENT = /(?<=[\p{L}\d_)\]}"'`]|\+\+|--)[ \t]*\n/gu;

/** Whether the node is a statement in a list of them, and not part of an `if` or a `for`. */
export function isListed({ name, parent }: SyntaxNode): boolean {
  return HOLDS_STATEMENTS.test(parent?.name ?? '') && /Statement$|^(Assignment|VarDecl)$/.test(name);
}

export function isBoolean(node: SyntaxNode): boolean {
  return node.name === 'BinaryExp' && Boolean(node.getChild('CompareOp') ?? node.getChild('LogicOp'));
}

export function nodesIn(node: SyntaxNode, names: RegExp): SyntaxNode[] {
  const found = names.test(node.name) ? [node] : [];
  for (let child = node.firstChild; child; child = child.nextSibling) found.push(...nodesIn(child, names));
  return found;
}

/** The variables of a declaration, in order. */
export function namesOf(declaration: SyntaxNode, textOf: TextOf): string[] {
  return (declaration.getChild('VarSpec') ?? declaration).getChildren('DefName').map(textOf);
}

/** The expressions after a `return`, `:=` or `=`. */
export function valuesOf(statement: SyntaxNode): SyntaxNode[] {
  const holder = statement.getChild('VarSpec') ?? statement;
  const values: SyntaxNode[] = [];
  const start = holder.getChild('return') ?? holder.getChild(':=') ?? holder.getChild('=');
  for (let next = start?.nextSibling; next; next = next.nextSibling)
    if (!/^,$|Comment$/.test(next.name)) values.push(next);
  return values;
}

/** The types that the function around the node returns. */
export function resultsAround(node: SyntaxNode, textOf: TextOf): string[] {
  const around = ancestorOf(node, GO_FUNCTION);
  const parameters = around?.getChildren('Parameters')[around.name === 'MethodDecl' ? 1 : 0];
  const results = parameters?.nextSibling;
  if (!results || results.name === 'Block') return [];
  if (results.name !== 'Parameters') return [textOf(results)];
  return results
    .getChildren('Parameter')
    .flatMap((one) => Array(Math.max(1, one.getChildren('DefName').length)).fill(textOf(one.lastChild)));
}

/**
 * The code of which a switch can hold a broken copy: the nearest comparison, or else a simple statement.
 * Go has no conditional expression, so a smaller part would need its type.
 */
export function repeatableAround(node: SyntaxNode, textOf: TextOf): SyntaxNode | null {
  let around: SyntaxNode | null = node;
  while (around && !isBoolean(around) && !isListed(around) && !/^(Block|ConstDecl)$/.test(around.name))
    around = around.parent;
  if (!around || around.to - around.from > LONGEST_REPEATED) return null;
  const isSimple = /^(BinaryExp|Assignment|(Expr|Send|Go|Defer|Return|IncDec)Statement)$/.test(around.name);
  const needsItsLines = nodesIn(around, /^String$/).some((one) => textOf(one).includes('\n'));
  return (isSimple || canAssignAgain(around, textOf)) && !needsItsLines ? around : null;
}

/** Whether the values of a declaration have no effects, and mean the same after it. */
function canAssignAgain(declaration: SyntaxNode, textOf: TextOf): boolean {
  if (declaration.name !== 'VarDecl' || declaration.getChild('SpecList')) return false;
  const names = namesOf(declaration, textOf);
  return valuesOf(declaration)
    .flatMap((value) => nodesIn(value, /^(CallExpr|<-|VariableName)$/))
    .every((part) =>
      part.name === 'VariableName'
        ? !names.includes(textOf(part))
        : /^(len|cap|min|max|string|byte|rune|(u?int|float)\d*)\(/.test(textOf(part)),
    );
}

/** The range of the node with the edit made, on one line. */
export function brokenCopy(node: SyntaxNode, edit: Edit, textOf: TextOf, range: Range = node): string {
  const comments = nodesIn(node, /Comment$/)
    .filter(({ from, to }) => from >= range.from && (to <= edit.from || from >= edit.to))
    .map(({ from, to }) => ({ from, to, text: ' ' }));
  const edits = [edit, ...comments].map(({ from, to, text }) => ({
    from: from - range.from,
    to: to - range.from,
    text,
  }));
  return replaced(textOf(range), edits).replace(ENDS_A_STATEMENT, ';').replaceAll('\n', ' ');
}
