// What the attributes and the surroundings of a node of Rust say of it.

import type { SyntaxNode } from '@lezer/common';
import { ancestorOf, type TextOf } from './language.ts';

const OPERATING_SYSTEM = process.platform === 'darwin' ? 'macos' : process.platform;
/** The settings that are sure on a machine that runs harness. Features and the like are not among them. */
const PLATFORM: Record<string, string> = { target_family: 'unix', target_os: OPERATING_SYSTEM };
const EVALUATES = /^(FunctionItem|ClosureExpression|Const(Item|Block)|StaticItem|EnumVariant|TypeArgList|\w+Type)$/;

/** The node's children, less comments, attributes and punctuation. */
export function partsOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const parts: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (!/Comment$|Attribute$|^\W/.test(child.name)) parts.push(child);
  return parts;
}

export function attributesOf(node: SyntaxNode, textOf: TextOf): string[] {
  return node.getChildren('Attribute').map(textOf);
}

export function isConstFunction(node: SyntaxNode | null): boolean {
  return node?.name === 'FunctionItem' && node.getChild('const') !== null;
}

/** Whether the compiler may work the node out, and so would refuse a call of our runtime there. */
export function isConstant(node: SyntaxNode): boolean {
  const around = ancestorOf(node, EVALUATES);
  return isConstFunction(around) || !/^(FunctionItem|ClosureExpression)$/.test(around?.name ?? '');
}

export function isForAnotherPlatform(node: SyntaxNode, textOf: TextOf): boolean {
  return attributesOf(node, textOf).some((attribute) => {
    const condition = /^#\[cfg\((.*)\)\]$/s.exec(attribute)?.[1];
    return condition !== undefined && !mayHold(condition);
  });
}

/** Works from the inside out, with 1 for true, 0 for false and ? for what only the compiler knows. */
function mayHold(condition: string): boolean {
  let rest = condition.replace(/\s/g, '').replace(/\b(\w+)\b(?:="([^"]*)")?(?!\()/g, (_, key, value) => {
    if (key === 'unix' || key === 'windows') return key === 'unix' ? '1' : '0';
    if (key === 'target_arch' && value?.startsWith('wasm')) return '0';
    return PLATFORM[key] ? `${Number(PLATFORM[key] === value)}` : '?';
  });
  for (let last = ''; rest !== last; ) {
    last = rest;
    rest = rest.replace(/(all|any|not)\(([01?,]*)\)/g, (_, operator, values) => {
      const [decisive, otherwise] = operator === 'all' ? '01' : '10';
      const result = [decisive, '?'].find((value) => values.includes(value)) ?? otherwise;
      return operator === 'not' && result !== '?' ? `${1 - Number(result)}` : `${result}`;
    });
  }
  return rest !== '0';
}
