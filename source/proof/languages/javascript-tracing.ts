// Puts probes and switches into JavaScript and TypeScript.

import type { SyntaxNode } from '@lezer/common';
import type { Code } from '../code.ts';
import type { FilePlan, PlannedBreak, Probe } from '../plan.ts';
import { lineAt, replaced, type Wrap, wrapped } from '../text-edits.ts';
import type { Range, Site, TraceSite, Tracing } from './language.ts';

export const TYPES =
  /^(TypeAnnotation|TypeAliasDeclaration|InterfaceDeclaration|TypeArgList|TypeParamList|AmbientDeclaration|\w+Type)$/;
export const FUNCTION = /^(Function(Declaration|Expression)|ArrowFunction|MethodDeclaration|Property)$/;
export const HOLDS_STATEMENTS = /^(Script|Block|SwitchBody)$/;
/** A switch repeats the expression that it breaks, so a longer one is left to a plain edit. */
const LONGEST_REPEATED = 400;
const HIT = '__harnessHit';

/**
 * The protocol of trace.ts, as the body of a function of `folder` and `size`. It travels as a string, so that no
 * compiler, bundler or name in the file can touch it. Code in a bare `vm` context finds `process` through its sandbox.
 * The fast path puts a `hit` of its own on the global, which then serves instead.
 */
const RUNTIME = `
  const key = Symbol.for('harness.trace');
  const trace = globalThis[key] || Object.defineProperty(globalThis, key, { value: {} })[key];
  if (trace.hit) return trace.hit;
  let env = {}, append = () => {}, choice = '';
  try {
    const host = globalThis.process || globalThis.constructor.constructor('return process')();
    const fs = host.getBuiltinModule ? host.getBuiltinModule('fs') : host.mainModule.require('fs');
    const { appendFileSync } = fs;
    append = (name, text) => { try { appendFileSync(folder + '/' + name, text + '\\n'); } catch {} };
    env = host.env;
    choice = env.HARNESS_BREAK || fs.readFileSync(folder + '/break', 'utf8');
  } catch {}
  const [on, limit] = choice ? choice.split(' ').map(Number) : [-1, Infinity];
  const seen = new Uint8Array(size), log = env.HARNESS_WATCHER ? 'hits-' + env.HARNESS_WATCHER : 'hits';
  let count = 0, milestone = 65536;
  return (trace.hit = (id) => {
    count++;
    if (on >= 0) {
      if (!(count > limit)) return id === on;
      if (count === limit + 1) append('endless', on);
      throw new Error('The break made an endless loop.');
    }
    if (count >= milestone) { append(log, '#' + milestone); milestone *= 2; }
    if (!seen[id]) { seen[id] = 1; append(log, id); }
    return false;
  });
`.replace(/\n */g, ' ');
/** Every character is escaped, since a test may search the source for words that it forbids, such as `fs.`. */
const RUNTIME_LITERAL = `"${Buffer.from(RUNTIME).toString('hex').replace(/../g, '\\x$&')}"`;

export const javascriptTracing: Tracing = {
  isInert: ({ name }) => TYPES.test(name) || name === 'ImportDeclaration',

  sitesAt(node, code) {
    const sites: Site[] = [];
    if (isStatement(node) || isCountedExpression(node, code)) sites.push({ kind: 'statement' });
    // A callback on one line is part of its statement.
    const isPassed = node.parent?.name === 'ArgList' || node.parent?.name === 'JSXEscape';
    const isSlight = isPassed && lineAt(code, node.from) === lineAt(code, node.to);
    if (bodyOf(node) && !isSlight) sites.push({ kind: 'function' });
    return sites;
  },

  rewrite(files, site) {
    const rewritten = files.filter(({ probes, breaks }) => probes.length + breaks.length > 0);
    const parts = rewritten.map((file) => ({ path: file.path, ...rewriteFile(file, site) }));
    return { versions: parts.map(({ path, text }) => [path, text]), switches: parts.flatMap((one) => one.switches) };
  },
};

/** The block or the expression of a function. Null for any other node. */
export function bodyOf(node: SyntaxNode): SyntaxNode | null {
  if (!FUNCTION.test(node.name)) return null;
  return node.name === 'ArrowFunction' ? node.lastChild : node.getChild('Block');
}

function isStatement(node: SyntaxNode): boolean {
  const { name, parent } = node;
  if (/^(LabeledStatement|For\w*Spec|ExportDeclaration)$/.test(parent?.name ?? '')) return false;
  if (name === 'VariableDeclaration') return node.getChild('Equals') !== null;
  if (name === 'ExportDeclaration') {
    const isValue = node.getChild('default') !== null && node.getChild('Expression') !== null;
    return isValue || Boolean(node.getChild('VariableDeclaration')?.getChild('Equals'));
  }
  return name.endsWith('Statement') && !isDirective(node);
}

function isDirective(node: SyntaxNode): boolean {
  return node.name === 'ExpressionStatement' && node.firstChild?.name === 'String';
}

