// Puts probes and switches into Rust.

import type { SyntaxNode } from '@lezer/common';
import { compilerErrors } from '../../checks/results/digest.ts';
import type { Code } from '../code.ts';
import type { FilePlan, PlannedBreak, Probe } from '../plan.ts';
import { lineAt, lineStartsOf, replaced, type Wrap, wrapped } from '../text-edits.ts';
import { ancestorOf, type Range, type TraceSite, type Tracing } from './language.ts';
import { runsInCompiler } from './rust-crates.ts';
import { attributesOf, isConstant, isConstFunction, isForAnotherPlatform, partsOf } from './rust-syntax.ts';

const DECLARES =
  /^(Use|ExternCrate)Declaration$|^(Struct|Enum|Union|Type|ForeignMod)Item$|Attribute$|Type$|^MacroDefinition$/;
/** A switch repeats the expression that it breaks, so a longer one is left to a plain edit. */
const LONGEST_REPEATED = 2000;
/** It goes on each item that is rewritten, since a flag for the compiler would build all dependencies again. */
const ALLOW =
  '#[allow(warnings, unused, unused_results, overflowing_literals, arithmetic_overflow, unconditional_panic)]';

/**
 * The protocol of trace.ts, as a module of each file's own, so that no other file or manifest has to change. It has no
 * unsafe code, needs no prelude, and compiles in every edition from Rust 1.50 on.
 */
const runtime = (name: string, { folder, size }: TraceSite) => `
#[allow(warnings, unused, unused_results, unused_extern_crates)]
mod ${name} {
    extern crate std;
    use self::std::io::Write;
    use self::std::prelude::v1::*;
    use self::std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::{Relaxed, SeqCst}};

    const FOLDER: &str = r####"${folder}/"####;
    const UNREAD: usize = ${size + 1};
    const NONE: usize = ${size};
    const UNSEEN: AtomicBool = AtomicBool::new(false);
    static SEEN: [AtomicBool; NONE] = [UNSEEN; NONE];
    static ON: AtomicUsize = AtomicUsize::new(UNREAD);
    static LIMIT: AtomicUsize = AtomicUsize::new(0);
    static COUNT: AtomicUsize = AtomicUsize::new(0);

    pub(super) fn hit(id: usize) -> bool {
        let on = match ON.load(SeqCst) { UNREAD => choose(), on => on };
        // A count that threads may lose a little of is good enough, and far cheaper than an exact one.
        let count = COUNT.load(Relaxed) + 1;
        COUNT.store(count, Relaxed);
        if on == NONE {
            if count >= 65536 && count & (count - 1) == 0 { log("#", count) }
            if !SEEN[id].load(SeqCst) { SEEN[id].store(true, SeqCst); log("", id) }
        } else if count > LIMIT.load(SeqCst) {
            append("endless", "");
            std::process::exit(101)
        }
        id == on
    }

    fn choose() -> usize {
        let file = || std::fs::read_to_string([FOLDER, "break"].concat()).unwrap_or_default();
        let choice = std::env::var("HARNESS_BREAK").ok().filter(|text| !text.is_empty()).unwrap_or_else(file);
        let mut numbers = choice.split_whitespace().filter_map(|word| word.parse().ok());
        let on = numbers.next().unwrap_or(NONE);
        LIMIT.store(numbers.next().unwrap_or(!0), SeqCst);
        ON.store(on, SeqCst);
        on
    }

    fn log(mark: &str, number: usize) {
        let watcher = std::env::var("HARNESS_WATCHER").unwrap_or_default();
        let name = [if watcher.is_empty() { "hits" } else { "hits-" }, &watcher].concat();
        append(&name, &[mark, &number.to_string(), "\\n"].concat())
    }

    fn append(name: &str, text: &str) {
        let file = std::fs::OpenOptions::new().create(true).append(true).open([FOLDER, name].concat());
        file.and_then(|mut file| file.write_all(text.as_bytes())).unwrap_or(())
    }
}`;

export const rustTracing: Tracing = {
  isInert: (node, textOf) => DECLARES.test(node.name) || isConstFunction(node) || isForAnotherPlatform(node, textOf),

  isUntraceable: (node, textOf) =>
    node.name === 'MacroDefinition' || isConstFunction(node) || isForAnotherPlatform(node, textOf),

  sitesAt(node, code) {
    if (node.name === 'FunctionItem') return node.getChild('Block') ? [{ kind: 'function' }] : [];
    return (isStatement(node) || isBranch(node, code)) && !isConstant(node) ? [{ kind: 'statement' }] : [];
  },

  rewrite(files, site) {
    const parts = files.flatMap((file) => {
      // A break in such code shows only in a new build.
      const breaks = runsInCompiler(site.directory, file.path) ? [] : file.breaks;
      const { text, switches } = rewriteFile({ ...file, breaks });
      if (file.probes.length + switches.length === 0) return [];
      // A test that searches the source as text must still pass, or it would never be seen to run none of it.
      const original = file.code.text.replace(/^/gm, '// ');
      return { path: file.path, text: `${text}\n${runtime(moduleOf(file), site)}\n${original}\n`, switches };
    });
    return { versions: parts.map(({ path, text }) => [path, text]), switches: parts.flatMap((one) => one.switches) };
  },

  rejected(output, files) {
    const errors = compilerErrors(output);
    return files.flatMap((file) => blamedIn(file, errors));
  },
};

