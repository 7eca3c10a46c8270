// Decides where a change gets its probes and its breaks.

import { posix } from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { isBesideTheProduct } from '../checks/file-roles.ts';
import { groupBy } from '../model/group-by.ts';
import type { Break, Excuse, Omission } from '../model/proof.ts';
import { linesAdded, readPatch } from '../text/diff.ts';
import { projectPath } from '../workspace/checkout.ts';
import { literal } from '../workspace/git.ts';
import type { Change } from './change.ts';
import { type Code, isInInlineTests, walk } from './code.ts';
import { BREAK_KINDS, boundaryOf, type Edit, type Site } from './languages/language.ts';
import { lineAt } from './text-edits.ts';
import type { WorkTree } from './work-tree.ts';

const MOST_BREAKS = 2000;
/** A small change gets more than one break for each statement, so that its grade does not hang on one. */
const FEWEST_BREAKS = 3;
const PATHS_AT_ONCE = 200;
const LONGEST_SHOWN = 80;
const EXCUSE = /\bproof-ignore:[ \t]*(.*?\w.*?)\s*(?:\*\/)?$/m;
const DOES_NOTHING = /^([{}()[\];,:]|else|finally)$/;

/** Probes and breaks are numbered in one series, from 0. */
export interface Probe extends Site {
  id: number;
  node: SyntaxNode;
  /** The first of its own lines that changed. */
  line: number;
}

export interface PlannedBreak extends Break {
  id: number;
  edit: Edit;
  /** The node for which the language gave the edit. */
  node: SyntaxNode;
}

export interface FilePlan {
  path: string;
  code: Code;
  probes: Probe[];
  breaks: PlannedBreak[];
}

export interface Plan {
  files: FilePlan[];
  /** In the order to try them. Any first few are spread over the change, and are the same every time. */
  breaks: PlannedBreak[];
  /** One more than the highest id. */
  size: number;
  excuses: Excuse[];
  omissions: Omission[];
}

type Found = Pick<PlannedBreak, 'edit' | 'node' | 'line'>;

export async function planProof(tree: WorkTree, change: Change): Promise<Plan> {
  const parsed = change.sources.flatMap(({ path, now }) => (now && !isGenerated(now) ? { path, code: now } : []));
  const product = parsed.filter(({ path }) => !isBesideTheProduct(path));
  const measured = product.length > 0 ? product : parsed;
  const changed = await changedLines(
    tree,
    measured.map(({ path }) => path),
  );
  const read = spread(measured).map(({ path, code }) => {
    const lines = changed.get(path) ?? new Set<number>();
    const excuses = excusesIn(path, code).filter(({ line }) => lines.has(line));
    for (const { line } of excuses) lines.delete(line);
    const probes = probesIn(code, lines);
    const untraced = untracedIn(path, code, lines);
    return { path, code, excuses, probes, untraced, ...choose(code, editsIn(code, lines), probes) };
  });

  let size = 0;
  // A side only asks more of a condition that is broken already, so it takes no other break's place.
  let wanted = FEWEST_BREAKS - read.flatMap(({ needed }) => needed.filter(({ edit }) => edit.kind !== 'side')).length;
  const files = read.map(({ path, code, probes, needed, spare }): FilePlan => {
    const extra = spare.slice(0, Math.max(0, wanted));
    wanted -= extra.length;
    return {
      path,
      code,
      probes: probes.map((probe) => ({ ...probe, id: size++ })),
      breaks: [...needed, ...extra].map((found) => ({ ...found, ...describe(code, found.edit), path, id: size++ })),
    };
  });
  const all = inTurns(files.map(({ breaks }) => breaks));
  const surplus = new Set(all.slice(MOST_BREAKS));
  return {
    files: files.map((file) => ({ ...file, breaks: file.breaks.filter((one) => !surplus.has(one)) })),
    breaks: all.slice(0, MOST_BREAKS),
    size,
    excuses: read.flatMap(({ excuses }) => excuses),
    omissions: [...read.flatMap(({ untraced }) => untraced), ...omitted([...surplus], 'too_many')],
  };
}

