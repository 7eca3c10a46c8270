// Puts probes and switches into Python. No line can be added, so each probe finds a place on one that is there.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { packageFile } from '../../package-files.ts';
import type { Code } from '../code.ts';
import type { FilePlan, PlannedBreak, Probe } from '../plan.ts';
import { lineAt, replaced, type Wrap, wrapped } from '../text-edits.ts';
import { ancestorOf, type TraceSite, type Tracing } from './language.ts';
import {
  COMPOUND,
  firstFrom,
  isAbstractBody,
  isDocstring,
  isExpression,
  isOnlyForTypes,
  isStatement,
  isStub,
  previous,
  statementsIn,
} from './python-syntax.ts';

/** It has no extension, so that no runner or linter collects it. */
export const RUNTIME_FILE = '.harness-python';
/** A class does not mangle such a name, and `import *` does not take it. */
const HIT = '__harness_hit__';
/** A switch repeats the expression that it breaks, so a longer one is left to a plain edit. */
const LONGEST_REPEATED = 2000;
/** Brackets round a part of these could change what they mean, as in `a < b < c`. */
const INDIVISIBLE = /^((Binary|Unary|Await)Expression|ContinuedString)$/;

/** Where a call can go: before a simple statement or an expression, after a simple statement, or on an empty line. */
type Place = { before: SyntaxNode } | { at: number; lead: string };

export const pythonTracing: Tracing = {
  isInert(node, textOf) {
    const isDeclaration = node.name === 'AssignStatement' && !node.getChild('AssignOp');
    return (
      node.name === 'ScopeStatement' ||
      (node.name === 'ExpressionStatement' && textOf(node) === '...') ||
      (isDeclaration && ancestorOf(node, /Definition$/)?.name === 'FunctionDefinition') ||
      isOnlyForTypes(node, textOf) ||
      isAbstractBody(node, textOf)
    );
  },

  sitesAt(node, { textOf }) {
    if (node.name === 'FunctionDefinition' && !isStub(node, textOf))
      return [{ kind: 'function' }, { kind: 'statement' }];
    if (/^(elif|except)$/.test(node.name)) return [{ kind: 'statement', to: bodyAfter(node)?.from }];
    const isCounted = isStatement(node)
      ? node.name !== 'DecoratedStatement'
      : /^(Decorator|MatchClause)$/.test(node.name);
    return isCounted ? [{ kind: 'statement' }] : [];
  },

  rewrite(files, site) {
    const rewritten = files.filter(({ probes, breaks }) => probes.length + breaks.length > 0);
    const parts = rewritten.map((file) => ({ path: file.path, ...rewriteFile(file, site) }));
    const versions = parts.map(({ path, text }): [string, string] => [path, text]);
    if (parts.length > 0)
      versions.push([RUNTIME_FILE, readFileSync(packageFile('source/proof/python/runtime.py'), 'utf8')]);
    return { versions, switches: parts.flatMap(({ switches }) => switches) };
  },
};

function rewriteFile({ code, probes, breaks }: FilePlan, site: TraceSite) {
  const [header, hitFunction] = [placeOfHeader(code), loaded(site)];
  // A file may start with a definition, and what comes before the header must find the runtime for itself.
  const callAt = (offset: number, id: number) => `${header && offset >= offsetOf(header) ? HIT : hitFunction}(${id})`;
  const switches = breaks.flatMap((planned) => {
    const wrap = switchFor(planned, code, callAt(planned.node.from, planned.id));
    return wrap ? { ...planned, wrap } : [];
  });
  // Nothing may come before an `if` on its line, so the probes of a statement that gets one go into its condition.
  const guarded = switches.map(({ node }) => node).filter(needsGuard);
  const guardedStarts = new Set(guarded.map(({ from }) => from));
  const calling = (place: Place, call: string): Wrap => {
    if ('at' in place) return { from: place.at, to: place.at, open: place.lead + call, close: '' };
    const { from, to } = place.before;
    if (!isStatement(place.before)) return { from, to, open: `(${call} or (`, close: '))' };
    return { from, to, open: guardedStarts.has(from) ? `${call} or ` : `${call}; `, close: '' };
  };
  const taken = new Set<number>();
  const calls = probes.flatMap((probe) => {
    const place = placeOf(probe, code);
    if (!place) return [];
    const call = callAt(offsetOf(place), probe.id);
    if ('before' in place) return calling(place, call);
    const lead = taken.has(place.at) ? '; ' : place.lead;
    taken.add(place.at);
    return calling({ ...place, lead }, call);
  });
  const text = wrapped(code.text, [
    ...(header ? [calling(header, `${HIT} = ${hitFunction}`)] : []),
    ...guarded.map(({ from, to }) => ({ from, to, open: 'if not (', close: '' })),
    ...calls,
    ...switches.map(({ wrap }) => wrap),
  ]);
  // A test that searches the source as text must still pass, or it would never be seen to run none of it.
  return { text: `${text}\n${code.text.replace(/^/gm, '# ')}\n`, switches: switches.map(({ id }) => id) };
}

