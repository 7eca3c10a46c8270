// Puts probes and switches into Go. They use nothing that an old `go` directive would forbid.

import type { SyntaxNode } from '@lezer/common';
import type { Code } from '../code.ts';
import type { FilePlan, PlannedBreak, Probe } from '../plan.ts';
import { type Wrap, wrapped } from '../text-edits.ts';
import {
  brokenCopy,
  GO_FUNCTION,
  isBoolean,
  isListed,
  namesOf,
  nodesIn,
  repeatableAround,
  valuesOf,
} from './go-syntax.ts';
import { ancestorOf, type Range, type TextOf, type TraceSite, type Tracing } from './language.ts';

/** The compiler's and vet's errors. Under -cover they may have no column. */
const ERROR = /^(?:vet: |[ \t]+(?=\S+:\d+:\d+: ))?(?:\.\.?\/)*(\S+\.go):(\d+)(?::(\d+))?: /gm;

/**
 * The protocol of trace.ts. Each file has its own, so that it goes wherever build tags or a list of files take that file.
 * It uses no lock or atomic, since those would order the goroutines and hide a break's races from -race.
 */
function runtime(own: string, { folder, size }: TraceSite): string {
  const path = (name: string) => JSON.stringify(`${folder}/${name}`);
  return `
var ${own}State struct {
	isLoaded bool
	on, limit, count, milestone int64
	log string
	seen [${size}]bool
}

func init() { ${own}Load() }

//go:norace
func ${own}Load() {
	state := &${own}State
	if state.isLoaded { return }
	state.on, state.milestone, state.log = -1, 65536, ${path('hits')}
	if watcher := ${own}os.Getenv("HARNESS_WATCHER"); watcher != "" { state.log += "-" + watcher }
	if choice := ${own}os.Getenv("HARNESS_BREAK"); choice != "" {
		_, _ = ${own}fmt.Sscan(choice, &state.on, &state.limit)
	} else if file, err := ${own}os.Open(${path('break')}); err == nil {
		_, _ = ${own}fmt.Fscan(file, &state.on, &state.limit)
		_ = file.Close()
	}
	state.isLoaded = true
}

func ${own}Append(path, format string, number int64) {
	if file, err := ${own}os.OpenFile(path, ${own}os.O_APPEND|${own}os.O_CREATE|${own}os.O_WRONLY, 0666); err == nil {
		_, _ = ${own}fmt.Fprintf(file, format, number)
		_ = file.Close()
	}
}

//go:norace
func ${own}Hit(id int64) uint {
	state := &${own}State
	if !state.isLoaded { ${own}Load() }
	state.count++
	if state.on >= 0 {
		if state.limit > 0 && state.count > state.limit {
			${own}Append(${path('endless')}, "%d\\n", state.on)
			${own}os.Exit(2)
		}
		if id == state.on { return 1 }
		return 0
	}
	if milestone := state.milestone; state.count >= milestone {
		state.milestone = 2 * milestone
		${own}Append(state.log, "#%d\\n", milestone)
	}
	if !state.seen[id] {
		state.seen[id] = true
		${own}Append(state.log, "%d\\n", id)
	}
	return 0
}

// Reflection would move the variable to the heap, which a test that counts allocations sees.
func ${own}Zero(start ${own}unsafe.Pointer, size uintptr) {
	for offset := uintptr(0); offset < size; offset++ { *(*uint8)(${own}unsafe.Pointer(uintptr(start) + offset)) = 0 }
}
`;
}

