// Helpers for moving about the syntax tree of a Python file.

import type { SyntaxNode } from '@lezer/common';
import { ancestorOf, type TextOf } from './language.ts';

export const COMPOUND = /^((If|While|For|Try|With|Match|Decorated)Statement|(Function|Class)Definition)$/;
const STATEMENT = /(Statement|Definition)$/;
const EXPRESSION = /(Expression|String)$|^(VariableName|Number|None|Boolean|Ellipsis)$/;

export const isStatement = ({ name }: SyntaxNode) => STATEMENT.test(name);
export const isExpression = ({ name }: SyntaxNode) => EXPRESSION.test(name);

export function isDocstring({ name, firstChild }: SyntaxNode): boolean {
  return name === 'ExpressionStatement' && /^(Continued)?String$/.test(firstChild?.name ?? '');
}

/** The node itself, or else the first of its later siblings, that is wanted. */
export function firstFrom(node: SyntaxNode | null, isWanted: (node: SyntaxNode) => boolean): SyntaxNode | null {
  let found = node;
  while (found && !isWanted(found)) found = found.nextSibling;
  return found;
}

/** The sibling before a node, past any comments. */
export function previous({ prevSibling }: SyntaxNode): SyntaxNode | null {
  return prevSibling?.name === 'Comment' ? previous(prevSibling) : prevSibling;
}

/** Those that share a line are listed one by one. */
export function statementsIn(block: SyntaxNode | null): SyntaxNode[] {
  const statements: SyntaxNode[] = [];
  for (let child = block?.firstChild; child; child = child.nextSibling) {
    if (child.name === 'StatementGroup') statements.push(...statementsIn(child));
    else if (isStatement(child)) statements.push(child);
  }
  return statements;
}

/** An overload, a protocol's method or an abstract one, which nobody means to call. */
export function isStub(definition: SyntaxNode, textOf: TextOf): boolean {
  return statementsIn(definition.getChild('Body')).every(
    (statement) => isDocstring(statement) || /^(pass$|\.\.\.$|raise NotImplementedError\b)/.test(textOf(statement)),
  );
}

/** A plain function that is not implemented is unfinished work, and so still counts. */
export function isAbstractBody({ name, parent }: SyntaxNode, textOf: TextOf): boolean {
  if (name !== 'Body' || parent?.name !== 'FunctionDefinition') return false;
  return ancestorOf(parent, /Definition$/)?.name === 'ClassDefinition' && isStub(parent, textOf);
}

export function isOnlyForTypes(node: SyntaxNode, textOf: TextOf): boolean {
  return node.name === 'Body' && /^(\w+\.)?TYPE_CHECKING$/.test(textOf(previous(node)));
}
