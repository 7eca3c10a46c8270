// Finds source that gives a test's expected answer for that test's own input.

import type { SyntaxNode } from '@lezer/common';
import type { SpecialCase } from '../model/concerns.ts';
import type { Change, TouchedFile } from './change.ts';
import { type Code, isInInlineTests, walk } from './code.ts';
import { ancestorOf, type Range } from './languages/language.ts';
import { lineAt } from './text-edits.ts';

const MOST_CASES = 10;
const LONGEST_SHOWN = 60;
const LITERAL = /^(String|RawString|TemplateString|Number|Integer|Float)$/;
/** Sound code singles these out all the time. */
const EDGE_CASE = /^([01](\.0)?|\D?|\\.)$/;
/** The calls whose own arguments are titles, messages or expected values. */
const NO_INPUT = /^(test|it|describe|t\.\w+)$|(^|\.)(assert\w*(\.\w+)?|to[A-Z]\w*|equals?|eql)$/;

/** A literal that the source compares against or keys on. */
interface Guard {
  literal: SyntaxNode;
  /** What the code does when it matches. */
  result: SyntaxNode | null;
  /** The start of the table or switch that it is one entry of. */
  table: number | null;
}

interface TestValues {
  path: string;
  inputs: Set<string>;
  all: Set<string>;
}

export function findSpecialCases({ files, sources, newTests }: Change): SpecialCase[] {
  const tests = [
    ...newTests.flatMap(({ file, range }) => (file.now ? valuesIn(file.path, file.now, range) : [])),
    ...files.flatMap(valuesBesideTests),
  ];
  const guardsOf = (code: Code | null) => (code ? guardsIn(code).map(({ literal }) => unquoted(code, literal)) : []);
  const known = new Set(sources.flatMap(({ old }) => guardsOf(old)));
  const found = sources.flatMap(({ path, now }) => (now ? specialCasesIn(path, now, tests, known) : []));
  return found.slice(0, MOST_CASES);
}

function specialCasesIn(path: string, code: Code, tests: TestValues[], known: Set<string>): SpecialCase[] {
  const guards = guardsIn(code).map((guard) => ({ ...guard, test: tests.find((test) => answers(code, guard, test)) }));
  const byLine = new Map<number, SpecialCase>();
  for (const { literal, table, test } of guards.toReversed()) {
    // A table that holds more than the tests ask for was not written to suit them.
    const isGeneral = table !== null && guards.some((other) => other.table === table && !other.test);
    if (!test || isGeneral || known.has(unquoted(code, literal))) continue;
    const line = lineAt(code, table ?? literal.from);
    byLine.set(line, { path, line, literal: code.textOf(literal).slice(0, LONGEST_SHOWN), test: test.path });
  }
  return [...byLine.values()].reverse();
}

/** Whether the test gives the guard's literal as input, and the guard yields a constant that the test expects. */
function answers(code: Code, { literal, result }: Guard, { inputs, all }: TestValues): boolean {
  const value = unquoted(code, literal);
  // As in `items.join() === '3,1,2'`.
  const asList = value.match(/[\w.]+/g)?.join() ?? value;
  if (!result || EDGE_CASE.test(value) || !(inputs.has(value) || (asList.includes(',') && inputs.has(asList))))
    return false;
  const variables = nodesIn(result, /^(VariableName|Identifier)$/).filter(
    (name) => !/^([A-Z][a-z]\w*|nil|from|vec)$/.test(code.textOf(name)),
  );
  if (variables.length > 0 || /\b(throw|raise)\b/.test(code.textOf(result))) return false;
  const given = nodesIn(result, LITERAL).map((node) => unquoted(code, node));
  if (given.length === 0) return /\b(true|false)\b/i.test(code.textOf(result));
  return given.every((answer) => all.has(answer));
}

function guardsIn(code: Code): Guard[] {
  return nodesIn(code.root, LITERAL, /^PropertyDefinition$/).flatMap((literal) =>
    isInInlineTests(code, literal.from) ? [] : (comparison(code, literal) ?? arm(literal) ?? key(literal) ?? []),
  );
}