export const goTracing: Tracing = {
  isInert: ({ name }) => /^(PackageClause|ImportDecl|TypeDecl|ConstDecl)$/.test(name),

  sitesAt(node, { textOf }) {
    const isElseIf = node.name === 'IfStatement' && node.parent?.name === 'IfStatement';
    if ((isListed(node) && node.name !== 'LabeledStatement') || isElseIf || node.name === 'Case')
      return [{ kind: 'statement' }];
    // An empty method only marks its type, and a function with no name is only there to be compiled.
    const acts = GO_FUNCTION.test(node.name) && node.getChild('Block')?.getChild('Statement');
    return acts && textOf(node.getChild('DefName')) !== '_' ? [{ kind: 'function' }] : [];
  },

  rewrite(files, site) {
    const parts = files.filter(canRewrite).map((file) => ({ file, ...rewriteFile(file) }));
    return {
      versions: parts.map(({ file, text }) => [
        file.path,
        `${text}\n${runtime(prefixOf(file), site)}${asComment(file.code)}`,
      ]),
      switches: parts.flatMap(({ switches }) => switches.map(({ id }) => id)),
    };
  },

  rejected(output, files) {
    const errors = [...output.matchAll(ERROR)];
    return files.filter(canRewrite).flatMap((file) => {
      // The path is from wherever `go` was started.
      const own = errors.filter(([, path]) => `/${file.path}`.endsWith(`/${path}`) || path?.endsWith(`/${file.path}`));
      return blamed(
        file,
        own.map(([, , line, column]) => ({ line: Number(line), column: Number(column ?? 0) })),
      );
    });
  },
};

/** Code that the parser misread could not be rewritten safely. */
function canRewrite({ code, probes, breaks }: FilePlan): boolean {
  const planned = [...probes, ...breaks].map(({ node }) => node);
  const errors = nodesIn(code.root, /^⚠$/);
  const isMisread = ({ from, to }: Range) => errors.some((error) => from <= error.from && error.to <= to);
  return planned.length > 0 && !planned.some(isMisread);
}

/** The files of a package share their names. */
function prefixOf({ probes, breaks }: FilePlan): string {
  return `_harness${(probes[0] ?? breaks[0])?.id}`;
}

/** A test that searches the source as text must still pass, or it would never be seen to run none of it. */
function asComment({ text }: Code): string {
  return `\n/*\n${text.replaceAll('*/', '* /').replace(/^\/\/ ?(go:|\+build).*/gm, '')}\n*/\n`;
}

function rewriteFile(file: FilePlan) {
  const { code, probes, breaks } = file;
  const own = prefixOf(file);
  const switches = breaks.flatMap((planned) => {
    const wrap = switchFor(planned, code, own);
    return wrap ? { ...planned, wrap } : [];
  });
  const { from, to } = code.root.getChild('PackageClause') ?? code.root;
  const close = ['fmt', 'os', 'unsafe'].map((name) => `;import ${own}${name} "${name}"`).join('');
  const wraps = [{ from, to, open: '', close }, ...probes.map((probe) => probeFor(probe, code, own))];
  return { text: wrapped(code.text, [...wraps, ...switches.map(({ wrap }) => wrap)]), switches };
}

function probeFor({ id, kind, node }: Probe, { textOf }: Code, own: string): Wrap {
  const hit = `${own}Hit(${id});`;
  const { from, to } = node;
  if (kind === 'function') {
    const body = node.getChild('Block') ?? node;
    return { from: body.from, to: body.from + 1, open: '', close: hit };
  }
  if (node.name === 'Case') return { from, to, open: '', close: hit };
  if (node.parent?.name === 'IfStatement') return { from, to, open: `{${hit}`, close: '}' };
  // A label must stay on the loop that it names, but `goto` would jump over a probe before it.
  const label = node.parent?.name === 'LabeledStatement' ? node.parent : null;
  const isNamed = label && new RegExp(`(break|continue) ${textOf(label.firstChild)}(?!\\w)`).test(textOf(node));
  return { from: isNamed ? label.from : from, to, open: hit, close: '' };
}