/** An expression for the runtime's function. It uses no name that the file could have taken for something else. */
function loaded({ directory, folder }: TraceSite): string {
  const [sys, file] = ['__import__("sys")', `__import__("io").FileIO(${literal(join(directory, RUNTIME_FILE))})`];
  const load = `__import__("builtins").exec((lambda f: (f.read(), f.close())[0])(${file}), {"FOLDER": ${literal(folder)}})`;
  return `(${sys}.__dict__.get("_harness_trace") or ${load} or ${sys}._harness_trace).hit`;
}

/** JSON's escapes are Python's too. */
const literal = (text: string) => JSON.stringify(text);
const offsetOf = (place: Place) => ('at' in place ? place.at : place.before.from);
const after = ({ to }: SyntaxNode): Place => ({ at: to, lead: '; ' });
const bodyAfter = (node: SyntaxNode) => firstFrom(node, ({ name }) => name === 'Body');

/** A docstring counts only while it comes first, and nothing else may come before an import of the future. */
function mustLead(statement: SyntaxNode, { textOf }: Code): boolean {
  return isDocstring(statement) || /^from\s+__future__\b/.test(textOf(statement));
}

function placeOfHeader(code: Code): Place | null {
  const simple = statementsIn(code.root).find(({ name }) => !COMPOUND.test(name));
  return simple ? startOf(simple, code) : null;
}

function placeOf({ kind, node }: Probe, code: Code): Place | null {
  if (kind === 'function') return startOfBody(node, code);
  switch (node.name) {
    case 'elif':
    case 'except':
      return inHeading(node) ?? startOfBlock(bodyAfter(node), code);
    case 'MatchClause':
      return inHeading(node.getChild('Guard')?.firstChild ?? null) ?? startOfBody(node, code);
    default:
      return startOf(node.parent?.name === 'DecoratedStatement' ? node.parent : node, code);
  }
}

function startOf(statement: SyntaxNode, code: Code): Place | null {
  if (mustLead(statement, code)) {
    const next = statementAfter(statement);
    return next && mustLead(next, code) ? startOf(next, code) : after(statement);
  }
  if (!COMPOUND.test(statement.name)) return { before: statement };
  if (statement.name === 'TryStatement') return startOfBody(statement, code);
  if (/Definition$|^Decorated/.test(statement.name)) return nearDefinition(statement, code);
  return inHeading(statement.getChild('in') ?? statement.firstChild);
}

function startOfBody(owner: SyntaxNode, code: Code): Place | null {
  const definition = owner.name === 'DecoratedStatement' ? owner.lastChild : owner;
  return startOfBlock(definition?.getChild('Body') ?? null, code);
}

function startOfBlock(block: SyntaxNode | null, code: Code): Place | null {
  const [first] = statementsIn(block);
  return first ? startOf(first, code) : null;
}

/** The first expression between a keyword and its colon. */
function inHeading(keyword: SyntaxNode | null): Place | null {
  const found = firstFrom(keyword, (node) => isExpression(node) || node.name === 'Body');
  if (!found || found.name === 'Body') return null;
  const listsManagers = found.name === 'TupleExpression' && found.parent?.name === 'WithStatement';
  return listsManagers ? inHeading(found.firstChild) : { before: found };
}