/** One omission for each file that has some of the breaks. */
export function omitted(breaks: Break[], why: Omission['why']): Omission[] {
  return [...groupBy(breaks, ({ path }) => path)].map(([path, group]) => ({
    path,
    line: group.reduce((first, { line }) => Math.min(first, line), Infinity),
    why,
    breaks: group.length,
  }));
}

function isGenerated({ text }: Code): boolean {
  return /DO NOT EDIT|@generated/.test(text.slice(0, 500));
}

/** Gives the changed lines by path. A line whose indentation alone changed is not among them. */
export async function changedLines({ git, prefix, base, candidate }: WorkTree, paths: string[]) {
  const changed = new Map<string, Set<number>>();
  const fromTop = paths.map((path) => posix.normalize(prefix + path));
  for (let start = 0; start < paths.length; start += PATHS_AT_ONCE) {
    const some = literal(fromTop.slice(start, start + PATHS_AT_ONCE));
    const patch = await git.run(['diff-tree', '-p', '-U0', '-w', '--text', base, candidate, '--', ...some]);
    for (const file of readPatch(patch))
      changed.set(projectPath({ prefix }, file.path), new Set(linesAdded(file).map(({ number }) => number)));
  }
  return changed;
}

/** A comment excuses the line that it ends, or the next one if it stands alone. */
function excusesIn(path: string, code: Code): Excuse[] {
  return code.comments.flatMap((comment) => {
    const reason = EXCUSE.exec(code.textOf(comment))?.[1];
    if (!reason) return [];
    const line = lineAt(code, comment.from);
    const standsAlone = code.text.slice(code.lineStarts[line - 1], comment.from).trim() === '';
    return { path, line: standsAlone ? lineAt(code, comment.to) + 1 : line, reason };
  });
}

/** A changed token belongs to the innermost statement around it, and to the innermost function. */
function probesIn(code: Code, lines: Set<number>): Omit<Probe, 'id'>[] {
  const { language, textOf } = code;
  const { tracing } = language;
  if (!tracing) return [];
  const probes = new Map<object, Omit<Probe, 'id'>>();
  const around: (Site & { node: SyntaxNode })[] = [];
  walk(code.root, (node) => {
    if (node.parent === null) return true;
    if (isInInlineTests(code, node.from) || language.isComment(node, textOf) || tracing.isInert(node, textOf))
      return false;
    while ((around.at(-1)?.to ?? around.at(-1)?.node.to ?? Infinity) <= node.from) around.pop();
    for (const site of tracing.sitesAt(node, code)) around.push({ ...site, node });
    const isToken = (!node.firstChild || /String$/.test(node.name)) && !DOES_NOTHING.test(node.name);
    const line = isToken ? firstAmong(lines, lineAt(code, node.from), lineAt(code, node.to - 1)) : null;
    if (line === null) return true;
    for (const site of [around.findLast(({ kind }) => kind === 'function'), around.at(-1)])
      if (site && !probes.has(site)) probes.set(site, { ...site, line });
    return true;
  });
  return [...probes.values()];
}

/** The first changed line of the file that lies in code which can take no probe. */
function untracedIn(path: string, code: Code, lines: Set<number>): Omission[] {
  const { tracing } = code.language;
  const found: Omission[] = [];
  walk(code.root, (node) => {
    if (!tracing?.isUntraceable || found.length > 0 || isInInlineTests(code, node.from)) return node.parent === null;
    const line = firstAmong(lines, lineAt(code, node.from), lineAt(code, node.to - 1));
    if (line !== null && tracing.isUntraceable(node, code.textOf)) found.push({ path, line, why: 'lines', breaks: 0 });
    return line !== null;
  });
  return found;
}

function firstAmong(lines: Set<number>, first: number, last: number): number | null {
  for (let line = first; line <= last; line++) if (lines.has(line)) return line;
  return null;
}