function isStatement(node: SyntaxNode): boolean {
  if (node.parent?.name !== 'Block') return false;
  const inner = node.name === 'AttributeItem' ? node.lastChild : node;
  if (inner?.name === 'LetDeclaration') return inner.getChild('=') !== null;
  if (inner?.name === 'ExpressionStatement') return !/^(Unsafe)?Block$/.test(partsOf(inner)[0]?.name ?? '');
  return inner?.name === 'MacroInvocation';
}

/** An arm, a guard or an `else if`. On a line of its own, also a closure's body or the right side of `&&` or `||`. */
function isBranch(node: SyntaxNode, code: Code): boolean {
  const { name, parent, prevSibling } = node;
  if (name === 'MatchArm') return true;
  if (!parent || !node.type.is('Expression') || name === 'Block') return false;
  if (parent.name === 'Guard' || prevSibling?.name === 'else') return true;
  const isRightSide = parent.name === 'BinaryExpression' && prevSibling?.name === 'LogicOp' && !isMisread(parent);
  const isBody = parent.name === 'ClosureExpression';
  return (isRightSide || isBody) && lineAt(code, node.from) > lineAt(code, parent.firstChild?.to ?? 0);
}

/** The grammar binds `&` and `as` too loosely, so an operation inside one of them may have the wrong operands. */
function isMisread(operation: SyntaxNode): boolean {
  let around = operation.parent;
  while (around?.name === 'BinaryExpression') around = around.parent;
  const isCutShort = around?.name === 'RangeExpression' && operation.name === 'AssignmentExpression';
  return isCutShort || /^(Reference|TypeCast)Expression$/.test(around?.name ?? '');
}

/** A file that another takes in with `include!` shares its names. */
function moduleOf({ path }: FilePlan): string {
  return `__harness_${path.replace(/[^a-z\d]/g, (mark) => mark.charCodeAt(0).toString(16))}`;
}

function rewriteFile(file: FilePlan): { text: string; switches: number[] } {
  const { code, probes, breaks } = file;
  const hit = ({ id, node }: Probe | PlannedBreak) => {
    const depth = ancestorsOf(node).filter(({ name }) => name === 'ModItem').length;
    return `${'super::'.repeat(depth)}${moduleOf(file)}::hit(${id})`;
  };
  const switches = breaks.flatMap((planned) => {
    const wrap = switchFor(planned, code, hit(planned));
    const { id, node } = planned;
    // The comments let `rejected` tell which switch an error lies in.
    return wrap
      ? { id, node, wrap: { ...wrap, open: ` /*<${id}*/${wrap.open}`, close: `${wrap.close}/*${id}>*/` } }
      : [];
  });
  const items = new Map([...probes, ...switches].map(({ node }) => itemOf(node)).map((item) => [item.from, item]));
  const wraps = [
    ...[...items.values()].map(({ from, to }) => ({ from, to, open: `${ALLOW} `, close: '' })),
    ...probes.map((probe) => probeFor(probe, code, hit(probe))),
    ...switches.map(({ wrap }) => wrap),
  ];
  return { text: wrapped(code.text, wraps), switches: switches.map(({ id }) => id) };
}