/** A definition has no room for a probe, so it borrows the nearest place that runs when it does. */
function nearDefinition(definition: SyntaxNode, code: Code): Place | null {
  const { text, lineStarts } = code;
  const line = lineAt(code, definition.from);
  const earlier = previous(definition);
  const last = earlier?.name === 'StatementGroup' ? statementsIn(earlier).at(-1) : earlier;
  if (last && isStatement(last) && !COMPOUND.test(last.name))
    return mustLead(last, code) ? startOf(last, code) : after(last);
  for (let above = line - 1; above > 0; above--) {
    const [at = 0, end] = [lineStarts[above - 1], lineStarts[above]];
    const held = text.slice(at, end).trim();
    if (held === '') return { at, lead: text.slice(lineStarts[line - 1], definition.from) };
    if (code.root.resolveInner(text.indexOf(held, at), 1).name !== 'Comment') break;
  }
  const next = statementAfter(definition);
  if (next) return startOf(next, code);
  if (definition.parent?.name === 'Script') return { at: text.length, lead: '\n' };
  const owner = definition.parent?.parent;
  if (owner?.name !== 'ClassDefinition') return startOfBody(definition, code);
  const outer = owner.parent?.name === 'DecoratedStatement' ? owner.parent : owner;
  return statementAfter(outer) || outer.parent?.name === 'Script'
    ? startOf(outer, code)
    : startOfBody(definition, code);
}

function statementAfter(statement: SyntaxNode): SyntaxNode | null {
  const next = firstFrom(statement.nextSibling, (node) => isStatement(node) || node.name === 'StatementGroup');
  if (next) return next.name === 'StatementGroup' ? next.firstChild : next;
  return statement.parent?.name === 'StatementGroup' ? statementAfter(statement.parent) : null;
}

/** Any other statement than an expression can be left out only by an `if`. */
function needsGuard(node: SyntaxNode): boolean {
  return isStatement(node) && node.name !== 'ExpressionStatement';
}

function switchFor({ edit, node }: PlannedBreak, code: Code, isOn: string): Wrap | null {
  const { from, to } = node;
  if (needsGuard(node)) {
    const startsLine = code.text.slice(code.lineStarts[lineAt(code, from) - 1], from).trim() === '';
    return startsLine && node.parent?.name === 'Body' ? { from, to, open: `${isOn}): `, close: '' } : null;
  }
  if (isStatement(node)) return { from, to, open: `(None if ${isOn} else (`, close: '))' };
  if (/Pattern$/.test(node.parent?.name ?? '')) return null;
  const whole = wholeAround(node);
  if (whole.to - whole.from > LONGEST_REPEATED) return null;
  const inWhole = { ...edit, from: edit.from - whole.from, to: edit.to - whole.from };
  const broken = onOneLine(replaced(code.textOf(whole), [inWhole]), code);
  return broken === null
    ? null
    : { from: whole.from, to: whole.to, open: `((${broken}) if ${isOn} else (`, close: '))' };
}

function wholeAround(node: SyntaxNode): SyntaxNode {
  let whole = node;
  for (let above = node.parent; above && !isStatement(above); above = above.parent)
    if (above.name === 'FormatString') whole = above;
  while (whole.parent && INDIVISIBLE.test(whole.parent.name)) whole = whole.parent;
  return whole;
}

/** Null if a string in it needs its lines. */
function onOneLine(expression: string, { language }: Code): string | null {
  if (!expression.includes('\n')) return expression;
  const text = `(${expression})`;
  const comments: Parameters<typeof replaced>[1] = [];
  let needsItsLines = false;
  const cursor = language.parserFor('').parse(text).cursor();
  cursor.iterate(({ name, from, to }) => {
    if (name === 'Comment') comments.push({ from, to, text: '' });
    needsItsLines ||= /^(Format)?String$/.test(name) && text.slice(from, to).includes('\n');
  });
  return needsItsLines ? null : replaced(text, comments).replace(/\\?\n/g, ' ');
}