function editsIn(code: Code, lines: Set<number>): Found[] {
  const { language, textOf } = code;
  const found: Found[] = [];
  walk(code.root, (node) => {
    if (node.parent === null) return true;
    if (isInInlineTests(code, node.from) || language.isComment(node, textOf) || language.isUnbreakable(node, textOf))
      return false;
    const line = lineAt(code, node.from);
    if (!lines.has(line) || node.type.isError) return true;
    const edit = language.breakAt(node, textOf);
    const edits = [edit, edit && boundaryOf(edit, textOf), ...(language.sidesAt?.(node, textOf) ?? [])];
    for (const one of edits) if (one) found.push({ edit: one, node, line });
    return true;
  });
  return found;
}

/** The best break of each statement on each line is needed, and so is each that asks a question of its own. */
function choose(code: Code, found: Found[], probes: Omit<Probe, 'id'>[]): { needed: Found[]; spare: Found[] } {
  const rank = ({ edit }: Found) => BREAK_KINDS.indexOf(edit.kind);
  const groups = [...groupBy(found, ({ node, line }) => `${line} ${statementAround(node).from}`).values()];
  const best = spread(groups).map((group) =>
    group.toSorted((one, other) => rank(one) - rank(other)).filter((one, place) => place === 0 || asksOwnQuestion(one)),
  );
  const needed = new Set([...inTurns(best), ...bodyBreaks(code, found, probes)]);
  return { needed: [...needed], spare: found.filter((one) => !needed.has(one)) };
}

/** A wrong argument may only crash a call, so leaving the call out is what shows whether its effect is tested. */
function asksOwnQuestion({ edit, node }: Found): boolean {
  const isCall = /^Expr(ession)?Statement$/.test(node.name) && /^(Call|Await)/.test(node.firstChild?.name ?? '');
  return isCall || /comparison|condition|side|boundary/.test(edit.kind);
}

function statementAround(node: SyntaxNode): SyntaxNode {
  let around = node;
  while (around.parent && !/(Statement|Declaration|Decl)$/.test(around.name)) around = around.parent;
  return around;
}

/** For the changed functions in which nothing smaller can be broken. */
function bodyBreaks(code: Code, found: Found[], probes: Omit<Probe, 'id'>[]): Found[] {
  const broken = new Set(found.map(({ line }) => line));
  return probes.flatMap(({ kind, node, line }) => {
    if (kind !== 'function' || firstAmong(broken, lineAt(code, node.from), lineAt(code, node.to - 1))) return [];
    const edit = code.language.breakBody?.(node, code.textOf);
    return edit ? { edit, node, line } : [];
  });
}

/** The first, the last, the middle, the quarters and so on, so that any few of them span the list. */
function spread<T>(items: T[]): T[] {
  const positions = new Set<number>();
  for (let parts = 1; positions.size < items.length; parts *= 2)
    for (let part = 0; part <= parts; part++) positions.add(Math.round((part * (items.length - 1)) / parts));
  return [...positions].flatMap((position) => items.slice(position, position + 1));
}

/** The first of each list, then the second of each, and so on. */
function inTurns<T>(lists: T[][]): T[] {
  const numbered = lists.flatMap((list) => list.map((item, turn) => ({ item, turn })));
  return numbered.sort((one, other) => one.turn - other.turn).map(({ item }) => item);
}

function describe(code: Code, edit: Edit): Pick<Break, 'from' | 'to'> {
  // An operator alone says little, so it is shown with its two sides.
  const isOperator = /comparison|boundary|operator/.test(edit.kind);
  const around = isOperator ? (code.root.resolveInner(edit.from, 1).parent ?? edit) : edit;
  const { from, to } = around.to - around.from > LONGEST_SHOWN ? edit : around;
  const shown = (text: string) => {
    const flat = text.replace(/\s+/g, ' ');
    return flat.length > LONGEST_SHOWN ? `${flat.slice(0, LONGEST_SHOWN).replace(/\S*$/, '')}…` : flat;
  };
  return {
    from: shown(code.text.slice(from, to)),
    to: shown(code.text.slice(from, edit.from) + edit.text + code.text.slice(edit.to, to)),
  };
}