function ancestorsOf({ parent }: SyntaxNode): SyntaxNode[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

function itemOf(node: SyntaxNode): SyntaxNode {
  return [node, ...ancestorsOf(node)].find(({ name }) => /^(Function|Static|Const)Item$/.test(name)) ?? node;
}

function probeFor({ kind, node }: Probe, { textOf }: Code, hit: string): Wrap {
  if (kind === 'function') return { ...insideOf(node), open: `${hit};`, close: '' };
  if (node.parent?.name === 'Block') {
    const conditions = attributesOf(node, textOf).filter((attribute) => attribute.startsWith('#[cfg('));
    const open = `${conditions.join('').replace(/\s*(\/\/.*)?\n/g, ' ')}${hit};`;
    return { from: node.from, to: node.to, open, close: '' };
  }
  const { from, to } = node.name === 'MatchArm' ? (partsOf(node).at(-1) ?? node) : node;
  return { from, to, open: `{${hit};`, close: '}' };
}

/** Gives the inside of a function's body, after its inner attributes. */
function insideOf(node: SyntaxNode): Range {
  const body = node.getChild('Block') ?? node;
  const attribute = body.getChildren('InnerAttribute').at(-1);
  return { from: attribute?.to ?? body.from + 1, to: body.to - 1 };
}

function switchFor({ edit, node }: PlannedBreak, code: Code, isOn: string): Wrap | null {
  if (edit.kind === 'body') return { ...insideOf(node), open: `if ${isOn} {return ${edit.text};}`, close: '' };
  if (isConstant(node) || mayBePromoted(node)) return null;
  const { from, to } = edit;
  if (node.name === 'MatchArm') return { from, to, open: '', close: ` if !${isOn}` };
  if (edit.text === '') {
    const start = node.name === 'ExpressionStatement' ? (partsOf(node)[0]?.from ?? from) : from;
    return { from: start, to, open: `if !${isOn} {`, close: '}' };
  }
  const isBlock = /^(If|While)Expression$/.test(node.name);
  if (edit.kind === 'condition' && !isBlock) return { from, to, open: `(${isOn} != (`, close: '))' };

  const operation = node.name.endsWith('Op') ? node.parent : null;
  if (operation && isMisread(operation)) return null;
  const whole = operation ?? edit;
  // After a cast, `<` would open a list of types.
  const [open, close] = operation && edit.text === '<' ? ['(', ')'] : ['', ''];
  const [before, after] = [code.textOf({ from: whole.from, to: from }), code.textOf({ from: to, to: whole.to })];
  const broken = onOneLine(`${open}${before}${close}${edit.text}${after}`, code);
  if (broken === null) return null;
  // The code as it was written comes first, since the other arm takes its type from it.
  const [start, end] = isBlock ? ['', ''] : ['(', ')'];
  return { from: whole.from, to: whole.to, open: `${start}if !${isOn} {`, close: `} else {${broken}}${end}` };
}

/** A reference to a constant lives for ever, which one to a switch does not. */
function mayBePromoted(node: SyntaxNode): boolean {
  const around = ancestorOf(node, /^(ReferenceExpression|Block|ArgList|IndexExpression)$/);
  return around?.name === 'ReferenceExpression' && around.parent?.name !== 'ArgList';
}

/** Null if it is too long, or a line ends inside a string. */
function onOneLine(text: string, { language }: Code): string | null {
  if (text.length > LONGEST_REPEATED) return null;
  if (!text.includes('\n')) return text;
  const whole = `fn f(){${text}\n}`;
  const comments: (Range & { text: string })[] = [];
  const cursor = language.parserFor('').parse(whole).cursor();
  while (cursor.next()) {
    const { name, from, to } = cursor;
    if (name === 'LineComment') comments.push({ from, to, text: '' });
    if (name.endsWith('String') && whole.slice(from, to).includes('\n')) return null;
  }
  return replaced(whole, comments)
    .slice('fn f(){'.length, -1)
    .replace(/\s*\n\s*/g, ' ');
}

/** Where each switch lies in the rewritten text, from the first to open to the last. */
function placesOfSwitches({ breaks }: FilePlan, text: string) {
  const marks = new Map(Array.from(text.matchAll(/\/\*(<\d+|\d+>)\*\//g), ({ 1: mark, index }) => [mark, index]));
  return breaks
    .flatMap(({ id, line, node }) => {
      const [from, to] = [marks.get(`<${id}`), marks.get(`${id}>`)];
      return from === undefined || to === undefined ? [] : { id, line, node, from, to };
    })
    .sort((one, other) => one.from - other.from);
}

/** Each error blames the innermost switch around it, or else those on the lines that it shows, or else its function's. */
function blamedIn(file: FilePlan, errors: string[]): number[] {
  const { path, code } = file;
  const { text } = rewriteFile(file);
  const [switches, lineStarts] = [placesOfSwitches(file, text), lineStartsOf(text)];
  return errors.flatMap((error) => {
    const [, named = '', row, column] = /--> (.+):(\d+):(\d+)/.exec(error) ?? [];
    // The compiler's paths start at the workspace, which may lie above or below the project's folder.
    if (!`/${named}`.endsWith(`/${path}`) && !`/${path}`.endsWith(`/${named}`)) return [];
    const offset = (lineStarts[Number(row) - 1] ?? Infinity) + Number(column) - 1;
    const around = switches.findLast(({ from, to }) => from <= offset && offset < to);
    if (around) return around.id;
    const shown = Array.from(error.matchAll(/^ *(\d+) \|/gm), ([, number]) => Number(number));
    const near = switches.filter(({ line }) => shown.includes(line));
    const isInItem = ({ from, to }: Range) => lineAt(code, from) <= Number(row) && Number(row) <= lineAt(code, to);
    return (near.length > 0 ? near : switches.filter(({ node }) => isInItem(itemOf(node)))).map(({ id }) => id);
  });
}