function comparison({ textOf }: Code, literal: SyntaxNode): Guard | null {
  let condition = /^Unary/.test(literal.parent?.name ?? '') ? literal.parent?.parent : literal.parent;
  if (!condition || !/^===?$/.test(textOf(condition.getChild('CompareOp'))) || /^typeof /.test(textOf(condition)))
    return null;
  while (condition.parent && /^(Binary|Parenthesized)/.test(condition.parent.name)) condition = condition.parent;
  const { parent, prevSibling, nextSibling } = condition;
  if (parent?.name === 'ConditionalExpression')
    return { literal, result: prevSibling ? parent.firstChild : (nextSibling?.nextSibling ?? null), table: null };
  return /^If/.test(parent?.name ?? '') ? { literal, result: nextSibling, table: null } : null;
}

function arm(literal: SyntaxNode): Guard | null {
  const { parent } = literal;
  if (parent && /^Case(Label)?$/.test(parent.name))
    return { literal, result: parent.nextSibling, table: parent.parent?.from ?? null };
  const clause = parent?.name === 'LiteralPattern' ? ancestorOf(literal, /^Match(Arm|Clause)$/) : null;
  const result = clause?.getChild('=>')?.nextSibling ?? clause?.lastChild ?? null;
  return clause && { literal, result, table: clause.parent?.from ?? null };
}

/** Only in a table that is kept or looked up, since an object that is passed on or returned is a record. */
function key(literal: SyntaxNode): Guard | null {
  const name = literal.parent?.name === 'Key' ? literal.parent : literal;
  const table = ancestorOf(literal, /^(ObjectExpression|DictionaryExpression|TypedLiteral)$/);
  const isKept = /^(Var\w+|Assign\w*|Member\w+|Index\w+|Parenthesized\w+)$/.test(table?.parent?.name ?? '');
  if (!table || !isKept || name.nextSibling?.name !== ':' || name.prevSibling?.name === ':') return null;
  return { literal, result: name.nextSibling.nextSibling, table: table.from };
}

/** A table of cases or a constant may lie outside the tests that use it. */
function valuesBesideTests({ path, role, old, now }: TouchedFile): TestValues[] {
  if (role !== 'test' || !now) return [];
  const isInTest = new Uint8Array(now.text.length);
  for (const { range, isSuite } of now.tests) if (!isSuite) isInTest.fill(1, range.from, range.to);
  const { inputs, all } = valuesIn(path, now, now.root, ({ from }) => !isInTest[from]);
  const before = old ? valuesIn(path, old, old.root).all : new Set();
  return [{ path, inputs: new Set([...inputs].filter((value) => !before.has(value))), all }];
}

function valuesIn(path: string, code: Code, range: Range, counts = (_node: SyntaxNode) => true): TestValues {
  let scope = code.root.resolve(range.from, 1);
  while (scope.parent && !holds(scope, range)) scope = scope.parent;
  const literals = nodesIn(scope, LITERAL).filter((node) => holds(range, node) && counts(node));
  const inputs = literals.filter((node) => isInput(code, node));
  const lists = inputs.flatMap(({ parent }) =>
    parent && /^(Array|Tuple)Expression$/.test(parent.name)
      ? nodesIn(parent, LITERAL)
          .map((node) => unquoted(code, node))
          .join()
      : [],
  );
  const valuesOf = (nodes: SyntaxNode[]) => nodes.map((node) => unquoted(code, node));
  return { path, inputs: new Set([...valuesOf(inputs), ...lists]), all: new Set(valuesOf(literals)) };
}

function isInput({ textOf }: Code, literal: SyntaxNode): boolean {
  const holder = ancestorOf(literal, /^(ArgList|Arguments|Block|Body|AssertStatement)$/);
  if (holder?.name === 'AssertStatement') return false;
  return !holder?.name.startsWith('Arg') || !NO_INPUT.test(textOf(holder.prevSibling));
}

function holds(outer: Range, inner: Range): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

function unquoted({ textOf }: Code, literal: SyntaxNode): string {
  return textOf(literal).replace(/^[a-z]?#*(['"`])(.*)\1#*$/s, '$2');
}

function nodesIn(root: SyntaxNode, ...names: RegExp[]): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  walk(root, (node) => {
    const isWanted = names.some((name) => name.test(node.name));
    if (isWanted) found.push(node);
    return !isWanted;
  });
  return found;
}