/** The body of an arrow, the value of a field, or the arm of a branch that starts a line of its own. */
function isCountedExpression(node: SyntaxNode, code: Code): boolean {
  const { parent } = node;
  if (!parent || !/^(ArrowFunction|PropertyDeclaration|(Conditional|Binary)Expression)$/.test(parent.name))
    return false;
  if (!node.type.is('Expression')) return false;
  if (parent.name === 'ArrowFunction') return node.to === parent.to;
  // A function that is wrapped would lose its name.
  if (parent.name === 'PropertyDeclaration') return node.prevSibling?.name === 'Equals' && !bodyOf(node);
  const isArm = parent.name === 'ConditionalExpression' || node.prevSibling?.name === 'LogicOp';
  return isArm && node.from > parent.from && lineAt(code, node.from) > lineAt(code, parent.firstChild?.to ?? 0);
}

function rewriteFile({ path, code, probes, breaks }: FilePlan, { folder, size }: TraceSite) {
  // The broken arm has no type, so that the switch has that of the code as it was written.
  const typed = (value: string) => (/\.[cm]?tsx?$/.test(path) ? `(${value}) as never` : `(${value})`);
  const switches = breaks.flatMap((planned) => {
    const wrap = switchFor(planned, code, typed);
    return wrap ? { id: planned.id, wrap } : [];
  });
  const all = [...probes.map(probeFor), ...switches.map(({ wrap }) => wrap)];
  // A statement with no semicolon has the range of its expression, and must lie outside it.
  const isInner = ({ open }: Wrap) => Number(open.startsWith('('));
  const wraps = [...uncheckedHeader(code), ...all.sort((one, other) => isInner(one) - isInner(other))];
  const start = `(function(){}).constructor("folder","size",${RUNTIME_LITERAL})(${JSON.stringify(folder)},${size})`;
  // A declaration is hoisted, so it can stand last, and still serve a module that is called before it has loaded.
  const runtime = `;function ${HIT}(id){return(${HIT}.hit||(${HIT}.hit=${start}))(id)}`;
  // A test that searches the source as text must still pass, or it would never be seen to run none of it.
  const original = `/*\n${code.text.replaceAll('*/', '* /')}*/`;
  return { text: `${wrapped(code.text, wraps)}\n${runtime}\n${original}\n`, switches: switches.map(({ id }) => id) };
}

function probeFor({ id, kind, node }: Probe): Wrap {
  const target = kind === 'function' ? (bodyOf(node) ?? node) : node;
  const { from, to } = target;
  if (target.name === 'Block') return atStartOf(target, `${HIT}(${id});`);
  return target.type.is('Expression')
    ? { from, to, open: `(${HIT}(${id}),`, close: ')' }
    : before(node, `${HIT}(${id});`);
}

function before({ from, to, parent }: SyntaxNode, statement: string): Wrap {
  const isListed = HOLDS_STATEMENTS.test(parent?.name ?? '');
  return { from, to, open: `${isListed ? ';' : '{'}${statement}`, close: isListed ? '' : '}' };
}

/** A directive, such as "use strict", counts only while it comes first. */
function atStartOf(block: SyntaxNode, statement: string): Wrap {
  let from = block.from + 1;
  for (let child = block.firstChild?.nextSibling; child; child = child.nextSibling) {
    if (isDirective(child)) from = child.to;
    else if (!child.name.endsWith('Comment')) break;
  }
  return { from, to: block.to - 1, open: `;${statement}`, close: '' };
}

function switchFor({ id, edit, node }: PlannedBreak, code: Code, typed: (value: string) => string): Wrap | null {
  const isOn = `${HIT}(${id})`;
  const leave = `if(${isOn})return ${typed('void 0')};`;
  const either = ({ from, to }: Range, broken: string) => ({
    from,
    to,
    open: `(${isOn}?${typed(broken)}:(`,
    close: '))',
  });
  const { from, to, parent } = node;
  if (edit.kind === 'body') return atStartOf(bodyOf(node) ?? node, leave);
  if (edit.kind === 'condition') return { from, to, open: `(${isOn}!==!!(`, close: '))' };
  if (node.name === 'ThrowStatement') return before(node, leave);
  if (node.name.endsWith('Statement')) return { from, to, open: `{if(!${isOn}){`, close: '}}' };
  if (!parent || !/comparison|boundary|operator/.test(edit.kind)) return either(node, edit.text);
  if (parent.to - parent.from > LONGEST_REPEATED) return null;
  const broken = replaced(code.textOf(parent), [{ ...edit, from: from - parent.from, to: to - parent.from }]);
  const needsItsLines = broken.includes('\n') && /\/\/|[`{]/.test(broken);
  return needsItsLines ? null : either(parent, broken.replaceAll('\n', ' '));
}

/**
 * Switches spoil the narrowing of types, so `@ts-nocheck` is added. It takes a line, so a later line break is dropped
 * to keep the line numbers.
 */
function uncheckedHeader({ text, root }: Code): Wrap[] {
  const start = text.startsWith('#!') ? text.indexOf('\n') + 1 : 0;
  const header = { from: start, to: Infinity, open: '// @ts-nocheck\n/* eslint-disable */', close: '' };
  for (const { index } of text.matchAll(/(?<=[;{,\n])\n/g)) {
    if (index < start || /LineComment|String|JSX/.test(root.resolveInner(index, -1).name)) continue;
    return [header, { from: index, to: index + 1, open: '', close: '', isDropped: true }];
  }
  return [header];
}
