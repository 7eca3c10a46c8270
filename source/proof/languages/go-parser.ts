// Lezer's grammar for Go is made for colours, and has two faults that a rewrite cannot live with.
// It ends no statement at a line break after `true` or `false`, and it reads `a < len(b)` as `(a < len)(b)`.

import { type NodeType, type SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@lezer/go';

interface Branch {
  type: NodeType;
  from: number;
  to: number;
  children: Branch[];
}

const HAS_SUFFIX = /^((Call|Selector|Index|Slice)Expr|TypeAssertion)$/;
/** From the loosest. Any other operator binds as a product does. */
const PRECEDENCE = [/^\|\|$/, /^&&$/, /^([=!]=|[<>]=?)$/, /^[-+|^]$/];
const BOOL = parser.nodeSet.types.find(({ name }) => name === 'Bool');

export function parseGo(text: string): Tree {
  const precedence = ({ children }: Branch) => {
    const operator = children.find(({ type }) => type.name.endsWith('Op'));
    const level = PRECEDENCE.findIndex((pattern) => pattern.test(text.slice(operator?.from, operator?.to)));
    return level < 0 ? PRECEDENCE.length : level;
  };

  /** Where a node binds tighter than its first child, it belongs to that child's last operand. */
  function regrouped(outer: Branch): Branch {
    const [first, ...rest] = outer.children;
    const operand = first?.children.at(-1);
    if (!first || !operand) return outer;
    const isTighter = HAS_SUFFIX.test(outer.type.name)
      ? /^(Binary|Unary)Exp$/.test(first.type.name)
      : outer.type.name === 'BinaryExp' && first.type === outer.type && precedence(outer) > precedence(first);
    if (!isTighter) return outer;
    const inner = regrouped({ ...outer, from: operand.from, children: [operand, ...rest] });
    return { ...first, to: outer.to, children: first.children.with(-1, inner) };
  }

  function branchOf({ type, from, to, firstChild }: SyntaxNode): Branch {
    const children: Branch[] = [];
    for (let child = firstChild; child; child = child.nextSibling) children.push(branchOf(child));
    const isBool = type.name === 'VariableName' && /^(true|false)$/.test(text.slice(from, to));
    return regrouped({ type: (isBool && BOOL) || type, from, to, children });
  }

  const masked = text.replace(/\b(tru|fals)e\b/g, '$1_');
  return treeOf(branchOf(parser.parse(masked).topNode));
}

function treeOf({ type, from, to, children }: Branch): Tree {
  const positions = children.map((child) => child.from - from);
  return new Tree(type, children.map(treeOf), positions, to - from);
}