/** A comparison gives an untyped bool, so a switch made of them fits a named type too. */
function switchFor({ id, edit, node }: PlannedBreak, { textOf }: Code, own: string): Wrap | null {
  if (ancestorOf(node, /^ConstDecl$/)) return null;
  const hit = `${own}Hit(${id})`;
  const around = ({ from, to }: Range, open: string, close = '') => ({ from, to, open, close });
  const negated = (range: Range) => around(range, `((${hit}>0)!=(`, '))');
  if (edit.kind === 'condition' || node.name === 'Bool') return negated(node);
  if (edit.kind === 'comparison' && node.parent && /^[=!]=$/.test(edit.text)) return negated(node.parent);
  if (edit.kind === 'statement' && node.name === 'VarDecl') {
    const name = namesOf(node, textOf).find((one) => one !== '_');
    return around(node, '', `;if ${hit}>0{${own}Zero(${own}unsafe.Pointer(&${name}),${own}unsafe.Sizeof(${name}))}`);
  }
  if (edit.kind === 'statement') return around(node, `if ${hit}<1{`, '}');

  // The break of a result has a copy of the value only if that is short.
  const host = node.name === 'ReturnStatement' ? node : repeatableAround(node, textOf);
  if (!host) return literalSwitch(node, textOf, hit);
  const broken = brokenCopy(host, edit, textOf);
  if (isBoolean(host)) return around(host, `(${hit}>0&&(${broken})||${hit}<1&&(`, '))');
  if (host.name === 'ReturnStatement') return around(host, `if ${hit}>0{${broken}};`);
  if (host.name !== 'VarDecl') return around(host, `if ${hit}>0{${broken}}else{`, '}');
  const values = brokenCopy(host, edit, textOf, { from: valuesOf(host)[0]?.from ?? host.to, to: host.to });
  return around(host, '', `;if ${hit}>0{${namesOf(host, textOf).join(',')}=${values}}`);
}

/** These bet on the literal's type: any integer, a float64 or a plain string. The compiler rejects a lost bet. */
function literalSwitch(node: SyntaxNode, textOf: TextOf, hit: string): Wrap | null {
  const { from, to, name, parent } = node;
  // The linker can set only a variable that starts as a constant, and only a constant shift has no bounds.
  if ((name === 'String' && parent?.name === 'VarSpec') || parent?.getChild('BitOp')) return null;
  if (name === 'String') return { from, to, open: `("X"+`, close: `)[1-${hit}:]` };
  if (name !== 'Number') return null;
  const isFloat =
    textOf(node).includes('.') || textOf(ancestorOf(node, /^TypedLiteral$/)?.firstChild).endsWith(']float64');
  return { from, to, open: '(', close: isFloat ? `+float64(${hit}))` : `+(1<<${hit}-1))` };
}

/** For each error, the last switch that starts before it on its line, or else all on that line. */
function blamed(file: FilePlan, errors: { line: number; column: number }[]): number[] {
  const { text, switches } = rewriteFile(file);
  const lines = text.split('\n');
  const named = errors.flatMap(({ line, column }) => {
    const row = lines[line - 1] ?? '';
    const place = ({ id }: PlannedBreak) => Buffer.from(row).indexOf(`${prefixOf(file)}Hit(${id})`);
    const onLine = switches.filter((one) => place(one) >= 0).sort((one, other) => place(one) - place(other));
    const bets = onLine.filter(isBet);
    return bets.length > 0 ? bets : (onLine.findLast((one) => place(one) < column) ?? onLine);
  });
  // The compiler stops at ten errors, and the literals of one table mostly share their types.
  const tableOf = ({ node }: PlannedBreak) => `${node.name} ${ancestorOf(node, /^VarSpec$|Statement$/)?.from}`;
  const tables = new Set(named.filter(isBet).map(tableOf));
  return [...named, ...switches.filter((one) => isBet(one) && tables.has(tableOf(one)))].map(({ id }) => id);

  function isBet({ node }: PlannedBreak): boolean {
    return /^(Number|String)$/.test(node.name) && !repeatableAround(node, file.code.textOf);
  }
}
